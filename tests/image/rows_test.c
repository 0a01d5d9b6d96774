/* For a host that keeps its own rows: the getters, and putting a notice back. */
#include "image/support.h"

#include <criterion/criterion.h>

Test(settings, come_back_with_the_defaults_filled_in)
{
    hf_sale *sale = open_sale((hf_sale_options){0});
    hf_sale_settings settings;
    cr_assert_eq(hf_sale_get_settings(sale, &settings), HF_OK);
    const hf_sale_settings wanted = {
        .tariff_count = 1, .max_holds = SEATS + 110 + 4096, .max_lines = 256, .max_attempts = 64};
    cr_assert(same_settings(settings, wanted));
    uint32_t count = 9;
    cr_assert(hf_sale_get_tariff(sale, 0, NULL, 0, &count) == HF_OK && count == 0);
    close_sale(sale);
}

Test(settings, refuse_what_the_sale_does_not_have)
{
    hf_sale *sale = busy_sale(0, &(busy_holds){0});
    uint32_t number = 0, quota = 9;
    cr_assert_eq(hf_sale_get_tariff(sale, CHILD, &quota, 1, &number), HF_NO_ROOM);
    cr_assert(number == 2 && quota == 9);
    cr_assert_eq(hf_sale_get_tariff(sale, 2, NULL, 0, &number), HF_INVALID);
    cr_assert_eq(hf_sale_get_tariff(sale, 0, NULL, 0, NULL), HF_INVALID);
    cr_assert_eq(hf_sale_get_limit(sale, HF_SCOPE_AREA, STALLS, &number), HF_INVALID);
    cr_assert_eq(hf_sale_get_limit(sale, HF_SCOPE_CATEGORY, 0, &number), HF_INVALID);
    cr_assert_eq(hf_sale_get_limit(sale, HF_SCOPE_QUOTA, 2, &number), HF_INVALID);
    cr_assert_eq(hf_sale_get_limit(NULL, HF_SCOPE_SALE, 0, &number), HF_INVALID);
    cr_assert_eq(hf_sale_get_settings(sale, NULL), HF_INVALID);
    close_sale(sale);
}

typedef struct row {
    hf_hold hold;
    hf_line lines[MOST_LINES];
} row;

static const hf_sale_options seeded = {.max_expired = 2, .seed = 7};

/* Of two holds that had the same record, one after the other. */
static void make_notices(row notices[2])
{
    const hf_request *requests[] = {
        ASK(1, 11, SEAT(0)), ASK(2, 0, SEAT(5), SEAT(4), SEAT(3), SEAT(2), SEAT(1), POOL(PIT, 4))};
    hf_sale *sale = open_sale(seeded);
    for (size_t i = 0; i < 2; i++) {
        held(sale, requests[i]);
        pass_ms(TTL + i);
        cr_assert_eq(hf_sale_take_expired(sale, &notices[i].hold, notices[i].lines, MOST_LINES),
                     HF_OK);
    }
    close_sale(sale);
}

Test(restore_notice, gives_them_back_in_order_and_takes_no_stock)
{
    row notices[2], again;
    make_notices(notices);
    hf_sale *sale = open_sale(seeded);
    for (size_t i = 0; i < 2; i++)
        cr_assert_eq(hf_sale_restore_notice(sale, &notices[i].hold, notices[i].lines, NULL), HF_OK);
    cr_assert_eq(hf_sale_restore_notice(sale, &notices[0].hold, notices[0].lines, NULL), HF_FULL);
    cr_assert_eq(hf_sale_audit(sale, NULL), HF_OK);
    cr_assert_not(held(sale, ASK(1, 11, SEAT(0))).repeat);
    for (size_t i = 0; i < 2; i++) {
        cr_assert_eq(hf_sale_take_expired(sale, &again.hold, again.lines, MOST_LINES), HF_OK);
        cr_assert(same_hold(again.hold, notices[i].hold));
        cr_assert(memcmp(again.lines, notices[i].lines, again.hold.line_count * sizeof(hf_line)) ==
                  0);
    }
    hf_sale_stats stats;
    cr_assert(hf_sale_get_stats(sale, &stats) == HF_OK && !stats.dropped_notices);
    close_sale(sale);
}

Test(restore_notice, its_id_is_not_issued_again_under_the_same_seed)
{
    row notices[2];
    make_notices(notices);
    for (int in_use = 0; in_use < 2; in_use++) {
        hf_sale *sale = open_sale(seeded);
        const hf_hold_id rival = in_use ? held(sale, ASK(3, 0, SEAT(6))).id : 0;
        cr_assert_eq(hf_sale_restore_notice(sale, &notices[1].hold, notices[1].lines, NULL), HF_OK);
        cr_assert(!rival || hf_sale_release(sale, rival, 1) == HF_OK);
        for (int i = 0; i < 4; i++) {
            const hf_hold_id id = held(sale, ASK(3, 0, SEAT(6))).id;
            cr_assert_neq(id, notices[1].hold.id);
            cr_assert_eq(hf_sale_release(sale, id, 1), HF_OK);
        }
        close_sale(sale);
    }
}

Test(restore_notice, refuses_what_the_sale_could_not_have_given)
{
    row notices[2];
    make_notices(notices);
    hf_sale *sale = open_sale(seeded);
    row wrong[] = {notices[0], notices[0], notices[0], notices[0], notices[0]};
    wrong[0].hold.venue_fingerprint++;
    wrong[1].hold.id = 0;
    wrong[2].hold.line_count = 257;
    wrong[3].lines[0].id = SEATS;
    wrong[4].lines[0].kind = HF_LINE_BEST;
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        cr_assert_eq(hf_sale_restore_notice(sale, &wrong[i].hold, wrong[i].lines, NULL),
                     HF_INVALID);
    cr_assert_eq(hf_sale_restore_notice(sale, &notices[0].hold, NULL, NULL), HF_INVALID);
    cr_assert_eq(hf_sale_restore_notice(sale, NULL, NULL, NULL), HF_INVALID);
    cr_assert_eq(hf_sale_take_expired(sale, &wrong[0].hold, NULL, 0), HF_NOT_FOUND);
    close_sale(sale);
}
