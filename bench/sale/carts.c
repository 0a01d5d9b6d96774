/* Holding and releasing carts, in a venue of 80,000 seats. */
#include "sale/carts.h"

#include "common/random.h"
#include "driver/picks.h"
#include "sale/client.h"

#include <inttypes.h>

enum {
    BUYER_LIMIT = 8,
    PRESALE_LIMIT = 4,
    PRESALE_CHANNEL = 1,
    BUYERS_A_THREAD = 1 << 16,
    WARM_UP_STEPS = 10000,
    KEPT_CARTS = 32,
};

ALWAYS_INLINE void hold_and_release(worker *w, uint32_t count, uint32_t size)
{
    const sale_client c = sale_client_of(w);
    const cart_shape shape = *(const cart_shape *)w->trial->workload->shape;
    const bool has_buyers = shape.buyer_limit || shape.keys;
    hf_line lines[MAX_CART];
    for (uint32_t i = 0; i < size; i++)
        lines[i] = seat_line(0);
    hf_request request = request_for(w, lines, size);
    hf_hold hold;
    for (; count; count--) {
        const uint32_t first = next_pick(w) * size;
        for (uint32_t i = 0; i < size; i++)
            lines[i].id = first + i;
        if (has_buyers) {
            request.buyer =
                (uint64_t)holder_of(w) * BUYERS_A_THREAD + ++w->position % BUYERS_A_THREAD;
            request.key = shape.keys ? w->position : 0;
        }
        if (client_hold(c, &request, &hold))
            client_release(c, hold.id);
    }
}

static hf_line pool_cart(const cart_shape *shape)
{
    return pool_line(venue_generated(STADIUM_SEATS)->pool, shape->units);
}

static void hold_and_release_units(worker *w, uint32_t count)
{
    const sale_client c = sale_client_of(w);
    const hf_line line = pool_cart(w->trial->workload->shape);
    const hf_request request = request_for(w, &line, 1);
    hf_hold hold;
    for (; count; count--)
        if (client_hold(c, &request, &hold))
            client_release(c, hold.id);
}

/* The usual sizes get loops of their own, which keeps the driver's share of a step small. */
bool cart_steps(worker *w, uint32_t count)
{
    const cart_shape *shape = w->trial->workload->shape;
    if (shape->pooled)
        hold_and_release_units(w, count);
    else if (shape->units == 1)
        hold_and_release(w, count, 1);
    else if (shape->units == 2)
        hold_and_release(w, count, 2);
    else
        hold_and_release(w, count, shape->units);
    return true;
}

static void try_to_keep(worker *w, uint32_t first, hf_seat_state state)
{
    const cart_shape *shape = w->trial->workload->shape;
    hf_line lines[MAX_CART];
    for (uint32_t i = 0; i < shape->units; i++)
        lines[i] = seat_line(first + i);
    if (shape->pooled)
        lines[0] = pool_cart(shape);
    hf_request request = request_for(w, lines, shape->pooled ? 1 : shape->units);
    request.buyer = 1;
    hf_hold hold;
    if (client_hold(sale_client_of(w), &request, &hold))
        sale_keep(w, hold.id, lines, request.line_count, state);
}

static void prepare(trial *t)
{
    const cart_shape *shape = t->workload->shape;
    const hf_tariff tariff = {
        .quotas = (const uint32_t[]){0},
        .quota_count = 1,
        .buyer_limit = shape->presale ? PRESALE_LIMIT : 0,
        .channels = shape->presale ? 1U << PRESALE_CHANNEL : 0,
    };
    const hf_sale_options options = {
        .quota_limits = &shape->quota,
        .capacity = shape->capacity,
        .quota_count = shape->quota != 0,
        .tariffs = &tariff,
        .tariff_count = shape->quota != 0,
        .buyer_limit = shape->buyer_limit ? BUYER_LIMIT : 0,
    };
    if (t->workload->seats_in_play)
        picks_draw_seats(t, shape->units);
    else if (shape->held_seats)
        picks_draw(t, shape->held_seats / shape->units, 0);
    if (!sale_open(t, venue_generated(STADIUM_SEATS), options))
        return;
    for (uint32_t seat = 0; shape->presale && seat < t->seats; seat++)
        bench_expect_ok(hf_sale_assign(t->store, seat, PRESALE_CHANNEL), "hf_sale_assign");
    for (uint32_t first = 0; first < shape->held_seats; first += shape->units)
        try_to_keep(t->main_worker, first, HF_SEAT_HELD);
    /* So that no variant is timed while it faults its memory in. */
    if (!t->variant->slow)
        cart_steps(t->main_worker, WARM_UP_STEPS);
}

/* The tightest limit on what one buyer can get, apart from the seats; 0: none. */
static uint32_t limit_for_one_buyer(const cart_shape *shape)
{
    if (shape->presale)
        return PRESALE_LIMIT;
    return shape->buyer_limit ? BUYER_LIMIT : shape->pooled ? VENUE_POOL_UNITS : shape->quota;
}

/* Every thread tries for the same seats as the same buyer, asks for more than the limit allows, and
 * keeps what it gets. */
static void keep_some(worker *w)
{
    const cart_shape *shape = w->trial->workload->shape;
    const uint32_t limit = limit_for_one_buyer(shape);
    const uint32_t carts = limit > KEPT_CARTS ? limit : KEPT_CARTS;
    uint64_t random = w->trial->seed;
    for (uint32_t i = 0; i < carts; i++)
        try_to_keep(w, random_below(&random, w->trial->seats - shape->units),
                    i % 2 ? HF_SEAT_SOLD : HF_SEAT_HELD);
}

static void check_count(trial *t, hf_scope scope, uint32_t id, uint64_t told)
{
    const sale_calls *calls = t->variant->calls;
    hf_count count = {0};
    bench_expect_ok(calls->count(t->main_worker->handle, scope, id, &count), "count");
    if (count.held + count.sold != told)
        bench_fail("mismatch: %u units are taken, but threads were granted %" PRIu64,
                   count.held + count.sold, told);
}

static void check(trial *t)
{
    const cart_shape *shape = t->workload->shape;
    uint64_t told = 0;
    for (const worker *w = t->workers; w <= t->main_worker; w++)
        told += w->units;
    sale_check_seats(t);
    if (shape->pooled)
        check_count(t, HF_SCOPE_AREA, venue_generated(STADIUM_SEATS)->pool, told);
    if (shape->capacity)
        check_count(t, HF_SCOPE_SALE, 0, told);
    if (shape->quota)
        check_count(t, HF_SCOPE_QUOTA, 0, told);
    if (limit_for_one_buyer(shape) && told > limit_for_one_buyer(shape))
        bench_fail("mismatch: %" PRIu64 " units were granted, which is past the limit", told);
}

const workload_hooks cart_hooks = {prepare, keep_some, check};
