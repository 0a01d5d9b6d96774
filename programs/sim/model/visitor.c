#include "model/visitor.h"

#include "support/fail.h"

#include <stdlib.h>

enum {
    SHORTEST_POLL_GAP_MS = 1000,
    BOT_RETRY_MS = 5000,
};

typedef enum phase {
    ARRIVING,
    QUEUING,
    ADMITTED,
    CHECKING_OUT,
} phase;

struct visitor {
    uint64_t id;
    const buyer *buyer; /* NULL for a bot */
    phase phase;
    uint32_t leaves_ms;
    hf_hold_id hold;
    uint32_t deadline_ms;
    uint32_t units; /* in the hold */
    uint32_t line_count;
    hf_line lines[]; /* a buyer's seats, kept for a late payment */
};

static uint32_t least(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

hf_count world_count(const world *w)
{
    hf_count count;
    require_ok(hf_sale_count(w->sale, HF_SCOPE_SALE, 0, &count), "count the sale");
    return count;
}

/* The visitor's held seats times the minutes from `from_ms` until the hold lapses or the sale
 * closes. */
static double seat_minutes_left(const visitor *v, const world *w, uint32_t from_ms)
{
    const uint32_t until_ms = least(v->deadline_ms, w->scenario->duration_ms);
    return until_ms > from_ms ? (double)v->units * (until_ms - from_ms) / MINUTE_MS : 0;
}

static hf_status hold(visitor *v, world *w, uint32_t units)
{
    const hf_request request = {.buyer = v->id,
                                .ttl_ms = w->policy.ttl_ms,
                                .granted = v->buyer ? v->lines : NULL,
                                .room = v->buyer ? units : 0};
    hf_hold granted;
    const hf_status status = inventory_take(w->inventory, w->sale, request, units, &granted);
    if (status == HF_OK) {
        v->hold = granted.id;
        v->deadline_ms = w->now_ms + granted.ms_left;
        v->units = units;
        v->line_count = granted.line_count;
    }
    return status;
}

static bool renew(visitor *v, world *w)
{
    uint32_t ms_left = 0;
    const hf_status status = hf_sale_renew(w->sale, v->hold, w->policy.ttl_ms, &ms_left);
    if (status == HF_GONE)
        return false;
    require_ok(status, "renew a hold");
    v->deadline_ms = w->now_ms + ms_left;
    return true;
}

/* ---- buyers ---- */

static bool pay(visitor *v, world *w)
{
    hf_request request = {.buyer = v->id};
    hf_hold sold;
    if (!v->hold)
        return inventory_take(w->inventory, w->sale, request, v->buyer->party, &sold) == HF_OK;

    hf_status status = hf_sale_confirm(w->sale, v->hold, HF_ANY_REVISION, NULL);
    if (status == HF_GONE) {
        request.lines = v->lines;
        request.line_count = v->line_count;
        status = hf_sale_buy(w->sale, &request, &sold, NULL);
        if (status == HF_TAKEN || status == HF_SOLD_OUT)
            return false;
        w->figures[BOUGHT_LATE]++;
    }
    require_ok(status, "take a payment");
    return true;
}

static figure end_checkout(visitor *v, world *w)
{
    if (v->buyer->walks_away) {
        w->figures[WASTED_SEAT_MINUTES] += seat_minutes_left(v, w, w->now_ms);
        return WALKED_AWAY;
    }
    if (!pay(v, w))
        return FAILED_AT_PAYMENT;
    w->figures[SOLD] += v->buyer->party;
    if (w->figures[SOLD] == w->inventory->seats)
        w->figures[SOLD_OUT_MINUTE] = (double)w->now_ms / MINUTE_MS;
    return BOUGHT;
}

static uint32_t step_buyer(visitor *v, world *w)
{
    if (v->phase == ADMITTED) {
        const uint32_t party = v->buyer->party;
        if (world_count(w).free < party || (w->policy.ttl_ms && hold(v, w, party) != HF_OK)) {
            w->figures[TURNED_AWAY]++;
            return VISITOR_DONE;
        }
        v->phase = CHECKING_OUT;
        v->leaves_ms = w->now_ms + v->buyer->stays_ms;
    } else if (w->now_ms == v->leaves_ms) {
        w->figures[end_checkout(v, w)]++;
        return VISITOR_DONE;
    } else if (!renew(v, w)) {
        return v->leaves_ms;
    }
    const uint32_t heartbeat_ms = w->policy.heartbeat_ms;
    return heartbeat_ms ? least(v->leaves_ms, w->now_ms + heartbeat_ms) : v->leaves_ms;
}

/* ---- bots ---- */

/* A bot does not know the buyer limit: it asks for less until the engine agrees. */
static bool hoard(visitor *v, world *w)
{
    bool limited = false;
    uint32_t units = least(w->scenario->bot_seats, world_count(w).free);
    for (; units > 0; units--) {
        const hf_status status = hold(v, w, units);
        if (status == HF_OK)
            break;
        limited |= status == HF_OVER_LIMIT;
    }
    w->figures[BOT_LIMIT_REFUSALS] += limited;
    return units > 0;
}

static uint32_t step_bot(visitor *v, world *w)
{
    if (!w->policy.ttl_ms)
        return VISITOR_DONE;
    const bool live = w->now_ms < v->deadline_ms;
    const uint32_t counted_until_ms = live ? v->deadline_ms : w->now_ms;
    if (!(live ? renew(v, w) : hoard(v, w)))
        return w->now_ms + BOT_RETRY_MS;
    w->figures[HOARDED_SEAT_MINUTES] += seat_minutes_left(v, w, counted_until_ms);
    const uint32_t heartbeat_ms = w->policy.heartbeat_ms;
    return heartbeat_ms ? least(v->deadline_ms, w->now_ms + heartbeat_ms) : v->deadline_ms;
}

/* ---- everyone ---- */

/* Returns how long to wait before asking again, or 0 once admitted. */
static uint32_t poll_room(visitor *v, world *w)
{
    hf_visit visit;
    require_ok((v->phase == ARRIVING ? hf_room_join : hf_room_poll)(w->room, v->id, &visit),
               "keep a place in the waiting room");
    v->phase = QUEUING;
    if (visit.state == HF_VISIT_ADMITTED)
        return 0;
    const uint32_t gap_ms = least(visit.wait_ms, LONGEST_POLL_GAP_MS);
    return gap_ms > SHORTEST_POLL_GAP_MS ? gap_ms : SHORTEST_POLL_GAP_MS;
}

uint32_t visitor_step(visitor *v, world *w)
{
    if (v->phase < ADMITTED) {
        const uint32_t gap_ms = w->room ? poll_room(v, w) : 0;
        if (gap_ms)
            return w->now_ms + gap_ms;
        v->phase = ADMITTED;
    }
    const uint32_t next_ms = v->buyer ? step_buyer(v, w) : step_bot(v, w);
    if (next_ms == VISITOR_DONE && w->room)
        require_ok(hf_room_leave(w->room, v->id), "leave the waiting room");
    return next_ms;
}

void visitor_interrupt(const visitor *v, world *w)
{
    if (v->buyer)
        w->figures[v->phase == CHECKING_OUT ? IN_CHECKOUT_AT_CLOSE : NEVER_ADMITTED]++;
}

visitor *visitor_create(uint64_t id, const buyer *b)
{
    visitor *v = require_memory(malloc(sizeof *v + (b ? b->party : 0) * sizeof *v->lines));
    *v = (visitor){.id = id, .buyer = b};
    return v;
}

void visitor_destroy(visitor *v)
{
    free(v);
}
