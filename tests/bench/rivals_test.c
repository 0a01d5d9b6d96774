/* A comparison is only fair if the rivals give Holdfast's answers. */
#include "driver/clock.h"
#include "driver/venues.h"
#include "sale/calls.h"
#include "support/random.h"
#include "table/calls.h"

#include <criterion/criterion.h>
#include <string.h>

enum {
    STEPS = 20000,
    STEPS_ON_A_WRITER = 1000, /* each call may have to wait for the scheduler */
    SEATS = 24,
    IDS = 16
};

static const variant *holdfast_of(family wanted)
{
    size_t i = 0;
    while (variant_at(i)->family != wanted)
        i++;
    return variant_at(i);
}

/* A store with the connections that a run has: the main thread's, and that of a timed thread. */
typedef struct opened {
    const variant *variant;
    void *store, *main_handle, *handle;
} opened;

static opened open_store(const variant *v, const void *options)
{
    opened o = {.variant = v, .store = v->create(options)};
    o.main_handle = v->open ? v->open(o.store) : o.store;
    o.handle = v->open ? v->open(o.store) : o.store;
    return o;
}

static void close_store(const opened *o)
{
    if (o->variant->close) {
        o->variant->close(o->handle);
        o->variant->close(o->main_handle);
    }
    o->variant->destroy(o->store);
}

static uint32_t steps_for(const variant *rival)
{
    return rival->own_threads ? STEPS_ON_A_WRITER : STEPS;
}

/* One random call, with all of its answer in one number. */
static uint64_t call_table(const table_calls *calls, hf_table *table, uint64_t random)
{
    const uint32_t seat = random_below(&random, 4), holder = 1 + random_below(&random, 2);
    hf_seat seen = {0};
    bool repeat = false;
    hf_status status;
    switch (random_below(&random, 5)) {
    case 0:
        return calls->claim(table, seat, holder, 1 + random_below(&random, 9));
    case 1:
        status = calls->confirm(table, seat, holder, &repeat);
        return status | (uint64_t)(status == HF_OK && repeat) << 8;
    case 2:
        return calls->release(table, seat, holder);
    case 3:
        return calls->cancel(table, seat, holder);
    default:
        status = calls->peek(table, seat, &seen);
        return status | seen.state << 8 | seen.holder << 16 | (uint64_t)seen.ms_left << 32;
    }
}

Test(rivals, tables_answer_as_holdfast_does)
{
    uint64_t random = test_seed("table rivals");
    size_t compared = 0;
    for (size_t i = 0; variant_at(i); i++) {
        const variant *rival = variant_at(i);
        if (rival->family != FAMILY_TABLE || rival->on_request || rival->features & FEATURE_NATIVE)
            continue;
        clock_select(TICK_CLOCK);
        const hf_table_options options = {.seats = 4, .clock = clock_for_engine()};
        const opened ours = open_store(holdfast_of(FAMILY_TABLE), &options);
        const opened theirs = open_store(rival, &options);
        for (uint32_t step = 0; step < steps_for(rival); step++) {
            clock_set_tick(step / 8);
            const uint64_t call = random_next(&random);
            if (call_table(rival->calls, theirs.handle, call) !=
                call_table(ours.variant->calls, ours.handle, call))
                cr_assert_fail("%s, step %u", rival->name, step);
        }
        close_store(&ours);
        close_store(&theirs);
        compared++;
    }
    cr_assert_geq(compared, 11);
}

/* The requests that a rival can take. */
typedef enum repertoire {
    ONLY_SEATS,
    SIMPLE_CARTS, /* seats or a pool, on one tariff, with keys and limits */
    ANY_CARTS,
} repertoire;

typedef struct side {
    opened sale;
    hf_hold_id ids[IDS];
    bool sold[IDS];
} side;

/* Where several things stand in the way, either side may name any of them. */
static hf_status plain_refusal(hf_status status)
{
    return status == HF_SOLD_OUT || status == HF_OVER_LIMIT ? HF_TAKEN : status;
}

static uint64_t hold_at_random(side *s, uint32_t slot, repertoire takes, uint64_t *random)
{
    const bool full = takes != ONLY_SEATS;
    hf_line lines[3];
    hf_request request = {.buyer = 1 + random_below(random, 3),
                          .key = full ? random_below(random, 4) : 0,
                          .ttl_ms = 1 + random_below(random, 20),
                          .lines = lines,
                          .line_count = 1 + random_below(random, 3)};
    const uint32_t first = random_below(random, SEATS), tariff = takes == ANY_CARTS ? first % 2 : 0;
    for (uint32_t i = 0; i < request.line_count; i++)
        lines[i] = (hf_line){.kind = HF_LINE_SEAT, .id = first + i, .units = 1, .tariff = tariff};
    if (full && first % 3 == 0)
        lines[0] = (hf_line){.kind = HF_LINE_POOL, .id = 1, .units = 2, .tariff = tariff};
    if (takes == SIMPLE_CARTS && lines[0].kind == HF_LINE_POOL)
        request.line_count = 1;

    hf_hold hold = {0};
    const hf_status status =
        ((const sale_calls *)s->sale.variant->calls)->hold(s->sale.handle, &request, &hold, NULL);
    if (status == HF_OK && !hold.repeat)
        s->ids[slot] = hold.id;
    return plain_refusal(status) | (uint64_t)hold.repeat << 8;
}

static uint64_t call_sale(side *s, repertoire takes, uint64_t random)
{
    const sale_calls *calls = s->sale.variant->calls;
    const uint32_t slot = random_below(&random, IDS), verb = random_below(&random, 6);
    const hf_hold_id id = s->ids[slot];
    hf_status status;
    if (!s->sold[slot] && (!id || verb < 3))
        return hold_at_random(s, slot, takes, &random);
    if (verb == 3 && !s->sold[slot]) {
        status = calls->confirm(s->sale.handle, id, HF_ANY_REVISION, NULL);
        s->sold[slot] = status == HF_OK;
    } else if (verb == 4) {
        status = calls->release(s->sale.handle, id, HF_ANY_REVISION);
    } else {
        status = calls->cancel(s->sale.handle, id, HF_ANY_REVISION);
        s->sold[slot] = false;
    }
    return status;
}

typedef struct stock {
    uint8_t states[SEATS];
    uint32_t pool, quota, sale; /* units taken */
} stock;

static uint32_t units_taken(const side *s, hf_scope scope, uint32_t id)
{
    hf_count count = {0};
    ((const sale_calls *)s->sale.variant->calls)->count(s->sale.main_handle, scope, id, &count);
    return count.held + count.sold;
}

static stock stock_of(const side *s, bool with_counts)
{
    const sale_calls *calls = s->sale.variant->calls;
    stock found = {0};
    calls->seat_states(s->sale.main_handle, 0, SEATS, found.states);
    if (with_counts) {
        found.pool = units_taken(s, HF_SCOPE_AREA, 1);
        found.quota = units_taken(s, HF_SCOPE_QUOTA, 0);
        found.sale = units_taken(s, HF_SCOPE_SALE, 0);
    }
    return found;
}

static void compare_sales(const variant *rival, repertoire takes, uint64_t random)
{
    const bool limited = takes != ONLY_SEATS;
    clock_select(TICK_CLOCK);
    const hf_sale_options options = {
        .venue = venue_generated(VENUE_SECTION_SEATS)->venue,
        .capacity = limited ? 9 + random % 4 : 0,
        .quota_limits = (const uint32_t[]){takes == ANY_CARTS ? 6 : 10},
        .quota_count = 1,
        .tariffs = (const hf_tariff[]){{(const uint32_t[]){0}, limited}, {NULL, 0}},
        .tariff_count = 2,
        .buyer_limit = limited ? 6 : 0,
        .clock = clock_for_engine(),
    };
    side ours = {open_store(holdfast_of(FAMILY_SALE), &options)};
    side theirs = {open_store(rival, &options)};
    for (uint32_t step = 0; step < steps_for(rival); step++) {
        clock_set_tick(step / 4);
        const uint64_t call = random_next(&random);
        if (call_sale(&theirs, takes, call) != call_sale(&ours, takes, call))
            cr_assert_fail("%s answered differently at step %u", rival->name, step);
        /* A count ends every lapsed hold, so most steps go without. */
        const bool with_counts = limited && step % 64 == 0;
        const stock expected = stock_of(&ours, with_counts), found = stock_of(&theirs, with_counts);
        if (memcmp(&expected, &found, sizeof found) != 0)
            cr_assert_fail("%s has different stock at step %u", rival->name, step);
    }
    close_store(&ours.sale);
    close_store(&theirs.sale);
}

Test(rivals, sales_answer_as_holdfast_does)
{
    uint64_t random = test_seed("sale rivals");
    size_t compared = 0;
    for (size_t i = 0; variant_at(i); i++) {
        const variant *rival = variant_at(i);
        if (rival->family != FAMILY_SALE || strstr(rival->name, HOLDFAST_VARIANT))
            continue;
        const repertoire takes = strstr(rival->name, "engine-")     ? ANY_CARTS
                                 : rival->features & FEATURE_BUYERS ? SIMPLE_CARTS
                                                                    : ONLY_SEATS;
        compare_sales(rival, takes, random_next(&random));
        compared++;
    }
    venues_destroy();
    cr_assert_geq(compared, 16);
}
