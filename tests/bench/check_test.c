/* The driver, with variants that are wrong in one way each. */
#include "driver/machine.h"
#include "driver/picks.h"
#include "driver/venues.h"
#include "run/measure.h"
#include "run/suites.h"
#include "sale/calls.h"
#include "table/calls.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <sched.h>
#include <string.h>

static double metrics[METRIC_COUNT];

static variant holdfast_of(family wanted)
{
    size_t i = 0;
    while (variant_at(i)->family != wanted)
        i++;
    return *variant_at(i);
}

static bool run(const char *workload_name, const variant *v, uint32_t paced_rate)
{
    const settings s = {.run_ms = 20, .steps = paced_rate ? 0 : 100, .unpinned = true};
    trial t = {.settings = &s, .variant = v, .threads = 2, .seed = 1, .paced_rate = paced_rate};
    t.workload = workload_named(workload_name);
    t.point = workload_own_point(&(suite){.family = v->family}, t.workload);
    clock_select(COARSE_CLOCK);
    const bool passed = trial_run(&t, metrics);
    venues_destroy();
    picks_destroy();
    return passed;
}

static void expect_failure(const char *workload_name, const variant *v, const char *message)
{
    cr_assert_not(run(workload_name, v, 0));
    cr_assert(strstr(bench_failure(), message), "%s", bench_failure());
}

static hf_status release_nothing(hf_table *table, uint32_t seat, uint64_t holder)
{
    return HF_OK;
}

Test(check, a_lost_release_is_a_mismatch)
{
    variant v = holdfast_of(FAMILY_TABLE);
    table_calls calls = *(const table_calls *)v.calls;
    calls.release = release_nothing;
    v.calls = &calls;
    expect_failure("hot-seat", &v, "seat 0 is held, but by the threads' answers it is free");
}

static void *create_without_limits(const void *options)
{
    hf_sale_options loose = *(const hf_sale_options *)options;
    loose.quota_limits = (const uint32_t[]){loose.quota_limits[0] + 2};
    loose.buyer_limit = 0;
    return holdfast_of(FAMILY_SALE).create(&loose);
}

Test(check, one_cart_past_a_quota_is_a_mismatch)
{
    variant v = holdfast_of(FAMILY_SALE);
    v.create = create_without_limits;
    expect_failure("quota", &v, "past the limit");
}

Test(check, an_ignored_buyer_limit_is_a_mismatch)
{
    variant v = holdfast_of(FAMILY_SALE);
    v.create = create_without_limits;
    expect_failure("buyer-limit", &v, "past the limit");
}

static atomic_int opened, closed;

static void *open_two_at_most(void *store)
{
    if (atomic_fetch_add(&opened, 1) < 2)
        return store;
    bench_fail("too many clients");
    return NULL;
}

static void count_close(void *connection)
{
    closed++;
}

Test(driver, a_refused_connection_fails_with_its_message_and_closes_the_others)
{
    variant v = holdfast_of(FAMILY_TABLE);
    v.open = open_two_at_most;
    v.close = count_close;
    expect_failure("hot-seat", &v, "too many clients");
    cr_assert_eq(closed, 2);
}

Test(driver, grants_and_refusals_are_counted_apart)
{
    const variant v = holdfast_of(FAMILY_TABLE);
    cr_assert(run("refusals", &v, 0));
    cr_assert(metrics[METRIC_GRANTS] == 0 && metrics[METRIC_REFUSALS] > 0);
    cr_assert(metrics[METRIC_REFUSALS] == metrics[METRIC_CALLS] && metrics[METRIC_FAIRNESS] == 1);
}

/* Each thread's first refusal takes longer than the whole run. */
static hf_status claim_late(hf_table *table, uint32_t seat, uint64_t holder, uint32_t ttl_ms)
{
    static _Thread_local bool slept;
    const hf_status status = hf_table_claim(table, seat, holder, ttl_ms);
    if (status == HF_TAKEN && !slept)
        sleep_ns(50 * NS_PER_MS);
    slept |= status == HF_TAKEN;
    return status;
}

Test(driver, one_hold_up_is_charged_to_every_step_that_it_delays)
{
    variant v = holdfast_of(FAMILY_TABLE);
    table_calls calls = *(const table_calls *)v.calls;
    calls.claim = claim_late;
    v.calls = &calls;
    cr_assert(run("refusals", &v, 10000));
    cr_assert_geq(metrics[METRIC_P50], 30 * NS_PER_MS);
    cr_assert_eq(metrics[METRIC_SATURATED], 1);
}

/* Refuses every claim but those of thread 0, which is holder 1. */
static hf_status claim_for_thread_0(hf_table *table, uint32_t seat, uint64_t holder,
                                    uint32_t ttl_ms)
{
    return holder == 1 ? hf_table_claim(table, seat, holder, ttl_ms) : HF_TAKEN;
}

Test(driver, useful_work_is_grants_and_leaves_out_a_stopped_thread)
{
    variant v = holdfast_of(FAMILY_TABLE);
    table_calls calls = *(const table_calls *)v.calls;
    calls.claim = claim_for_thread_0;
    v.calls = &calls;
    cr_assert(run("hot-seat", &v, 0));
    cr_assert(metrics[METRIC_USEFUL] > 0 && metrics[METRIC_USEFUL] == metrics[METRIC_GRANTS]);
    cr_assert(run("stall", &v, 0));
    cr_assert(metrics[METRIC_USEFUL] == 0 && metrics[METRIC_REFUSALS] > 0);
}

static atomic_bool was_stopped;

/* Thread 0's first claim lasts until a signal interrupts it. */
static hf_status claim_after_a_signal(hf_table *table, uint32_t seat, uint64_t holder,
                                      uint32_t ttl_ms)
{
    if (holder == 1 && !was_stopped) {
        if (nanosleep(&(struct timespec){.tv_sec = 30}, NULL) == 0)
            bench_fail("thread 0 was never stopped");
        was_stopped = true;
    }
    return hf_table_claim(table, seat, holder, ttl_ms);
}

Test(driver, the_stopped_thread_is_stopped_inside_a_call)
{
    variant v = holdfast_of(FAMILY_TABLE);
    table_calls calls = *(const table_calls *)v.calls;
    calls.claim = claim_after_a_signal;
    v.calls = &calls;
    cr_assert(run("stall", &v, 0) && was_stopped, "%s", bench_failure());
}

/* Replaces the C library's, as a sandbox that forbids it would. */
int sched_setaffinity(pid_t pid, size_t cpusetsize, const cpu_set_t *cpuset)
{
    errno = EPERM;
    return -1;
}

Test(driver, a_refused_pinning_is_reported_and_the_run_goes_on)
{
    const variant v = holdfast_of(FAMILY_TABLE);
    machine_enable_pinning();
    cr_assert_eq(machine_pinning(), PINNING_ON);
    cr_assert(run("hot-seat", &v, 0));
    cr_assert_eq(machine_pinning(), PINNING_FAILED);
}

static double share_of_first_pick(uint32_t seats, double skew)
{
    worker workers[2] = {{.index = 0}, {.index = 1}};
    trial t = {.threads = 1,
               .seed = 1,
               .point = {{seats, skew}},
               .workers = workers,
               .main_worker = &workers[1]};
    picks_draw_seats(&t, 2);
    uint32_t firsts = 0;
    for (uint32_t i = 0; i < 100000; i++) {
        const uint32_t pick = next_pick(workers);
        if (pick && 2 * pick + 2 > seats)
            cr_assert_fail("pair %u is not among %u seats", pick, seats);
        firsts += pick == 0;
    }
    picks_destroy();
    return firsts / 100000.0;
}

Test(picks, follow_the_seats_in_play_and_the_skew)
{
    cr_assert_eq(share_of_first_pick(1, 0), 1);
    cr_assert_float_eq(share_of_first_pick(20, 0), 0.1, 0.01);
    cr_assert_float_eq(share_of_first_pick(2046, 1), 0.1, 0.01); /* log 2 / log 1024 */
    cr_assert_float_eq(share_of_first_pick(80000, 2), 0.5, 0.01);
}
