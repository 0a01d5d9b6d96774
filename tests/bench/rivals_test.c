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
    SEATS = 24,
    IDS = 16
};

static const variant *find(family wanted, const char *name)
{
    for (size_t i = 0; variant_at(i); i++)
        if (variant_at(i)->family == wanted && strcmp(variant_at(i)->name, name) == 0)
            return variant_at(i);
    cr_assert_fail("no variant %s", name);
    return NULL;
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
    static const char *const names[] = {"bare-cas",   "global-mutex",  "retry",
                                        "seat-mutex", "seat-spinlock", "striped-mutex"};
    uint64_t random = test_seed("table rivals");
    const variant *ours = find(FAMILY_TABLE, HOLDFAST_VARIANT);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        clock_select(TICK_CLOCK);
        const variant *rival = find(FAMILY_TABLE, names[i]);
        const hf_table_options options = {.seats = 4, .clock = clock_for_engine()};
        void *our_table = ours->create(&options), *their_table = rival->create(&options);
        for (uint32_t step = 0; step < STEPS; step++) {
            clock_set_tick(step / 8);
            const uint64_t call = random_next(&random);
            cr_assert_eq(call_table(rival->calls, their_table, call),
                         call_table(ours->calls, our_table, call), "%s, step %u", names[i], step);
        }
        ours->destroy(our_table);
        rival->destroy(their_table);
    }
}

typedef struct side {
    const variant *variant;
    hf_sale *sale;
    hf_hold_id ids[IDS];
    bool sold[IDS];
} side;

/* Where several things stand in the way, either side may name any of them. */
static hf_status plain_refusal(hf_status status)
{
    return status == HF_SOLD_OUT || status == HF_OVER_LIMIT ? HF_TAKEN : status;
}

static uint64_t hold_at_random(side *s, uint32_t slot, bool full, uint64_t *random)
{
    hf_line lines[3];
    hf_request request = {.buyer = 1 + random_below(random, 3),
                          .key = full ? random_below(random, 4) : 0,
                          .ttl_ms = 1 + random_below(random, 20),
                          .lines = lines,
                          .line_count = 1 + random_below(random, 3)};
    const uint32_t first = random_below(random, SEATS), tariff = full ? first % 2 : 0;
    for (uint32_t i = 0; i < request.line_count; i++)
        lines[i] = (hf_line){.kind = HF_LINE_SEAT, .id = first + i, .units = 1, .tariff = tariff};
    if (full && first % 3 == 0)
        lines[0] = (hf_line){.kind = HF_LINE_POOL, .id = 1, .units = 2, .tariff = tariff};

    hf_hold hold = {0};
    const hf_status status =
        ((const sale_calls *)s->variant->calls)->hold(s->sale, &request, &hold, NULL);
    if (status == HF_OK && !hold.repeat)
        s->ids[slot] = hold.id;
    return plain_refusal(status) | (uint64_t)hold.repeat << 8;
}

static uint64_t call_sale(side *s, bool full, uint64_t random)
{
    const sale_calls *calls = s->variant->calls;
    const uint32_t slot = random_below(&random, IDS), verb = random_below(&random, 6);
    const hf_hold_id id = s->ids[slot];
    hf_status status;
    if (!s->sold[slot] && (!id || verb < 3))
        return hold_at_random(s, slot, full, &random);
    if (verb == 3 && !s->sold[slot]) {
        status = calls->confirm(s->sale, id, HF_ANY_REVISION, NULL);
        s->sold[slot] = status == HF_OK;
    } else if (verb == 4) {
        status = calls->release(s->sale, id, HF_ANY_REVISION);
    } else {
        status = calls->cancel(s->sale, id, HF_ANY_REVISION);
        s->sold[slot] = false;
    }
    return status;
}

typedef struct stock {
    uint8_t states[SEATS];
    hf_count pool, quota;
} stock;

static stock stock_of(const side *s, bool with_counts)
{
    const sale_calls *calls = s->variant->calls;
    stock found = {0};
    calls->seat_states(s->sale, 0, SEATS, found.states);
    if (with_counts) {
        calls->count(s->sale, HF_SCOPE_AREA, 1, &found.pool);
        calls->count(s->sale, HF_SCOPE_QUOTA, 0, &found.quota);
    }
    return found;
}

static void compare_sales(const char *name, bool full)
{
    uint64_t random = test_seed(name);
    clock_select(TICK_CLOCK);
    const hf_sale_options options = {
        .venue = venue_generated(VENUE_SECTION_SEATS)->venue,
        .capacity = full ? 12 : 0,
        .quota_limits = (const uint32_t[]){6},
        .quota_count = 1,
        .tariffs = (const hf_tariff[]){{NULL, 0}, {(const uint32_t[]){0}, 1}},
        .tariff_count = 2,
        .buyer_limit = full ? 6 : 0,
        .clock = clock_for_engine(),
    };
    side ours = {find(FAMILY_SALE, HOLDFAST_VARIANT)}, theirs = {find(FAMILY_SALE, name)};
    ours.sale = ours.variant->create(&options);
    theirs.sale = theirs.variant->create(&options);
    for (uint32_t step = 0; step < STEPS; step++) {
        clock_set_tick(step / 4);
        const uint64_t call = random_next(&random);
        cr_assert_eq(call_sale(&theirs, full, call), call_sale(&ours, full, call), "step %u", step);
        /* A count retires every lapsed hold, so most steps go without. */
        const bool with_counts = full && step % 64 == 0;
        const stock expected = stock_of(&ours, with_counts), found = stock_of(&theirs, with_counts);
        cr_assert(memcmp(&expected, &found, sizeof found) == 0, "step %u", step);
    }
    ours.variant->destroy(ours.sale);
    theirs.variant->destroy(theirs.sale);
    venues_destroy();
}

Test(rivals, the_sequential_engine_answers_as_holdfast_does)
{
    compare_sales("engine-mutex", true);
}

Test(rivals, the_least_mutex_answers_as_holdfast_does_for_seats)
{
    compare_sales("least-mutex", false);
}
