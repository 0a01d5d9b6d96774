#include "sale_features/fixture.h"

#define MOVE(source, ...) ((hf_move){.from = (source), .revision = HF_ANY_REVISION, __VA_ARGS__})

static hf_status try_move(hf_sale *sale, hf_move move)
{
    return hf_sale_move(sale, &move, 1, &(hf_hold){0}, NULL);
}

static hf_hold moved(hf_sale *sale, hf_move move)
{
    hf_hold hold;
    cr_assert_eq(hf_sale_move(sale, &move, 1, &hold, NULL), HF_OK);
    const hf_hold read = hold_of(sale, hold.id);
    cr_assert(read.revision == hold.revision && read.ms_left == hold.ms_left &&
              read.age_ms == hold.age_ms && read.line_count == hold.line_count &&
              read.buyer == hold.buyer && read.state == hold.state);
    audit(sale);
    return hold;
}

Test(moves, one_ticket_passes_to_a_friend_in_a_sold_out_sale)
{
    hf_sale *sale = open_sale((hf_sale_options){.capacity = 3});
    const hf_hold_id order = bought(sale, ASK(1, SEAT(0), SEAT(1), SEAT(2)));
    const hf_hold gift = moved(sale, MOVE(order, LINES(SEAT(1)), .buyer = 2));
    cr_assert(gift.state == HF_HOLD_SOLD && gift.buyer == 2 && gift.revision == 1);
    cr_assert(holder_of(sale, 1) == gift.id && holder_of(sale, 2) == order &&
              hold_of(sale, order).revision == 2);
    cr_assert_eq(count_of(sale, HF_SCOPE_SALE, 0).sold, 3);
    cancel(sale, order);
    cr_assert(state_of(sale, 1) == HF_SEAT_SOLD && state_of(sale, 0) == HF_SEAT_FREE);
    cancel(sale, gift.id);
    close_sale(sale);
}

Test(moves, a_stack_splits_and_merges)
{
    hf_sale *sale = open_sale((hf_sale_options){0});
    const hf_hold_id stack = held(sale, ASK(1, POOL(PIT, 10)));
    pass_ms(5);
    const hf_hold part = moved(sale, MOVE(stack, LINES(POOL(PIT, 3)), .buyer = 1));
    cr_assert(part.ms_left == TTL - 5 && part.age_ms == 5 && line_of(sale, stack, 0).units == 7);
    cr_assert_eq(try_move(sale, MOVE(part.id, LINES(POOL(PIT, 4)))), HF_INVALID);
    const hf_hold whole = moved(sale, MOVE(part.id, .into = stack));
    cr_assert(whole.line_count == 1 && whole.revision == 3 && line_of(sale, stack, 0).units == 10);
    cr_assert(is_gone(sale, part.id) && stats_of(sale).records_in_use == 1);
    close_sale(sale);
}

Test(moves, a_merge_keeps_the_earlier_deadline_and_start)
{
    hf_sale *sale = open_sale((hf_sale_options){.max_expired = 4});
    const hf_hold_id early = held(sale, ASK(1, POOL(PIT, PIT_UNITS)));
    pass_ms(1000);
    const hf_hold_id late = held(sale, ASK(1, SEAT(0)));
    const hf_hold merged = moved(sale, MOVE(early, .into = late));
    cr_assert(merged.ms_left == TTL - 1000 && merged.age_ms == 1000);
    pass_ms(TTL - 1000);
    held(sale, ASK(2, POOL(PIT, PIT_UNITS)));
    hf_hold notice;
    cr_assert(hf_sale_take_expired(sale, &notice, NULL, 0) == HF_OK && notice.id == late &&
              notice.line_count == 2);
    cr_assert_eq(hf_sale_take_expired(sale, &notice, NULL, 0), HF_NOT_FOUND);
    close_sale(sale);
}

Test(moves, a_trade_is_all_or_nothing_and_limits_apply_to_its_net_result)
{
    hf_sale *sale = open_sale((hf_sale_options){.buyer_limit = 2});
    const hf_hold_id a = bought(sale, ASK(1, SEAT(0), SEAT(1))),
                     b = bought(sale, ASK(2, POOL(PIT, 2)));
    hf_move trade[] = {MOVE(a, .into = b), MOVE(b, LINES(POOL(PIT, 1)), .into = a)};
    hf_hold out[2];
    hf_refusal why;
    cr_assert(hf_sale_move(sale, trade, 2, out, &why) == HF_OVER_LIMIT && why.line == 0);
    trade[1] = MOVE(b, .into = a);
    trade[1].revision = 2;
    cr_assert(hf_sale_move(sale, trade, 2, out, &why) == HF_CHANGED && why.line == 1 &&
              holder_of(sale, 0) == a);
    trade[1].revision = 1;
    cr_assert_eq(hf_sale_move(sale, trade, 2, out, &why), HF_OK);
    cr_assert(out[0].id == b && holder_of(sale, 0) == b && line_of(sale, a, 0).units == 2);
    cr_assert_eq(try_move(sale, MOVE(a, .buyer = 2)), HF_OVER_LIMIT);
    moved(sale, MOVE(a, .buyer = 2, .flags = HF_IGNORE_BUYER_LIMIT));
    bought(sale, ASK(1, SEAT(2), SEAT(3)));
    close_sale(sale);
}

Test(moves, a_key_is_checked_first_and_an_emptied_hold_frees_its_own)
{
    hf_sale *sale = open_sale((hf_sale_options){0});
    const hf_request keyed = {.buyer = 1, .key = 5, LINES(SEAT(0))};
    const hf_hold_id order = bought(sale, &keyed), other = bought(sale, ASK(1, SEAT(1)));
    const hf_move moves[] = {MOVE(order, .buyer = 2, .key = 7), MOVE(other, .buyer = 2, .key = 8)};
    const hf_hold gift = moved(sale, moves[0]), again = moved(sale, moves[0]);
    cr_assert(!gift.repeat && again.repeat && again.id == gift.id);
    cr_assert_eq(hf_sale_move(sale, moves, 2, (hf_hold[2]){0}, NULL), HF_KEY_CONFLICT);
    cr_assert_eq(try_move(sale, MOVE(other, .buyer = 2, .key = 7)), HF_KEY_CONFLICT);
    cr_assert_eq(try_move(sale, MOVE(order, .buyer = 2, .key = 9)), HF_GONE);
    cr_assert_eq(hf_sale_buy(sale, &keyed, &(hf_hold){0}, NULL), HF_TAKEN);
    close_sale(sale);
}

Test(moves, one_long_hold_is_dealt_out_to_eight)
{
    hf_sale *sale = open_sale((hf_sale_options){.index_buyers = true});
    const hf_hold_id all = held(sale, ASK(1, BEST(SEATS, HF_MAY_SPLIT)));
    hf_line lines[SEATS];
    hf_move moves[HF_SALE_MAX_MOVES];
    hf_hold out[HF_SALE_MAX_MOVES];
    for (uint32_t i = 0; i < SEATS; i++)
        lines[i] = (hf_line)SEAT(SEATS - 1 - i);
    for (size_t i = 0; i < HF_SALE_MAX_MOVES; i++)
        moves[i] = MOVE(all, .lines = lines + 5 * i, .line_count = 5, .buyer = 1 + i % 3);
    cr_assert_eq(hf_sale_move(sale, moves, HF_SALE_MAX_MOVES, out, NULL), HF_OK);
    for (uint32_t i = 0; i < SEATS; i++)
        cr_assert_eq(holder_of(sale, lines[i].id), out[i / 5].id);
    cr_assert(is_gone(sale, all));
    close_sale(sale);
}

Test(moves, a_refusal_changes_nothing)
{
    hf_sale *sale = open_sale((hf_sale_options){.max_holds = 3, .max_lines = 2});
    const hf_hold_id cart = held(sale, ASK(1, SEAT(0), SEAT(1))),
                     other = held(sale, ASK(1, SEAT(2)));
    const hf_hold_id order = bought(sale, ASK(1, SEAT(3)));
    const hf_move bad[] = {
        MOVE(cart, .into = cart),
        MOVE(cart, .into = order),
        MOVE(cart, .into = other),
        MOVE(cart, LINES(SEAT(2))),
        MOVE(cart, LINES(SEAT(0), SEAT(0))),
        MOVE(cart, LINES(BEST(1, 0))),
        MOVE(cart, .key = 1),
        MOVE(other, .into = cart, .buyer = 1, .key = 1),
        MOVE(cart, .flags = 2),
        {.from = cart},
    };
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        cr_assert_eq(try_move(sale, bad[i]), HF_INVALID, "move %zu", i);
    cr_assert_eq(hf_sale_move(sale, bad, HF_SALE_MAX_MOVES + 1, &(hf_hold){0}, NULL), HF_INVALID);
    cr_assert_eq(try_move(sale, MOVE(cart, LINES(SEAT(0)))), HF_FULL);
    cr_assert(holder_of(sale, 0) == cart && hold_of(sale, cart).revision == 1);
    audit(sale);
    pass_ms(TTL);
    cr_assert_eq(try_move(sale, MOVE(cart, .buyer = 2)), HF_GONE);
    moved(sale, MOVE(order, .buyer = 2));
    close_sale(sale);
}

Test(moves, seats_are_found_in_any_order_and_only_in_the_hold_that_is_named)
{
    hf_sale *sale = open_sale((hf_sale_options){0});
    const hf_hold_id anas = bought(sale, ASK(1, SEAT(0), SEAT(1), SEAT(2), SEAT(3))),
                     bens = bought(sale, ASK(2, SEAT(4), SEAT(5), POOL(PIT, 2), SEAT(6)));
    hf_move moves[] = {MOVE(anas, LINES(SEAT(3), SEAT(0), SEAT(2)), .into = bens),
                       MOVE(bens, LINES(SEAT(6), SEAT(3)), .into = anas)};
    hf_hold received[2];
    cr_assert_eq(hf_sale_move(sale, moves, 2, received, NULL), HF_INVALID);
    moves[1] = MOVE(bens, LINES(SEAT(6), POOL(PIT, 1), SEAT(5)), .into = anas);
    cr_assert_eq(hf_sale_move(sale, moves, 2, received, NULL), HF_OK);
    for (uint32_t seat = 0; seat < 7; seat++)
        cr_assert_eq(holder_of(sale, seat), seat == 1 || seat > 4 ? anas : bens);
    close_sale(sale);
}
