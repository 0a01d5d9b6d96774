/* What a visitor can do. Each call repeats its attempt until one commits. */
#include "room/state.h"

/* Each join and poll also retires at most one silent waiter, which keeps positions honest. */
static pace begin_after_tidying(call *c)
{
    const pace p = hfi_room_begin(c);
    if (LIKELY(!deadlines_are_due(c, STAGE_WAITING)))
        return p;
    hfi_deadlines_step(c, STAGE_WAITING);
    (void)hfi_txn_commit(&c->tx);
    return hfi_room_begin(c);
}

static hf_visit describe_waiter(call *c, const pace *p, uint32_t ahead, uint64_t deadline_ms)
{
    const hf_room *room = c->room;
    const uint64_t shut_ms = p->open ? 0 : room->opens_ms - c->now_ms;
    hf_visit visit = {
        .state = p->open ? HF_VISIT_WAITING : HF_VISIT_EARLY,
        /* The turn may come at any moment, and then the visitor has only so long to appear. */
        .ms_left = (uint32_t)min64(deadline_ms - c->now_ms, shut_ms + room->arrival_ttl_ms),
        .wait_ms = (uint32_t)min64(shut_ms, HF_ROOM_WAIT_UNKNOWN - 1),
    };
    if (p->open) {
        visit.position = ahead + 1;
        visit.wait_ms = hfi_pace_wait_ms(c, p, visit.position);
    }
    return visit;
}

/* Renews a place and describes it. False if it had lapsed or the attempt failed: begin again. */
static bool renew(call *c, const pace *p, uint32_t index, hf_visit *out)
{
    hf_room *room = c->room;
    place *at = &room->places[index];
    const lease seen = hfi_lease_read(at);
    if (UNLIKELY(hfi_place_retire_if_lapsed(c, index, seen))) {
        (void)hfi_txn_commit(&c->tx);
        return false;
    }
    const bool admitted = status_stage(seen.status) == STAGE_ADMITTED;
    const uint32_t ttl_ms = admitted ? room->active_ttl_ms : room->waiting_ttl_ms;
    const uint64_t deadline_ms = c->now_ms + ttl_ms;
    hf_visit visit = {.state = HF_VISIT_ADMITTED, .ms_left = ttl_ms};
    if (!admitted) {
        const uint32_t ahead = hfi_queue_ahead_of(room, (uint32_t)cell_value(&at->slot));
        visit = describe_waiter(c, p, ahead, deadline_ms);
    }
    if (!hfi_lease_renew(c, at, seen, deadline_ms))
        return false;
    *out = visit;
    return true;
}

static hf_status look_up(call *c, const cell *bucket, uint64_t visitor, pace p, hf_visit *out)
{
    for (;; p = hfi_room_begin(c)) {
        const uint32_t index = hfi_place_find(c, bucket, visitor);
        if (index && renew(c, &p, index, out))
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
    call c;
    if (!call_start(&c, room))
        return HF_CLOCK_RANGE;
    return look_up(&c, bucket, visitor, begin_after_tidying(&c), out);
}

/* Before the opening each newcomer trades places with anyone so far, or with nobody, all equally
 * likely. That is Fisher and Yates's shuffle, so every order is equally likely at every moment. */
static uint32_t choose_rank(call *c, const pace *p, uint32_t length)
{
    if (p->open)
        return length;
    const uint64_t draw = hfi_hash_pair(&c->room->shuffle_secret, cell_value(&c->room->joined), 0);
    return (uint32_t)(draw % ((uint64_t)length + 1));
}

static bool enqueue(call *c, const pace *p, cell *bucket, uint64_t visitor, hf_visit *out)
{
    const uint32_t length = queue_length(c);
    const uint32_t rank = choose_rank(c, p, length);
    if (p->open && !length)
        hfi_pace_settle(c);
    const hf_visit visit = describe_waiter(c, p, rank, c->now_ms + c->room->waiting_ttl_ms);
    hfi_queue_insert(c, hfi_place_take(c, bucket, visitor), rank);
    if (!hfi_txn_commit(&c->tx))
        return false;
    *out = visit;
    /* If another call has already ended the visit, the answer above stands. */
    if (visit.state == HF_VISIT_WAITING && !length && p->turns)
        (void)look_up(c, bucket, visitor, hfi_room_begin(c), out);
    return true;
}

hf_status hf_room_join(hf_room *room, uint64_t visitor, hf_visit *out)
{
    if (!room || !visitor || !out)
        return HF_INVALID;
    cell *bucket = hfi_place_bucket(room, visitor);
    __builtin_prefetch(bucket);
    call c;
    if (!call_start(&c, room))
        return HF_CLOCK_RANGE;
    uint32_t moves = 0;
    for (pace p = begin_after_tidying(&c);; p = hfi_room_begin(&c)) {
        const uint32_t index = hfi_place_find(&c, bucket, visitor);
        if (index) {
            if (renew(&c, &p, index, out)) {
                out->repeat = true;
                return HF_OK;
            }
        } else if (queue_length(&c) + p.active >= room->max_visitors) {
            if (deadlines_are_due(&c, STAGE_WAITING)) {
                hfi_deadlines_step(&c, STAGE_WAITING);
                (void)hfi_txn_commit(&c.tx);
            } else if (txn_is_valid(&c.tx)) {
                (void)ADD(&room->refused_full, 1, RELAXED);
                return HF_FULL;
            }
        } else if (hfi_queue_pack(&c, moves)) {
            moves += hfi_txn_commit(&c.tx);
        } else if (enqueue(&c, &p, bucket, visitor, out)) {
            return HF_OK;
        }
    }
}

hf_status hf_room_leave(hf_room *room, uint64_t visitor)
{
    if (!room || !visitor)
        return HF_INVALID;
    const cell *bucket = hfi_place_bucket(room, visitor);
    call c;
    (void)call_start(&c, room);
    for (;;) {
        (void)hfi_room_begin(&c);
        const uint32_t index = hfi_place_find(&c, bucket, visitor);
        const bool live =
            index && !hfi_place_retire_if_lapsed(&c, index, hfi_lease_read(&room->places[index]));
        if (live) {
            hfi_place_vacate(&c, index, c.now_ms);
            txn_add(&c.tx, &room->left, 1);
        }
        if (hfi_txn_commit(&c.tx))
            return live ? HF_OK : HF_GONE;
    }
}
