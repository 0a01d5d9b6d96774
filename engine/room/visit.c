/* What a visitor can do. Each call repeats its attempt until one commits. */
#include "room/admission.h"
#include "room/deadlines.h"
#include "room/expiry.h"
#include "room/places.h"
#include "room/waiters.h"

/* As hfi_room_begin, but also expires at most one waiter. Each join and poll does this, so that
 * waiters who have lapsed soon stop counting towards the positions of those behind them. */
static rate_state begin_visit(room_call *c)
{
    const rate_state now = hfi_room_begin(c);
    if (LIKELY(!deadlines_may_be_due(c, STAGE_WAITING)))
        return now;
    hfi_room_expire_step(c, STAGE_WAITING);
    (void)hfi_txn_commit(&c->tx);
    return hfi_room_begin(c);
}

static hf_visit describe_waiter(room_call *c, const rate_state *now, uint32_t ahead,
                                uint64_t deadline_ms)
{
    const hf_room *room = c->room;
    const uint64_t opens_in_ms = now->open ? 0 : room->opens_ms - c->now_ms;
    hf_visit visit = {
        .state = now->open ? HF_VISIT_WAITING : HF_VISIT_EARLY,
        /* Once the room is open the turn may come at any moment, and the visitor must then poll
         * within arrival_ttl_ms. */
        .ms_left = (uint32_t)min64(deadline_ms - c->now_ms, opens_in_ms + room->arrival_ttl_ms),
        .wait_ms = (uint32_t)min64(opens_in_ms, HF_ROOM_WAIT_UNKNOWN - 1),
    };
    if (now->open) {
        visit.position = ahead + 1;
        visit.wait_ms = hfi_rate_wait_ms(c, now, visit.position);
    }
    return visit;
}

/* Renews a place and describes it. False if it had lapsed or the attempt failed; the caller must
 * then begin another attempt. */
static bool renew(room_call *c, const rate_state *now, uint32_t index, hf_visit *out)
{
    hf_room *room = c->room;
    place *at = &room->places[index];
    const lease seen = hfi_lease_read(at);
    if (UNLIKELY(hfi_room_expire_if_lapsed(c, index, seen))) {
        (void)hfi_txn_commit(&c->tx);
        return false;
    }
    const bool admitted = status_stage(seen.status) == STAGE_ADMITTED;
    const uint32_t ttl_ms = admitted ? room->active_ttl_ms : room->waiting_ttl_ms;
    const uint64_t deadline_ms = c->now_ms + ttl_ms;
    hf_visit visit = {.state = HF_VISIT_ADMITTED, .ms_left = ttl_ms};
    if (!admitted) {
        const uint32_t ahead = hfi_waiters_ahead_of(room, (uint32_t)cell_value(&at->slot));
        visit = describe_waiter(c, now, ahead, deadline_ms);
    }
    if (!hfi_lease_renew(c, at, seen, deadline_ms))
        return false;
    *out = visit;
    return true;
}

static hf_status look_up(room_call *c, const cell *bucket, uint64_t visitor, rate_state now,
                         hf_visit *out)
{
    for (;; now = hfi_room_begin(c)) {
        const uint32_t index = hfi_place_find(c, bucket, visitor);
        if (index && renew(c, &now, index, out))
            return HF_OK;
        if (!index && txn_is_valid(&c->tx))
            return HF_GONE;
    }
}

hf_status hf_room_poll(hf_room *room, uint64_t visitor, hf_visit *out)
{
    if (!room || !visitor || !out)
        return HF_INVALID;
    const cell *bucket = hfi_place_bucket(room, visitor);
    __builtin_prefetch(bucket);
    room_call c;
    if (!room_call_start(&c, room))
        return HF_CLOCK_RANGE;
    return look_up(&c, bucket, visitor, begin_visit(&c), out);
}

/* How many waiters will be ahead of a newcomer. Before the opening it takes a position at random,
 * which may be the last, and whoever had that position goes to the back. That is the Fisher-Yates
 * shuffle, so every order is equally likely at every moment. */
static uint32_t choose_ahead(room_call *c, const rate_state *now, uint32_t length)
{
    if (now->open)
        return length;
    const uint64_t draw = hfi_hash_pair(&c->room->shuffle_secret, cell_value(&c->room->joined), 0);
    return (uint32_t)(draw % ((uint64_t)length + 1));
}

static bool enqueue(room_call *c, const rate_state *now, cell *bucket, uint64_t visitor,
                    hf_visit *out)
{
    const uint32_t length = waiters_count(c);
    const uint32_t ahead = choose_ahead(c, now, length);
    if (now->open && !length)
        hfi_rate_checkpoint(c);
    const hf_visit visit = describe_waiter(c, now, ahead, c->now_ms + c->room->waiting_ttl_ms);
    hfi_waiters_insert(c, hfi_place_take(c, bucket, visitor), ahead);
    if (!hfi_txn_commit(&c->tx))
        return false;
    *out = visit;
    /* A newcomer who is first in the queue, with a turn to spare, is admitted in this same call. If
     * another call has ended the visit meanwhile, the answer above stands. */
    if (visit.state == HF_VISIT_WAITING && !length && now->turns)
        (void)look_up(c, bucket, visitor, hfi_room_begin(c), out);
    return true;
}

hf_status hf_room_join(hf_room *room, uint64_t visitor, hf_visit *out)
{
    if (!room || !visitor || !out)
        return HF_INVALID;
    cell *bucket = hfi_place_bucket(room, visitor);
    __builtin_prefetch(bucket);
    room_call c;
    if (!room_call_start(&c, room))
        return HF_CLOCK_RANGE;
    uint32_t moves = 0;
    for (rate_state now = begin_visit(&c);; now = hfi_room_begin(&c)) {
        const uint32_t index = hfi_place_find(&c, bucket, visitor);
        if (index) {
            if (renew(&c, &now, index, out)) {
                out->repeat = true;
                return HF_OK;
            }
        } else if (waiters_count(&c) + now.active >= room->max_visitors) {
            if (deadlines_may_be_due(&c, STAGE_WAITING)) {
                hfi_room_expire_step(&c, STAGE_WAITING);
                (void)hfi_txn_commit(&c.tx);
            } else if (txn_is_valid(&c.tx)) {
                (void)ADD(&room->refused_full, 1, RELAXED);
                return HF_FULL;
            }
        } else if (hfi_waiters_compact(&c, moves)) {
            moves += hfi_txn_commit(&c.tx);
        } else if (enqueue(&c, &now, bucket, visitor, out)) {
            return HF_OK;
        }
    }
}

hf_status hf_room_leave(hf_room *room, uint64_t visitor)
{
    if (!room || !visitor)
        return HF_INVALID;
    const cell *bucket = hfi_place_bucket(room, visitor);
    room_call c;
    (void)room_call_start(&c, room);
    for (;;) {
        (void)hfi_room_begin(&c);
        const uint32_t index = hfi_place_find(&c, bucket, visitor);
        const bool live =
            index && !hfi_room_expire_if_lapsed(&c, index, hfi_lease_read(&room->places[index]));
        if (live) {
            hfi_place_free(&c, index, c.now_ms);
            txn_add(&c.tx, &room->left, 1);
        }
        if (hfi_txn_commit(&c.tx))
            return live ? HF_OK : HF_GONE;
    }
}
