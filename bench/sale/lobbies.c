/* A game server's lobbies of 16 slots: what each way of keeping them costs in memory, and how fast
 * a party finds any lobby with room. */
#include "common/hall.h"
#include "common/random.h"
#include "driver/machine.h"
#include "sale/client.h"

enum {
    SLOTS = 16,
    PARTY = 4,
    MANY_LOBBIES = 50000,
    FEW_LOBBIES = 500,
    DEFAULT_SALES = 1000, /* few enough to fit, even at megabytes of address space each */
    OPEN_LOBBIES = 64,
    PARTIES_A_THREAD = 4,
    SEARCH_BATCH = 16,
};

/* ---- memory ---- */

typedef struct sales_shape {
    uint32_t lobbies;
    bool seated; /* the slots are seats, and not a pool */
    uint32_t max_holds, max_lines;
} sales_shape;

typedef struct cost_meter {
    memory_use before;
    uint64_t start_ns;
} cost_meter;

static cost_meter start_meter(void)
{
    const memory_use before = machine_memory_use();
    return (cost_meter){before, stopwatch_ns()};
}

static void report_cost(trial *t, cost_meter meter, uint32_t lobbies)
{
    const uint64_t took_ns = stopwatch_ns() - meter.start_ns;
    const memory_use now = machine_memory_use();
    trial_add_figure(t, "address_bytes",
                     (now.address_space - meter.before.address_space) / lobbies);
    trial_add_figure(t, "resident_bytes", (now.resident - meter.before.resident) / lobbies);
    trial_add_figure(t, "page_table_bytes", (now.page_tables - meter.before.page_tables) / lobbies);
    trial_add_figure(t, "setup_us", (double)took_ns / NS_PER_US / lobbies);
}

/* A pool for each lobby, all in category 0. NULL if it fails the benchmark. */
static hf_venue *venue_of_pools(uint32_t lobbies)
{
    hf_venue *venue = NULL;
    hf_status status = hf_venue_create(&venue);
    for (uint32_t i = 0; i < lobbies && status == HF_OK; i++) {
        char name[16];
        (void)snprintf(name, sizeof name, "%u", i + 1);
        const hf_area lobby = {
            .section = name, .category = "Lobby", .pooled = true, .units = SLOTS};
        status = hf_venue_add_area(venue, &lobby, NULL);
    }
    if (bench_expect_ok(status, "building the lobbies"))
        return venue;
    hf_venue_destroy(venue);
    return NULL;
}

static void hold_party(hf_sale *sale, uint32_t pool, bool seated)
{
    hf_line lines[PARTY];
    for (uint32_t i = 0; i < PARTY; i++)
        lines[i] = seated ? seat_line(i) : pool_line(pool, PARTY);
    const hf_request request = {
        .buyer = 1, .ttl_ms = LONG_TTL_MS, .lines = lines, .line_count = seated ? PARTY : 1};
    hf_hold hold;
    bench_expect_ok(hf_sale_hold(sale, &request, &hold, NULL), "hf_sale_hold");
}

static void expect_held(hf_sale *sale, uint32_t units)
{
    hf_count count = {0};
    if (hf_sale_count(sale, HF_SCOPE_SALE, 0, &count) != HF_OK || count.held != units)
        bench_fail("mismatch: %u slots are held, but %u were granted", count.held, units);
}

/* The sales share one venue. The first is not measured, as it also pays for sealing that venue. */
static void measure_sales(trial *t)
{
    const sales_shape *shape = t->workload->shape;
    const hall_section lobby = {
        .area = {.section = "Lobby", .pooled = !shape->seated, .units = shape->seated ? 0 : SLOTS},
        .seats = shape->seated ? SLOTS : 0};
    hf_venue *venue;
    if (!bench_expect_ok(hall_build(&lobby, 1, &venue), "building a lobby"))
        return;
    const hf_sale_options options = {
        .venue = venue, .max_holds = shape->max_holds, .max_lines = shape->max_lines};
    hf_sale **sales = bench_allocate(shape->lobbies + 1, sizeof(hf_sale *));
    sales[0] = sale_create(&options);

    const cost_meter meter = start_meter();
    for (uint32_t i = 1; i <= shape->lobbies && !bench_has_failed(); i++) {
        sales[i] = sale_create(&options);
        hold_party(sales[i], 0, shape->seated);
    }
    report_cost(t, meter, shape->lobbies);
    for (uint32_t i = 0; i <= shape->lobbies; i++) {
        expect_held(sales[i], i ? PARTY : 0);
        hf_sale_destroy(sales[i]);
    }
    free(sales);
    hf_venue_destroy(venue);
}

/* The venue grows with the lobbies, so here it counts. */
static void measure_pools(trial *t)
{
    const cost_meter meter = start_meter();
    hf_venue *venue = venue_of_pools(MANY_LOBBIES);
    hf_sale *sale = sale_create(
        &(hf_sale_options){.venue = venue, .max_holds = MANY_LOBBIES * SLOTS, .max_lines = PARTY});
    for (uint32_t pool = 0; pool < MANY_LOBBIES && !bench_has_failed(); pool++)
        hold_party(sale, pool, false);
    report_cost(t, meter, MANY_LOBBIES);
    expect_held(sale, MANY_LOBBIES * PARTY);
    hf_sale_destroy(sale);
    hf_venue_destroy(venue);
}

static void measure_table(trial *t)
{
    const cost_meter meter = start_meter();
    hf_table *table = NULL;
    bench_expect_ok(
        hf_table_create(&(hf_table_options){.seats = MANY_LOBBIES * SLOTS}, &table, NULL),
        "hf_table_create");
    for (uint32_t lobby = 0; lobby < MANY_LOBBIES && !bench_has_failed(); lobby++)
        for (uint32_t slot = 0; slot < PARTY; slot++)
            bench_expect_ok(hf_table_claim(table, lobby * SLOTS + slot, lobby + 1, LONG_TTL_MS),
                            "hf_table_claim");
    report_cost(t, meter, MANY_LOBBIES);
    hf_table_destroy(table);
}

/* ---- any lobby with room ---- */

typedef enum placement {
    OPEN_FIRST,
    OPEN_LAST,
    OPEN_SCATTERED,
    OPEN_PACKED, /* scattered among lobbies with less room or more, and found with HF_PACK */
} placement;

typedef struct search_shape {
    uint32_t lobbies;
    placement open;
} search_shape;

/* A thread's latest parties, oldest first from its worker's position. */
typedef struct parties {
    alignas(CACHE_LINE) hf_hold_id ids[PARTIES_A_THREAD];
} parties;

/* Scattered, one lies at a random place in each of OPEN_LOBBIES equal stretches. */
static uint32_t open_lobby(const search_shape *shape, uint32_t nth, uint64_t *random)
{
    const uint32_t stretch = shape->lobbies / OPEN_LOBBIES;
    if (shape->open >= OPEN_SCATTERED)
        return nth * stretch + random_below(random, stretch);
    return shape->open == OPEN_FIRST ? nth : shape->lobbies - OPEN_LOBBIES + nth;
}

/* A party fills the lobby that it joins, and leaves once a few later ones have joined, so lobbies
 * keep closing and opening. */
static bool join_any_lobby(worker *w, uint32_t count)
{
    const sale_client c = sale_client_of(w);
    const search_shape *shape = w->trial->workload->shape;
    const hf_line any = {.kind = HF_LINE_POOL_IN_CATEGORY,
                         .units = PARTY,
                         .flags = shape->open == OPEN_PACKED ? HF_PACK : 0};
    const hf_request request = request_for(w, &any, 1);
    parties *mine = (parties *)w->trial->state + w->index;
    for (; count; count--) {
        hf_hold_id *oldest = &mine->ids[w->position++ % PARTIES_A_THREAD];
        if (*oldest)
            client_release(c, *oldest);
        hf_hold hold;
        *oldest = client_hold(c, &request, &hold) ? hold.id : 0;
    }
    return true;
}

/* Never exactly a party's. */
static uint32_t room_in_other_lobby(const search_shape *shape, uint64_t *random)
{
    const uint32_t room = shape->open == OPEN_PACKED ? random_below(random, SLOTS) : 0;
    return room == PARTY ? 0 : room;
}

/* OPEN_LOBBIES have room for exactly one party each. */
static void prepare_search(trial *t)
{
    const search_shape *shape = t->workload->shape;
    t->state = bench_allocate(t->threads + 1, sizeof(parties));
    hf_venue *venue = venue_of_pools(shape->lobbies);
    const bool created =
        trial_create_store(t, &(hf_sale_options){.venue = venue, .clock = clock_for_engine()}, 0);
    hf_venue_destroy(venue);
    if (!created)
        return;
    worker *w = t->main_worker;
    for (uint32_t pool = 0, opened = 0, next = open_lobby(shape, 0, &w->random);
         pool < shape->lobbies; pool++) {
        const bool is_open = opened < OPEN_LOBBIES && pool == next;
        if (is_open)
            next = open_lobby(shape, ++opened, &w->random);
        const hf_line line =
            pool_line(pool, SLOTS - (is_open ? PARTY : room_in_other_lobby(shape, &w->random)));
        const hf_request request = request_for(w, &line, 1);
        hf_hold hold;
        if (client_hold(sale_client_of(w), &request, &hold))
            sale_keep(w, hold.id, &line, 1, HF_SEAT_SOLD);
    }
    /* Untimed, in case the first such request builds an index. */
    join_any_lobby(w, 1);
}

static void check_search(trial *t)
{
    const parties *all = t->state;
    uint32_t joined = 0;
    for (uint32_t i = 0; i <= t->threads; i++)
        for (uint32_t k = 0; k < PARTIES_A_THREAD; k++)
            joined += all[i].ids[k] != 0;
    expect_held(t->store, joined * PARTY);
    const search_shape *shape = t->workload->shape;
    if (!joined || (joined > OPEN_LOBBIES && shape->open != OPEN_PACKED))
        bench_fail("mismatch: %u parties found room in %d open lobbies", joined, OPEN_LOBBIES);
    sale_audit(t->store);
}

static const workload_hooks sales_hooks = {.prepare = measure_sales};
static const workload_hooks search_hooks = {prepare_search, NULL, check_search};

#define ANY_LOBBY(name, about, lobbies, open, versus)                                              \
    {                                                                                              \
        "any-lobby-" name, "a party joins any lobby with room: " about, &search_hooks,             \
            join_any_lobby, &(const search_shape){lobbies, open}, FEATURE_NATIVE,                  \
            .batch = SEARCH_BATCH, .extra = true, .compare_with = (versus)                         \
    }

static const workload workloads[] = {
    {"lobby-sales", "for each of 50,000 sales of a 16-unit pool, with max_holds 16 and max_lines 4",
     &sales_hooks, NULL, &(const sales_shape){MANY_LOBBIES, false, SLOTS, PARTY}, FEATURE_NATIVE,
     .extra = true},
    {"lobby-seated-sales",
     "for each of 50,000 sales of 16 seats, with max_holds 16 and max_lines 4", &sales_hooks, NULL,
     &(const sales_shape){MANY_LOBBIES, true, SLOTS, PARTY}, FEATURE_NATIVE, .extra = true},
    {"lobby-default-sales", "for each of 1,000 sales of a 16-unit pool, with default options",
     &sales_hooks, NULL, &(const sales_shape){.lobbies = DEFAULT_SALES}, FEATURE_NATIVE,
     .extra = true},
    {"lobby-pools", "for each of 50,000 pools of 16 units in one sale, its venue included",
     &(const workload_hooks){.prepare = measure_pools}, .needs = FEATURE_NATIVE, .extra = true},
    {"lobby-table", "for each of 50,000 runs of 16 seats in one table",
     &(const workload_hooks){.prepare = measure_table}, .needs = FEATURE_NATIVE, .extra = true},
    ANY_LOBBY("500-first", "of 500, the first 64", FEW_LOBBIES, OPEN_FIRST, NULL),
    ANY_LOBBY("50k-first", "of 50,000, the first 64", MANY_LOBBIES, OPEN_FIRST,
              "any-lobby-500-first"),
    ANY_LOBBY("500-last", "of 500, the last 64", FEW_LOBBIES, OPEN_LAST, NULL),
    ANY_LOBBY("50k-last", "of 50,000, the last 64", MANY_LOBBIES, OPEN_LAST, "any-lobby-500-last"),
    ANY_LOBBY("500-scattered", "of 500, 64 scattered", FEW_LOBBIES, OPEN_SCATTERED, NULL),
    ANY_LOBBY("50k-scattered", "of 50,000, 64 scattered", MANY_LOBBIES, OPEN_SCATTERED,
              "any-lobby-500-scattered"),
    ANY_LOBBY("500-packed", "the fullest of 500", FEW_LOBBIES, OPEN_PACKED, NULL),
    ANY_LOBBY("50k-packed", "the fullest of 50,000", MANY_LOBBIES, OPEN_PACKED,
              "any-lobby-500-packed"),
};

const suite lobbies_suite = {"lobbies", FAMILY_SALE, workloads, COUNT_OF(workloads)};
