#include "sale_calls/fixture.h"

#include <criterion/criterion.h>
#include <time.h>

Test(holds, late_calls_are_gone_after_the_record_was_reused)
{
    hf_sale *sale = open_sale((hf_sale_options){.max_holds = 1});
    const hf_hold_id a = held(sale, ASK(1, SEAT(7)));
    pass_ms(TTL);
    const hf_hold_id b = bought(sale, ASK(2, SEAT(7)));
    cr_assert_neq(a, b);
    cr_assert_eq(hf_sale_confirm(sale, a, 1, NULL), HF_GONE);
    cr_assert_eq(hf_sale_renew(sale, a, TTL, NULL), HF_GONE);
    cr_assert_eq(hf_sale_release(sale, a, 1), HF_GONE);
    cr_assert_eq(hf_sale_cancel(sale, a, 1), HF_GONE);
    cr_assert_eq(state_of(sale, 7), HF_SEAT_SOLD);
    close_sale(sale);
}

Test(holds, a_late_payment_buys_both_seats_or_neither)
{
    hf_sale *sale = open_sale((hf_sale_options){0});
    held(sale, ASK(1, SEAT(0), SEAT(1)));
    held(sale, ASK(2, SEAT(2), SEAT(3)));
    pass_ms(TTL);
    held(sale, ASK(3, SEAT(3)));
    bought(sale, ASK(1, SEAT(0), SEAT(1)));
    hf_hold out = {.id = 99};
    hf_refusal why;
    cr_assert_eq(hf_sale_buy(sale, ASK(2, SEAT(2), SEAT(3)), &out, &why), HF_TAKEN);
    cr_assert(why.line == 1 && out.id == 99 && state_of(sale, 2) == HF_SEAT_FREE);
    close_sale(sale);
}

Test(holds, an_hour_is_an_hour_whatever_the_time_zone)
{
    hf_sale *sale = open_sale((hf_sale_options){0});
    held(sale, &(hf_request){.ttl_ms = 3600000, LINES(SEAT(0))});
    setenv("TZ", "LINT-14", 1);
    tzset();
    pass_ms(3599999);
    cr_assert_eq(try_hold(sale, ASK(2, SEAT(0))), HF_TAKEN);
    pass_ms(1);
    cr_assert_eq(try_hold(sale, ASK(2, SEAT(0))), HF_OK);
    close_sale(sale);
}

Test(holds, a_clock_that_steps_back_revives_nothing)
{
    hf_tick_set(&manual_time, 5000);
    hf_sale *sale = open_sale((hf_sale_options){0});
    const hf_hold_id id = held(sale, ASK(1, POOL(PIT, 2)));
    pass_ms(TTL);
    cr_assert_eq(count_of(sale, HF_SCOPE_AREA, PIT).free, PIT_UNITS);
    hf_tick_set(&manual_time, 0);
    cr_assert_eq(hf_sale_confirm(sale, id, 1, NULL), HF_GONE);
    close_sale(sale);
}

Test(holds, a_deadline_past_the_clock_range_is_refused)
{
    hf_sale *sale = open_sale((hf_sale_options){0});
    pass_ms((UINT64_C(1) << 38) - TTL - 10);
    const hf_hold_id id = held(sale, ASK(1, SEAT(0)));
    cr_assert_eq(hf_sale_renew(sale, id, 2 * TTL, NULL), HF_CLOCK_RANGE);
    pass_ms(UINT64_C(1) << 40);
    cr_assert_eq(try_hold(sale, ASK(1, SEAT(1))), HF_CLOCK_RANGE);
    bought(sale, ASK(2, SEAT(0)));
    close_sale(sale);
}

Test(holds, a_retry_with_its_key_gets_its_own_hold)
{
    hf_sale *sale = open_sale((hf_sale_options){0});
    hf_request request = {.buyer = 1, .key = 9, .ttl_ms = TTL, LINES(POOL(PIT, PIT_UNITS))};
    hf_hold first, again;
    cr_assert_eq(hf_sale_hold(sale, &request, &first, NULL), HF_OK);
    request.ttl_ms = 5;
    cr_assert_eq(hf_sale_hold(sale, &request, &again, NULL), HF_OK);
    cr_assert(again.id == first.id && again.repeat && !first.repeat && again.ms_left == TTL);
    cr_assert_eq(hf_sale_buy(sale, &request, &again, NULL), HF_KEY_CONFLICT);
    pass_ms(TTL);
    cr_assert_eq(hf_sale_buy(sale, &request, &again, NULL), HF_OK);
    cr_assert(again.id != first.id && stats_of(sale).expiries == 1 && stats_of(sale).repeats == 1);
    close_sale(sale);
}

Test(holds, a_dropped_seat_is_free_at_once_and_a_failed_swap_changes_nothing)
{
    hf_sale *sale = open_sale((hf_sale_options){0});
    const hf_hold_id id = held(sale, ASK(1, SEAT(0), SEAT(1), SEAT(2)));
    hf_hold out;
    cr_assert_eq(hf_sale_amend(sale, CHANGE(id, SEAT(0), SEAT(1)), &out, NULL), HF_OK);
    held(sale, ASK(2, SEAT(2)));
    cr_assert_eq(hf_sale_amend(sale, CHANGE(id, SEAT(0), SEAT(2)), &out, NULL), HF_TAKEN);
    cr_assert_eq(hf_sale_confirm(sale, id, 1, NULL), HF_CHANGED);
    cr_assert_eq(hf_sale_confirm(sale, id, 2, &out), HF_OK);
    cr_assert(out.line_count == 2 && state_of(sale, 1) == HF_SEAT_SOLD);
    close_sale(sale);
}

Test(holds, the_timer_runs_on_in_an_emptied_cart)
{
    hf_sale *sale = open_sale((hf_sale_options){0});
    const hf_hold_id id = held(sale, ASK(1, SEAT(0)));
    hf_hold out;
    pass_ms(1000);
    cr_assert_eq(hf_sale_amend(sale, &(hf_change){.id = id, .revision = 1}, &out, NULL), HF_OK);
    cr_assert_eq(hf_sale_confirm(sale, id, 2, NULL), HF_INVALID);
    cr_assert_eq(hf_sale_amend(sale, CHANGE(id, POOL(PIT, PIT_UNITS)), &out, NULL), HF_OK);
    cr_assert(out.ms_left == TTL - 1000 && out.age_ms == 1000);
    pass_ms(TTL - 1000);
    cr_assert_eq(try_hold(sale, ASK(2, POOL(PIT, 1))), HF_OK);
    close_sale(sale);
}

Test(holds, renewal_never_shortens_and_stops_at_the_lifetime)
{
    hf_sale *sale = open_sale((hf_sale_options){.max_lifetime_ms = TTL + 500});
    const hf_hold_id id = held(sale, ASK(1, SEAT(0)));
    uint32_t ms_left;
    cr_assert(hf_sale_renew(sale, id, 1, &ms_left) == HF_OK && ms_left == TTL);
    pass_ms(TTL - 1);
    cr_assert(hf_sale_renew(sale, id, TTL, &ms_left) == HF_OK && ms_left == 501);
    cr_assert_eq(stats_of(sale).next_deadline_ms, 501);
    close_sale(sale);
}

Test(holds, notices_come_once_and_are_dropped_past_the_limit)
{
    hf_sale *sale = open_sale((hf_sale_options){.max_expired = 2});
    for (uint32_t i = 0; i < 3; i++)
        held(sale, ASK(1, SEAT(2 * i), SEAT(2 * i + 1)));
    pass_ms(TTL);
    cr_assert_eq(hf_sale_sweep(sale, SIZE_MAX), 3);
    hf_hold out = {0};
    hf_line lines[2];
    cr_assert_eq(hf_sale_take_expired(sale, &out, lines, 1), HF_NO_ROOM);
    cr_assert(out.line_count == 2 && out.id == 0);
    cr_assert_eq(hf_sale_take_expired(sale, &out, lines, 2), HF_OK);
    cr_assert(out.state == HF_HOLD_EXPIRED && lines[1].id == lines[0].id + 1);
    cr_assert_eq(hf_sale_take_expired(sale, &out, NULL, 0), HF_OK);
    cr_assert_eq(hf_sale_take_expired(sale, &out, NULL, 0), HF_NOT_FOUND);
    cr_assert(stats_of(sale).dropped_notices == 1 && stats_of(sale).next_deadline_ms == UINT32_MAX);
    close_sale(sale);
}

Test(holds, ids_of_another_sale_are_gone)
{
    hf_sale *one = open_sale((hf_sale_options){0}), *other = open_sale((hf_sale_options){0});
    held(other, ASK(1, SEAT(0)));
    const hf_hold_id strangers[] = {held(one, ASK(1, SEAT(0))), 0, 1, UINT64_MAX, INT64_MAX};
    for (int i = 0; i < 5; i++)
        cr_assert_eq(hf_sale_release(other, strangers[i], HF_ANY_REVISION), HF_GONE);
    close_sale(one);
    close_sale(other);
}
