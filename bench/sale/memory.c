/* What a sale keeps resident, and how many holds one call ends after many have lapsed. */
#include "driver/machine.h"
#include "sale/client.h"

enum {
    SMALL_HOLDS = 20000,
    SMALL_HOLD_SEATS = 2,
    LAPSING_HOLDS = 100000,
    LAPSING_TTL_MS = 1000,
    BIG_VENUE_SEATS = 800000,
};

static hf_sale *create_sale(const bench_venue *where, hf_clock clock)
{
    return sale_create(&(hf_sale_options){.venue = where->venue, .clock = clock});
}

static bool hold(hf_sale *sale, const hf_line *lines, uint32_t count, uint32_t ttl_ms, hf_hold *out)
{
    const hf_request request = {.buyer = 1, .ttl_ms = ttl_ms, .lines = lines, .line_count = count};
    return bench_expect_ok(hf_sale_hold(sale, &request, out, NULL), "hf_sale_hold");
}

static void audit_and_destroy(hf_sale *sale)
{
    sale_audit(sale);
    hf_sale_destroy(sale);
}

/* Leaves the sale idle again, with its seating index built and every seat written once. */
static void use_every_seat(hf_sale *sale, uint32_t seats)
{
    hf_hold held;
    hf_line line = {.kind = HF_LINE_BEST, .id = HF_ANY_AREA, .units = 1};
    for (uint32_t seat = 0; hold(sale, &line, 1, LONG_TTL_MS, &held); line = seat_line(seat++))
        if (!bench_expect_ok(hf_sale_release(sale, held.id, HF_ANY_REVISION), "hf_sale_release") ||
            seat == seats)
            return;
}

static void measure_memory(trial *t)
{
    const bench_venue *where = venue_generated(*(const uint32_t *)t->workload->shape);
    /* What the first sale adds to its venue is shared by all later ones. */
    hf_sale_destroy(create_sale(where, (hf_clock){0}));

    const double before = machine_memory_use().resident;
    hf_sale *sale = create_sale(where, (hf_clock){0});
    const double when_new = machine_memory_use().resident;
    use_every_seat(sale, where->seats);
    const double when_idle = machine_memory_use().resident;
    hf_hold held;
    for (uint32_t i = 0; i < SMALL_HOLDS && !bench_has_failed(); i++) {
        const uint32_t first = i * (where->seats / SMALL_HOLDS);
        const hf_line pair[SMALL_HOLD_SEATS] = {seat_line(first), seat_line(first + 1)};
        hold(sale, pair, SMALL_HOLD_SEATS, LONG_TTL_MS, &held);
    }
    trial_add_figure(t, "bytes_a_seat_new", (when_new - before) / where->seats);
    trial_add_figure(t, "bytes_a_seat_idle", (when_idle - before) / where->seats);
    trial_add_figure(t, "bytes_a_hold", (machine_memory_use().resident - when_idle) / SMALL_HOLDS);
    audit_and_destroy(sale);
}

static void measure_lapse(trial *t)
{
    const bool pooled = *(const bool *)t->workload->shape;
    const bench_venue *where = venue_generated(BIG_VENUE_SEATS);
    hf_tick tick = {0};
    hf_sale *sale = create_sale(where, hf_clock_tick(&tick));
    bench_expect_ok(hf_sale_set_limit(sale, HF_SCOPE_AREA, where->pool, LAPSING_HOLDS),
                    "set_limit");

    hf_line line = {.kind = HF_LINE_POOL, .id = where->pool, .units = 1};
    hf_hold held;
    for (uint32_t i = 0; i < LAPSING_HOLDS && !bench_has_failed(); i++) {
        if (!pooled)
            line = seat_line(i);
        hold(sale, &line, 1, LAPSING_TTL_MS, &held);
    }
    hf_tick_set(&tick, LAPSING_TTL_MS);
    const uint64_t start_ns = stopwatch_ns();
    hold(sale, &line, 1, LAPSING_TTL_MS, &held);
    const uint64_t call_ns = stopwatch_ns() - start_ns;

    hf_sale_stats stats = {0};
    bench_expect_ok(hf_sale_get_stats(sale, &stats), "hf_sale_get_stats");
    trial_add_figure(t, "holds_retired", (double)stats.expiries);
    trial_add_figure(t, "call_us", (double)call_ns / NS_PER_US);
    audit_and_destroy(sale);
}

static const workload_hooks memory_hooks = {.prepare = measure_memory};
static const workload_hooks lapse_hooks = {.prepare = measure_lapse};

static const workload workloads[] = {
    {"memory-80k", "resident bytes of a sale of 80,000 seats, apart from its venue", &memory_hooks,
     NULL, &(const uint32_t){STADIUM_SEATS}, FEATURE_NATIVE, .extra = true},
    {"memory-800k", "resident bytes of a sale of 800,000 seats, apart from its venue",
     &memory_hooks, NULL, &(const uint32_t){BIG_VENUE_SEATS}, FEATURE_NATIVE, .extra = true},
    {"lapse-seat", "one call for a named seat, after 100,000 holds lapse at once", &lapse_hooks,
     NULL, &(const bool){false}, FEATURE_NATIVE, .extra = true},
    {"lapse-pool", "one call for a unit of a full pool, after 100,000 holds lapse at once",
     &lapse_hooks, NULL, &(const bool){true}, FEATURE_NATIVE, .extra = true},
};

const suite memory_suite = {"memory", FAMILY_SALE, workloads, COUNT_OF(workloads)};
