#include "sender.h"
#include "support/random.h"

#include <criterion/criterion.h>

#define NEW_YEAR_2030 1893456000

/* Makes one request as early as the sender allows, and returns the wait that its reply causes. */
static uint64_t wait_after(sender *s, uint64_t *now_ms, sender_reply reply)
{
    *now_ms += sender_wait_ms(s, *now_ms);
    cr_assert(sender_begin(s, *now_ms));
    (void)sender_finish(s, *now_ms, reply);
    const uint64_t wait_ms = sender_wait_ms(s, *now_ms);
    cr_assert(wait_ms == 0 || !sender_begin(s, *now_ms + wait_ms - 1));
    return wait_ms;
}

static uint64_t first_wait(int status, const char *retry_after)
{
    sender s;
    uint64_t now_ms = 5000;
    sender_init(&s, NULL);
    return wait_after(&s, &now_ms, (sender_reply){status, retry_after, NEW_YEAR_2030});
}

Test(sender, retry_after_is_honoured_even_beyond_the_backoff_bound)
{
    cr_assert_eq(first_wait(429, "7"), 7000);
    cr_assert_eq(first_wait(429, " 3600\r\n"), 3600000);
    cr_assert_eq(first_wait(503, "12"), 12000);
    cr_assert_eq(first_wait(500, "60"), 60000);
    cr_assert_eq(first_wait(403, "5"), 5000);
    cr_assert_eq(first_wait(429, "99999999999999999999999999"), SENDER_MAX_RETRY_AFTER_MS);
}

Test(sender, retry_after_may_be_any_http_date)
{
    cr_assert_eq(first_wait(429, "Tue, 01 Jan 2030 00:01:30 GMT"), 90000);
    cr_assert_eq(first_wait(429, "Tuesday, 01-Jan-30 00:01:30 GMT"), 90000);
    cr_assert_eq(first_wait(429, "Tue Jan  1 00:01:30 2030"), 90000);
}

Test(sender, an_unusable_retry_after_falls_back_to_backoff)
{
    const char *values[] = {NULL, "", "0", "-5", "9.5", "soon", "Mon, 31 Dec 2029 23:00:00 GMT"};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        const uint64_t wait_ms = first_wait(429, values[i]);
        cr_assert(wait_ms >= 500 && wait_ms <= 1000, "value %zu", i);
    }
}

Test(sender, backoff_doubles_up_to_its_bound_with_jitter_and_resets_on_success)
{
    sender s;
    sender_init(&s, &(sender_options){.first_backoff_ms = 100,
                                      .max_backoff_ms = 5000,
                                      .seed = test_seed("backoff")});
    uint64_t now_ms = 0, ceiling_ms = 100;
    int low = 0, high = 0;
    for (int i = 0; i < 500; i++) {
        const uint64_t wait_ms = wait_after(&s, &now_ms, (sender_reply){.status = i % 2 ? 500 : 0});
        cr_assert(wait_ms >= ceiling_ms / 2 && wait_ms <= ceiling_ms);
        low += wait_ms < ceiling_ms * 6 / 10;
        high += wait_ms > ceiling_ms * 9 / 10;
        ceiling_ms = ceiling_ms * 2 < 5000 ? ceiling_ms * 2 : 5000;
    }
    cr_assert(low > 20 && high > 20);
    cr_assert_eq(wait_after(&s, &now_ms, (sender_reply){.status = 200}), 0);
    cr_assert_leq(wait_after(&s, &now_ms, (sender_reply){.status = 500}), 100);
}

Test(sender, pace_holds_after_success_and_after_a_shorter_delay)
{
    sender s;
    uint64_t now_ms = 0;
    sender_init(&s, &(sender_options){.per_minute = 7});
    cr_assert_eq(wait_after(&s, &now_ms, (sender_reply){.status = 200}), 8572);
    cr_assert_eq(wait_after(&s, &now_ms, (sender_reply){.status = 429, .retry_after = "1"}), 8572);
}

Test(sender, one_request_is_in_flight_at_a_time)
{
    sender s;
    sender_init(&s, NULL);
    cr_assert(sender_begin(&s, 0));
    cr_assert_not(sender_begin(&s, 1000000));
    cr_assert_eq(sender_wait_ms(&s, 1000000), SENDER_IN_FLIGHT);
}

Test(sender, only_a_fault_of_the_notice_itself_gives_it_up)
{
    const struct {
        int status;
        sender_verdict verdict;
    } cases[] = {{200, SENDER_DELIVERED}, {204, SENDER_DELIVERED}, {400, SENDER_REJECTED},
                 {413, SENDER_REJECTED},  {422, SENDER_REJECTED},  {0, SENDER_RETRY},
                 {302, SENDER_RETRY},     {401, SENDER_RETRY},     {404, SENDER_RETRY},
                 {429, SENDER_RETRY},     {500, SENDER_RETRY}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        sender s;
        sender_init(&s, NULL);
        cr_assert(sender_begin(&s, 0));
        cr_assert_eq(sender_finish(&s, 0, (sender_reply){.status = cases[i].status}),
                     cases[i].verdict, "status %d", cases[i].status);
    }
}
