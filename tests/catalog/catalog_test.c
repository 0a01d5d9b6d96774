#include "sales.h"

#include <criterion/criterion.h>
#include <string.h>

static hf_catalog *catalog;

static void create(void)
{
    CHECK(hf_catalog_create(4, &catalog) == HF_OK);
}

TestSuite(catalog, .init = create);

static void destroy_and_expect_no_sale_left(void)
{
    hf_catalog_destroy(catalog);
    cr_assert_eq(blocks_in_use, 0);
}

static void count_call(void *calls)
{
    CHECK(blocks_in_use > 0);
    ++*(int *)calls;
}

static void publish(const char *name, int *destructions)
{
    const hf_listing listing = {name, new_sale(), destructions, count_call};
    cr_assert_eq(hf_catalog_publish(catalog, &listing, NULL), HF_OK);
}

static hf_status find_and_keep(const char *name, const hf_listing **listing)
{
    hf_catalog_enter(catalog);
    const hf_status status = hf_catalog_find(catalog, name, listing);
    if (status == HF_OK)
        hf_catalog_keep(*listing);
    hf_catalog_leave(catalog);
    return status;
}

Test(catalog, a_name_is_taken_from_open_until_retire)
{
    hf_venue *venue;
    hf_error error;
    const hf_sale_options options = small_sale(&venue);
    char name[] = "final";
    cr_assert_eq(hf_catalog_open(catalog, name, &options, NULL), HF_OK);
    name[0] = 'F';
    cr_assert_eq(hf_catalog_open(catalog, "final", &options, &error), HF_TAKEN);
    cr_assert(strstr(error.message, "final"));
    const hf_listing *listing;
    cr_assert_eq(find_and_keep("Final", &listing), HF_NOT_FOUND);
    cr_assert_eq(find_and_keep("final", &listing), HF_OK);
    cr_assert_str_eq(listing->name, "final");
    cr_assert(sells_and_refunds(listing->sale));
    hf_catalog_drop(listing);
    cr_assert_eq(hf_catalog_retire(catalog, "final"), HF_OK);
    cr_assert_eq(blocks_in_use, 0);
    cr_assert_eq(hf_catalog_retire(catalog, "final"), HF_NOT_FOUND);
    cr_assert_eq(hf_catalog_open(catalog, "final", &options, NULL), HF_OK);
    hf_venue_destroy(venue);
    destroy_and_expect_no_sale_left();
}

Test(catalog, a_kept_listing_outlives_its_name_and_the_catalog)
{
    int first = 0, second = 0;
    const hf_listing *old, *new;
    publish("gig", &first);
    cr_assert_eq(find_and_keep("gig", &old), HF_OK);
    cr_assert_eq(hf_catalog_retire(catalog, "gig"), HF_OK);
    publish("gig", &second);
    cr_assert_eq(find_and_keep("gig", &new), HF_OK);
    hf_catalog_destroy(catalog);
    cr_assert(old->host == &first && new->host == &second && !first && !second);
    cr_assert(sells_and_refunds(old->sale) && sells_and_refunds(new->sale));
    hf_catalog_drop(old);
    cr_assert(first == 1 && !second);
    hf_catalog_drop(new);
    cr_assert(second == 1 && !blocks_in_use);
}

Test(catalog, a_refused_listing_stays_the_callers)
{
    int listed = 0, refused = 0;
    publish("gig", &listed);
    const hf_listing same_name = {"gig", new_sale(), &refused, count_call};
    cr_assert_eq(hf_catalog_publish(catalog, &same_name, NULL), HF_TAKEN);
    hf_catalog_destroy(catalog);
    cr_assert(listed == 1 && !refused && sells_and_refunds(same_name.sale));
    hf_sale_destroy(same_name.sale);
}

static bool count_visit(void *left, const hf_listing *listing)
{
    ++*(int *)listing->host;
    return --*(int *)left;
}

Test(catalog, list_meets_each_sale_once_even_past_the_expected_number)
{
    int visits[50] = {0}, left = 51;
    for (int i = 0; i < 50; i++)
        publish((char[]){(char)('A' + i), 0}, &visits[i]);
    cr_assert_eq(hf_catalog_list(catalog, count_visit, &left), HF_OK);
    for (int i = 0; i < 50; i++)
        cr_assert_eq(visits[i], 1);
    left = 3;
    cr_assert_eq(hf_catalog_list(catalog, count_visit, &left), HF_OK);
    cr_assert_eq(left, 0);
    destroy_and_expect_no_sale_left();
}

Test(catalog, misuse_is_refused_instead_of_hanging)
{
    int destructions = 0;
    char name[HF_CATALOG_MAX_NAME + 2] = {0};
    publish(memset(name, 'x', HF_CATALOG_MAX_NAME), &destructions);
    const hf_listing *listing;
    hf_catalog_leave(catalog);
    cr_assert_eq(hf_catalog_find(catalog, name, &listing), HF_INVALID);
    hf_catalog_enter(catalog);
    cr_assert_eq(hf_catalog_retire(catalog, name), HF_INVALID);
    cr_assert_eq(hf_catalog_find(catalog, name, &listing), HF_OK);
    name[HF_CATALOG_MAX_NAME] = 'x';
    cr_assert_eq(hf_catalog_find(catalog, name, &listing), HF_NOT_FOUND);
    cr_assert_eq(hf_catalog_find(catalog, "", &listing), HF_NOT_FOUND);
    cr_assert_eq(hf_catalog_find(catalog, NULL, &listing), HF_INVALID);
    hf_catalog_leave(catalog);
    hf_sale *sale = new_sale();
    cr_assert_eq(hf_catalog_publish(catalog, &(hf_listing){name, sale}, NULL), HF_INVALID);
    cr_assert_eq(hf_catalog_publish(catalog, &(hf_listing){"", sale}, NULL), HF_INVALID);
    cr_assert_eq(hf_catalog_publish(catalog, &(hf_listing){"gig"}, NULL), HF_INVALID);
    cr_assert_eq(hf_catalog_open(catalog, "gig", &(hf_sale_options){0}, NULL), HF_INVALID);
    cr_assert_eq(hf_catalog_create(UINT32_MAX, &catalog), HF_INVALID);
    hf_sale_destroy(sale);
    destroy_and_expect_no_sale_left();
}
