#include "sale_calls/fixture.h"

#include <criterion/criterion.h>

typedef struct budget {
    int calls_left;
    size_t bytes_out;
} budget;

static void *allocate(void *context, size_t size)
{
    budget *b = context;
    if (b->calls_left-- <= 0)
        return NULL;
    b->bytes_out += size;
    return calloc(1, size);
}

static void release(void *context, void *memory, size_t size)
{
    ((budget *)context)->bytes_out -= size;
    free(memory);
}

Test(memory, a_failed_allocation_is_clean_and_none_follows_creation)
{
    budget b = {0};
    hf_venue *venue = small_venue();
    const hf_sale_options options = {
        .venue = venue, .buyer_limit = 50, .allocator = {allocate, release, &b}};
    hf_sale *sale = NULL;
    cr_assert(hf_sale_create(&options, &sale, NULL) == HF_NO_MEMORY && !sale);
    b.calls_left = 1;
    cr_assert_eq(hf_sale_create(&options, &sale, NULL), HF_OK);
    hf_venue_destroy(venue);
    cr_assert_eq(stats_of(sale).bytes_reserved, b.bytes_out);
    held(sale, &(hf_request){.buyer = 1, .key = 1, .ttl_ms = TTL, LINES(BEST(30, HF_MAY_SPLIT))});
    cr_assert_eq(b.calls_left, 0);
    hf_sale_destroy(sale);
    cr_assert_eq(b.bytes_out, 0);
}

Test(memory, buyers_and_keys_are_forgotten_with_their_holds)
{
    hf_sale *sale = open_sale((hf_sale_options){.max_holds = 4, .buyer_limit = 2});
    for (uint64_t buyer = 1; buyer <= 50000; buyer++) {
        held(sale,
             &(hf_request){.buyer = buyer << 32, .key = buyer, .ttl_ms = 4, LINES(POOL(PIT, 1))});
        pass_ms(1);
    }
    cr_assert_eq(stats_of(sale).records_in_use, 4);
    close_sale(sale);
}

Test(memory, every_record_can_have_max_lines)
{
    enum {
        HOLDS = 20
    };
    static hf_line lines[HF_SALE_MAX_LINES];
    for (uint32_t i = 0; i < HF_SALE_MAX_LINES; i++)
        lines[i] = (hf_line)POOL(LAWN, 1);
    hf_sale *sale =
        open_sale((hf_sale_options){.max_holds = HOLDS, .max_lines = HF_SALE_MAX_LINES});
    cr_assert_eq(hf_sale_set_limit(sale, HF_SCOPE_AREA, LAWN, HF_NO_LIMIT), HF_OK);
    for (int i = 0; i < HOLDS; i++) {
        const hf_hold_id id = held(sale, &(hf_request){1, 0, TTL, lines, HF_SALE_MAX_LINES});
        const hf_change change = {id, 1, lines, HF_SALE_MAX_LINES - 1};
        cr_assert_eq(hf_sale_amend(sale, &change, &(hf_hold){0}, NULL), HF_OK);
    }
    cr_assert_eq(try_hold(sale, ASK(1, SEAT(0))), HF_FULL);
    close_sale(sale);
}
