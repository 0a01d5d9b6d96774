#include "sale_calls/fixture.h"

#include <criterion/criterion.h>
#include <string.h>

typedef struct stored {
    hf_hold hold;
    hf_line lines[4];
} stored;

static stored store(hf_sale *sale, hf_hold_id id)
{
    stored s;
    cr_assert_eq(hf_sale_inspect(sale, id, &s.hold, s.lines, 4), HF_OK);
    return s;
}

Test(restore, a_walk_carries_ids_keys_and_time_left_into_a_new_sale)
{
    hf_sale *old = open_sale((hf_sale_options){0});
    const hf_request keyed = {.buyer = 1, .key = 5, .ttl_ms = TTL, LINES(BEST(2, 0))};
    const hf_hold_id cart = held(old, &keyed), order = bought(old, ASK(2, POOL(PIT, 4)));
    pass_ms(700);
    hf_sale *sale = open_sale((hf_sale_options){.capacity = 1, .buyer_limit = 1});
    hf_hold_id id;
    for (uint64_t cursor = 0; hf_sale_next_hold(old, &cursor, &id) == HF_OK;) {
        const stored s = store(old, id);
        cr_assert_eq(hf_sale_restore(sale, &s.hold, s.lines, NULL), HF_OK);
    }
    hf_hold out;
    cr_assert_eq(hf_sale_hold(sale, &keyed, &out, NULL), HF_OK);
    cr_assert(out.repeat && out.id == cart && out.ms_left == TTL - 700 && out.age_ms == 700);
    cr_assert_eq(hf_sale_cancel(sale, order, 1), HF_OK);
    close_sale(old);
    close_sale(sale);
}

Test(restore, the_stored_digest_never_changes)
{
    hf_sale *sale = open_sale((hf_sale_options){0});
    const hf_hold_id id =
        held(sale, &(hf_request){.buyer = 1, .key = 5, .ttl_ms = 1, LINES(SEAT(3), POOL(PIT, 2))});
    cr_assert_eq(store(sale, id).hold.request_digest, UINT64_C(0x240c19210433d4bf));
    close_sale(sale);
}

Test(restore, a_seat_map_with_a_sector_added_is_refused_with_the_reason)
{
    hf_sale *old = open_sale((hf_sale_options){0});
    const stored s = store(old, bought(old, ASK(1, SEAT(0))));
    hf_venue *grown = small_venue();
    cr_assert_eq(hf_venue_add_area(grown, &(hf_area){"Balcony", "B"}, NULL), HF_OK);
    hf_sale *sale = open_sale((hf_sale_options){.venue = grown});
    hf_error error;
    cr_assert_eq(hf_sale_restore(sale, &s.hold, s.lines, &error), HF_INVALID);
    cr_assert(strstr(error.message, "another seat map") && state_of(sale, 0) == HF_SEAT_FREE);
    close_sale(old);
    close_sale(sale);
}

Test(restore, it_ends_held_rivals_and_yields_to_sold_or_later_ones)
{
    hf_sale *sale = open_sale((hf_sale_options){0});
    const hf_hold_id id = held(sale, ASK(1, SEAT(0), SEAT(1)));
    const stored cart = store(sale, id);
    cr_assert_eq(hf_sale_confirm(sale, id, 1, NULL), HF_OK);
    const stored order = store(sale, id);
    cr_assert_eq(hf_sale_restore(sale, &cart.hold, cart.lines, NULL), HF_CHANGED);
    cr_assert_eq(hf_sale_cancel(sale, id, 1), HF_OK);
    const hf_hold_id rival = held(sale, ASK(2, SEAT(0), SEAT(9)));
    const hf_hold_id buyer = bought(sale, ASK(3, SEAT(1)));
    cr_assert_eq(hf_sale_restore(sale, &order.hold, order.lines, NULL), HF_TAKEN);
    cr_assert_eq(state_of(sale, 9), HF_SEAT_HELD);
    cr_assert_eq(hf_sale_cancel(sale, buyer, 1), HF_OK);
    cr_assert_eq(hf_sale_restore(sale, &order.hold, order.lines, NULL), HF_OK);
    cr_assert_eq(hf_sale_confirm(sale, rival, 1, NULL), HF_GONE);
    close_sale(sale);
}

Test(restore, ids_that_the_earlier_process_went_on_to_give_out_stay_gone)
{
    hf_sale *old = open_sale((hf_sale_options){.max_holds = 1});
    const stored s = store(old, bought(old, ASK(1, SEAT(0))));
    cr_assert_eq(hf_sale_cancel(old, s.hold.id, 1), HF_OK);
    const hf_hold_id lost = held(old, ASK(2, SEAT(0)));
    hf_sale *sale = open_sale((hf_sale_options){.max_holds = 1});
    cr_assert_eq(hf_sale_restore(sale, &s.hold, s.lines, NULL), HF_OK);
    cr_assert_eq(hf_sale_cancel(sale, s.hold.id, 1), HF_OK);
    for (int i = 0; i < 100; i++) {
        const hf_hold_id id = held(sale, ASK(3, SEAT(0)));
        cr_assert(id != lost && id != s.hold.id && hf_sale_release(sale, id, 1) == HF_OK);
    }
    close_sale(old);
    close_sale(sale);
}

static void use_up_the_room_for_lines(hf_sale *sale)
{
    hf_line lines[64];
    for (uint32_t i = 0; i < 64; i++)
        lines[i] = (hf_line)POOL(LAWN, 1);
    cr_assert_eq(hf_sale_set_limit(sale, HF_SCOPE_AREA, LAWN, HF_NO_LIMIT), HF_OK);
    while (try_hold(sale, &(hf_request){1, 0, TTL, lines, 64}) == HF_OK) {
    }
    while (try_hold(sale, &(hf_request){1, 0, TTL, lines, 5}) == HF_OK) {
    }
    cr_assert_lt(stats_of(sale).records_in_use, stats_of(sale).max_holds);
}

Test(restore, it_needs_no_more_room_for_lines_than_the_result)
{
    hf_sale *sale = open_sale((hf_sale_options){.max_holds = 10000, .max_lines = 64});
    hf_line lines[12];
    for (uint32_t i = 0; i < 12; i++)
        lines[i] = (hf_line)SEAT(i);
    hf_hold hold, other;
    cr_assert_eq(hf_sale_hold(sale, &(hf_request){1, 0, TTL, lines, 8}, &hold, NULL), HF_OK);
    cr_assert_eq(hf_sale_hold(sale, ASK(2, SEAT(20)), &other, NULL), HF_OK);
    use_up_the_room_for_lines(sale);

    /* Twelve lines need a second chunk, and the refusal leaves the old hold as it was. */
    hold.line_count = 12;
    cr_assert_eq(hf_sale_restore(sale, &hold, lines, NULL), HF_FULL);
    cr_assert_eq(state_of(sale, 7), HF_SEAT_HELD);
    hold.line_count = 8;
    cr_assert_eq(hf_sale_restore(sale, &hold, lines, NULL), HF_OK);

    /* The room of a hold that is in the way counts too, and only once. */
    other.state = HF_HOLD_SOLD;
    other.line_count = 12;
    cr_assert_eq(hf_sale_restore(sale, &other, lines, NULL), HF_FULL);
    other.line_count = 8;
    cr_assert_eq(hf_sale_restore(sale, &other, lines, NULL), HF_OK);
    cr_assert_eq(state_of(sale, 7), HF_SEAT_SOLD);
    close_sale(sale);
}
