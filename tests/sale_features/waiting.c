#include "sale_features/fixture.h"

enum {
    WAIT_MS = 10 * TTL,
    OFFER_MS = 1000
};

#define WAIT(who, ...) (&(hf_request){.buyer = (who), .ttl_ms = WAIT_MS, LINES(__VA_ARGS__)})

static hf_hold_id seat_orders[SEATS];

/* Every seat is sold, each in an order of its own. */
static hf_sale *open_sold_out(hf_sale_options options)
{
    options.max_waiting_lists = options.max_waiting_lists ? options.max_waiting_lists : 4;
    hf_sale *sale = open_sale(options);
    for (uint32_t seat = 0; seat < SEATS; seat++)
        seat_orders[seat] = bought(sale, ASK(100 + seat, SEAT(seat)));
    return sale;
}

static hf_hold_id joined(hf_sale *sale, const hf_request *request)
{
    hf_hold entry;
    cr_assert_eq(hf_sale_join(sale, request, &entry, NULL), HF_OK);
    cr_assert(entry.state == HF_HOLD_WAITING && !entry.line_count &&
              entry.ms_left == request->ttl_ms);
    return entry.id;
}

static uint32_t place_of(hf_sale *sale, hf_hold_id id)
{
    uint32_t place;
    cr_assert_eq(hf_sale_get_place(sale, id, &place, NULL), HF_OK);
    return place;
}

/* The next offer must be to that entry; with 0, there must be none. */
static hf_hold_id offered_to(hf_sale *sale, hf_hold_id entry)
{
    hf_hold offer = {0};
    cr_assert_eq(hf_sale_offer(sale, OFFER_MS, &offer, NULL, 0), entry ? HF_OK : HF_NOT_FOUND);
    cr_assert(offer.key == entry && is_gone(sale, entry));
    cr_assert(!entry || (offer.state == HF_HOLD_HELD && offer.ms_left == OFFER_MS));
    audit(sale);
    return offer.id;
}

Test(waiting, stock_that_comes_back_goes_to_the_parties_in_order)
{
    hf_sale *sale = open_sold_out((hf_sale_options){0});
    const hf_hold_id first = joined(sale, WAIT(1, BEST(1, 0))),
                     second = joined(sale, WAIT(2, BEST(1, 0)));
    const hf_hold_id third = joined(sale, WAIT(3, {HF_LINE_BEST, STALLS, 1}));
    cr_assert(place_of(sale, first) == 1 && place_of(sale, third) == 3 &&
              stats_of(sale).waiting == 3);
    offered_to(sale, 0);
    cancel(sale, seat_orders[5]);
    cr_assert_eq(refusal_of(sale, ASK(9, POOL(PIT, 1), SEAT(5)), HF_RESTRICTED).line, 1);
    refusal_of(sale, ASK(9, BEST(1, 0)), HF_RESTRICTED);
    held(sale, ASK(9, POOL(PIT, 1)));
    release(sale, offered_to(sale, first));
    offered_to(sale, second);
    offered_to(sale, 0);
    pass_ms(OFFER_MS);
    const hf_refusal why = refusal_of(sale, ASK(9, SEAT(5)), HF_RESTRICTED);
    cr_assert(why.scope == HF_SCOPE_AREA && why.scope_id == STALLS && place_of(sale, third) == 1);
    const hf_hold_id offer = offered_to(sale, third);
    cr_assert(holder_of(sale, 5) == offer && hold_of(sale, offer).buyer == 3);
    release(sale, offer);
    held(sale, ASK(9, SEAT(5)));
    close_sale(sale);
}

Test(waiting, every_route_back_closes_the_scope)
{
    hf_sale *sale = open_sale((hf_sale_options){.max_waiting_lists = 2});
    const hf_hold_id cart = held(sale, ASK(1, POOL(PIT, PIT_UNITS)));
    hf_hold hold;
    for (uint32_t route = 0; route < 4; route++) {
        const hf_hold_id entry = joined(sale, WAIT(2, POOL(PIT, 2)));
        if (route == 0)
            cr_assert_eq(hf_sale_amend(sale, CHANGE(cart, POOL(PIT, 8)), &hold, NULL), HF_OK);
        if (route == 1)
            cr_assert_eq(hf_sale_add_units(sale, HF_SCOPE_AREA, PIT, 2), HF_OK);
        if (route == 2)
            cr_assert_eq(hf_sale_set_limit(sale, HF_SCOPE_AREA, PIT, PIT_UNITS + 4), HF_OK);
        if (route == 3)
            pass_ms(TTL);
        refusal_of(sale, ASK(9, POOL(PIT, 1)), HF_RESTRICTED);
        cr_assert_eq(hf_sale_confirm(sale, offered_to(sale, entry), 1, NULL), HF_OK);
    }
    close_sale(sale);
}

Test(waiting, holders_may_keep_or_shrink_their_lines_but_not_add_to_them)
{
    hf_sale *sale = open_sold_out((hf_sale_options){0});
    const hf_hold_id cart = held(sale, ASK(1, POOL(PIT, 8)));
    joined(sale, WAIT(2, POOL(PIT, 2)));
    joined(sale, WAIT(2, BEST(1, 0)));
    cancel(sale, seat_orders[0]);
    hf_hold hold;
    cr_assert_eq(hf_sale_amend(sale, CHANGE(cart, POOL(PIT, 9)), &hold, NULL), HF_RESTRICTED);
    cr_assert_eq(hf_sale_amend(sale, CHANGE(cart, POOL(PIT, 7), POOL(LAWN, 1)), &hold, NULL),
                 HF_OK);
    cr_assert_eq(hf_sale_exchange(sale, CHANGE(seat_orders[1], SEAT(0)), &hold, NULL),
                 HF_RESTRICTED);
    cr_assert_eq(
        hf_sale_exchange(sale, CHANGE(seat_orders[1], SEAT(1), POOL(LAWN, 1)), &hold, NULL), HF_OK);
    close_sale(sale);
}

Test(waiting, what_no_party_can_use_is_on_public_sale)
{
    hf_sale *sale = open_sold_out((hf_sale_options){0});
    const hf_hold_id couple = joined(sale, WAIT(1, BEST(2, 0))),
                     single = joined(sale, WAIT(2, BEST(1, 0)));
    cancel(sale, seat_orders[0]);
    offered_to(sale, single);
    cancel(sale, seat_orders[2]);
    held(sale, ASK(9, SEAT(2)));
    cr_assert_eq(hf_sale_assign(sale, 4, 1), HF_OK);
    cancel(sale, seat_orders[4]);
    cancel(sale, seat_orders[5]);
    offered_to(sale, 0);
    cancel(sale, seat_orders[6]);
    offered_to(sale, couple);
    close_sale(sale);
}

Test(waiting, when_strict_a_party_that_does_not_fit_keeps_later_ones_in_its_scope_waiting)
{
    hf_sale *sale = open_sold_out((hf_sale_options){.strict_waiting = true});
    const hf_hold_id couple = joined(sale, WAIT(1, BEST(2, 0))),
                     single = joined(sale, WAIT(2, BEST(1, 0)));
    const hf_hold_id standing = joined(sale, WAIT(3, POOL(PIT, 1)));
    cancel(sale, seat_orders[0]);
    cr_assert_eq(place_of(sale, standing), 1);
    offered_to(sale, standing);
    offered_to(sale, 0);
    refusal_of(sale, ASK(9, SEAT(0)), HF_RESTRICTED);
    release(sale, couple);
    offered_to(sale, single);
    close_sale(sale);
}

Test(waiting, returned_capacity_is_not_spent_in_another_area)
{
    hf_sale *sale = open_sale((hf_sale_options){.capacity = 4, .max_waiting_lists = 1});
    const hf_hold_id cart = held(sale, ASK(1, POOL(LAWN, 4))),
                     entry = joined(sale, WAIT(2, BEST(3, 0)));
    release(sale, cart);
    held(sale, ASK(9, POOL(LAWN, 1)));
    refusal_of(sale, ASK(9, POOL(LAWN, 1)), HF_RESTRICTED);
    offered_to(sale, entry);
    close_sale(sale);
}

Test(waiting, an_entry_is_renewed_repeated_and_lapses_as_a_hold_does)
{
    hf_sale *sale = open_sold_out(
        (hf_sale_options){.max_lifetime_ms = TTL, .max_expired = 1, .max_waiting_lists = 1});
    hf_request request = *WAIT(1, BEST(1, HF_PACK));
    request.key = 7;
    const hf_hold_id entry = joined(sale, &request);
    hf_hold hold;
    hf_line awaits;
    cr_assert(hf_sale_join(sale, &request, &hold, NULL) == HF_OK && hold.repeat &&
              hold.id == entry);
    cr_assert(hf_sale_get_place(sale, entry, NULL, &awaits) == HF_OK &&
              !memcmp(&awaits, request.lines, sizeof awaits));
    cr_assert_eq(hf_sale_confirm(sale, entry, HF_ANY_REVISION, NULL), HF_INVALID);
    cr_assert_eq(hf_sale_amend(sale, CHANGE(entry, POOL(PIT, 1)), &hold, NULL), HF_INVALID);
    cr_assert_eq(hf_sale_join(sale, WAIT(2, BEST(2, 0)), &hold, NULL), HF_FULL);
    cr_assert_eq(hf_sale_renew(sale, entry, 2 * WAIT_MS, NULL), HF_OK);
    pass_ms(2 * WAIT_MS - 1);
    cancel(sale, seat_orders[0]);
    refusal_of(sale, ASK(9, SEAT(0)), HF_RESTRICTED);
    pass_ms(1);
    held(sale, ASK(9, SEAT(0)));
    joined(sale, WAIT(2, BEST(2, 0)));
    cr_assert(hf_sale_take_expired(sale, &hold, NULL, 0) == HF_OK && hold.id == entry);
    cr_assert_eq(hf_sale_get_place(sale, entry, NULL, NULL), HF_GONE);
    close_sale(sale);
}

Test(waiting, a_list_that_fills_the_sale_leaves_a_record_for_offers)
{
    hf_sale *sale = open_sold_out((hf_sale_options){.max_holds = SEATS + 2});
    const hf_hold_id first = joined(sale, WAIT(1, BEST(1, 0)));
    hf_request late = *WAIT(3, BEST(1, 0));
    late.key = 7;
    cr_assert_eq(hf_sale_join(sale, &late, &(hf_hold){0}, NULL), HF_FULL);
    cancel(sale, seat_orders[0]);
    joined(sale, WAIT(2, BEST(1, 0)));
    cr_assert_eq(hf_sale_join(sale, &late, &(hf_hold){0}, NULL), HF_FULL);
    offered_to(sale, first);
    pass_ms(OFFER_MS);
    joined(sale, &late);
    close_sale(sale);
}

Test(waiting, a_party_past_its_buyer_limit_cannot_join_and_loses_its_entry)
{
    hf_sale *sale = open_sold_out((hf_sale_options){.buyer_limit = 2});
    cr_assert_eq(hf_sale_join(sale, WAIT(100, BEST(2, 0)), &(hf_hold){0}, NULL), HF_OVER_LIMIT);
    const hf_hold_id greedy = joined(sale, WAIT(1, BEST(1, 0))),
                     next = joined(sale, WAIT(2, BEST(1, 0)));
    held(sale, ASK(1, POOL(PIT, 2)));
    cancel(sale, seat_orders[0]);
    offered_to(sale, next);
    cr_assert(is_gone(sale, greedy));
    close_sale(sale);
}

Test(waiting, too_little_room_makes_no_offer)
{
    hf_sale *sale = open_sale((hf_sale_options){.max_waiting_lists = 1});
    const hf_hold_id entry = joined(sale, WAIT(1, BEST(3, 0)));
    hf_hold offer;
    hf_line lines[3];
    cr_assert(hf_sale_offer(sale, TTL, &offer, lines, 2) == HF_NO_ROOM && offer.line_count == 3);
    cr_assert(hf_sale_offer(sale, TTL, &offer, lines, 3) == HF_OK && offer.key == entry);
    cr_assert_eq(holder_of(sale, lines[2].id), offer.id);
    close_sale(sale);
}

Test(waiting, restored_entries_keep_their_turns)
{
    hf_sale *sale = open_sale((hf_sale_options){.max_waiting_lists = 2}),
            *copy = open_sale((hf_sale_options){.max_waiting_lists = 2});
    const hf_hold first = hold_of(sale, joined(sale, WAIT(1, BEST(1, 0)))),
                  second = hold_of(sale, joined(sale, WAIT(2, BEST(2, 0))));
    cr_assert(hf_sale_restore(copy, &second, NULL, NULL) == HF_OK &&
              hf_sale_restore(copy, &first, NULL, NULL) == HF_OK);
    cr_assert_eq(place_of(copy, joined(copy, WAIT(3, BEST(1, 0)))), 3);
    offered_to(copy, first.id);
    offered_to(copy, second.id);
    close_sale(sale);
    close_sale(copy);
}

Test(waiting, bad_requests_are_invalid)
{
    hf_sale *sale = open_sale((hf_sale_options){.max_waiting_lists = 1}),
            *plain = open_sale((hf_sale_options){0});
    const hf_request *bad[] = {NULL,
                               WAIT(1, SEAT(0)),
                               WAIT(0, BEST(1, 0)),
                               WAIT(1, BEST(1, 0), BEST(1, 0)),
                               WAIT(1, POOL(PIT, HF_SALE_MAX_WAITING_UNITS + 1)),
                               WAIT(1, POOL(STALLS, 1)),
                               WAIT(1, BEST(1, HF_BESIDE_PREVIOUS))};
    hf_hold hold;
    for (size_t i = 0; i < sizeof bad / sizeof(void *); i++)
        cr_assert_eq(hf_sale_join(sale, bad[i], &hold, NULL), HF_INVALID, "request %zu", i);
    cr_assert_eq(hf_sale_join(plain, WAIT(1, BEST(1, 0)), &hold, NULL), HF_INVALID);
    cr_assert_eq(hf_sale_get_place(sale, held(sale, ASK(1, SEAT(0))), NULL, NULL), HF_INVALID);
    offered_to(plain, 0);
    close_sale(sale);
    close_sale(plain);
}
