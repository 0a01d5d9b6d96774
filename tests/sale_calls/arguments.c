#include "sale_calls/fixture.h"

#include <criterion/criterion.h>
#include <string.h>

Test(arguments, bad_requests_are_invalid_even_where_a_seat_is_taken)
{
    hf_sale *sale = open_sale((hf_sale_options){.max_lines = 4});
    held(sale, ASK(1, SEAT(0)));
    const hf_request *bad[] = {
        NULL,
        &(hf_request){.ttl_ms = 1},
        &(hf_request){.ttl_ms = 1, .line_count = 1},
        &(hf_request){LINES(SEAT(0))},
        &(hf_request){.ttl_ms = 1, .flags = 2, LINES(SEAT(0))},
        &(hf_request){.ttl_ms = 1, .key = 1, LINES(SEAT(0))},
        ASK(1, SEAT(0), SEAT(SEATS)),
        ASK(1, SEAT(0), SEAT(0)),
        ASK(1, SEAT(0), SEAT(2), SEAT(1), SEAT(2)),
        ASK(1, SEAT(0), SEAT(1), SEAT(2), SEAT(3), SEAT(4)),
        ASK(1, SEAT(0), BEST(4, 0)),
        ASK(1, BEST(UINT32_MAX, 0), BEST(2, 0)),
        ASK(1, BEST(1, HF_BESIDE_PREVIOUS)),
        ASK(1, BEST(1, 8)),
        ASK(1, POOL(PIT, 0)),
        ASK(1, POOL(STALLS, 1)),
        ASK(1, POOL(3, 1)),
        ASK(1, {HF_LINE_BEST, PIT, 1}),
        ASK(1, {HF_LINE_BEST_IN_CATEGORY, 2, 1}),
        ASK(1, {HF_LINE_SEAT, 1, 2}),
        ASK(1, {HF_LINE_SEAT, 1, 1, 1}),
        ASK(1, {HF_LINE_SEAT, 1, 1, 0, HF_MAY_SPLIT}),
        ASK(1, {0, 1, 1}),
        ASK(1, {6, 1, 1}),
    };
    for (size_t i = 0; i < sizeof bad / sizeof(void *); i++)
        cr_assert_eq(try_hold(sale, bad[i]), HF_INVALID, "request %zu", i);
    cr_assert_eq(stats_of(sale).grants, 1);
    close_sale(sale);
}

Test(arguments, other_calls_refuse_what_is_out_of_range)
{
    hf_sale *sale = open_sale((hf_sale_options){0});
    const hf_hold_id id = held(sale, ASK(1, SEAT(0)));
    hf_count count;
    uint8_t state;
    const hf_status answers[] = {
        hf_sale_hold(NULL, ASK(1, SEAT(1)), &(hf_hold){0}, NULL),
        hf_sale_hold(sale, ASK(1, SEAT(1)), NULL, NULL),
        hf_sale_renew(sale, id, 0, NULL),
        hf_sale_confirm(sale, id, 0, NULL),
        hf_sale_release(sale, id, 0),
        hf_sale_release(NULL, id, 1),
        hf_sale_exchange(sale, &(hf_change){.id = id, .revision = 1}, &(hf_hold){0}, NULL),
        hf_sale_count(sale, HF_SCOPE_NONE, 0, &count),
        hf_sale_count(sale, HF_SCOPE_QUOTA, 0, &count),
        hf_sale_set_limit(sale, HF_SCOPE_AREA, STALLS, 1),
        hf_sale_set_limit(sale, HF_SCOPE_CATEGORY, 0, 1),
        hf_sale_seat_states(sale, 1, UINT32_MAX, &state),
        hf_sale_block(sale, SEATS),
    };
    for (size_t i = 0; i < sizeof answers / sizeof *answers; i++)
        cr_assert_eq(answers[i], HF_INVALID, "call %zu", i);
    close_sale(sale);
}

Test(arguments, a_short_array_takes_nothing_and_says_what_it_needs)
{
    hf_sale *sale = open_sale((hf_sale_options){0});
    hf_line granted[2];
    hf_hold out = {.id = 7};
    const hf_request request = {.ttl_ms = 1, .granted = granted, .room = 2, LINES(BEST(3, 0))};
    cr_assert_eq(hf_sale_hold(sale, &request, &out, NULL), HF_NO_ROOM);
    cr_assert(out.line_count == 3 && out.id == 7 && count_of(sale, HF_SCOPE_SALE, 0).held == 0);
    close_sale(sale);
}

Test(arguments, bad_options_name_their_cause)
{
    hf_venue *venue = small_venue();
    const uint32_t limit = 1;
    const struct {
        hf_sale_options options;
        const char *cause;
    } bad[] = {
        {{0}, "venue"},
        {{.venue = venue, .max_lines = HF_SALE_MAX_LINES + 1}, "max_lines"},
        {{.venue = venue, .quota_count = 1}, "quota_limits"},
        {{.venue = venue, .tariffs = &(hf_tariff){&limit, 1}, .tariff_count = 1}, "quota 1"},
        {{venue, 0, &limit, 1, &(hf_tariff){(uint32_t[]){0, 0}, 2}, 1}, "twice"},
    };
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        hf_sale *sale;
        hf_error error;
        cr_assert_eq(hf_sale_create(&bad[i].options, &sale, &error), HF_INVALID);
        cr_assert(strstr(error.message, bad[i].cause), "%s", error.message);
    }
    hf_venue_destroy(venue);
}
