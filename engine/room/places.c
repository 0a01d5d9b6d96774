/* Places: found by visitor through chained buckets, and reused through a free list.
 *
 * A lease is sealed:1 | epoch:25 | deadline:38, changed by CAS outside any transaction. It counts
 * only while its epoch is its place's, so a transaction voids it by starting an epoch. A poll moves
 * the deadline on; whoever finds it past seals the lease before freeing the place, so of a poll and
 * an expiry that race, one wins. A lease is only ever replaced after the attempt that read it has
 * proved valid, and its value never recurs, so a late CAS either fails or writes a void epoch. */
#include "room/state.h"

#define SEALED (UINT64_C(1) << 63)

enum {
    STAYS_REMEMBERED = 32
};

static uint64_t lease_word(uint64_t status, uint64_t deadline_ms)
{
    return (status >> STAGE_BITS << TIME_BITS | deadline_ms) & ~SEALED;
}

lease hfi_lease_read(const place *p)
{
    lease seen;
    seen.status = cell_value(&p->status);
    /* Acquires from a renewal, so whoever sees a later epoch also sees that the root has moved. */
    seen.word = LOAD(&p->lease, ACQUIRE);
    const bool counts = (seen.word & ~SEALED & ~TIME_MAX_MS) == lease_word(seen.status, 0);
    seen.deadline_ms = counts ? seen.word & TIME_MAX_MS : cell_value(&p->first_deadline_ms);
    seen.sealed = counts && seen.word & SEALED;
    return seen;
}

static bool replace_lease(call *c, place *p, uint64_t before, uint64_t after)
{
    if (txn_is_valid(&c->tx) &&
        (before == after || CAS(&p->lease, &before, after, ACQ_REL, RELAXED)))
        return true;
    txn_abandon(&c->tx);
    return false;
}

bool hfi_lease_renew(call *c, place *p, lease seen, uint64_t deadline_ms)
{
    if (deadline_ms <= seen.deadline_ms)
        return txn_is_valid(&c->tx);
    return replace_lease(c, p, seen.word, lease_word(seen.status, deadline_ms));
}

bool hfi_place_retire_if_lapsed(call *c, uint32_t index, lease seen)
{
    if (!seen.sealed && c->now_ms < seen.deadline_ms)
        return false;
    hf_room *room = c->room;
    const uint64_t sealed = lease_word(seen.status, seen.deadline_ms) | SEALED;
    if (replace_lease(c, &room->places[index], seen.word, sealed)) {
        hfi_place_vacate(c, index, seen.deadline_ms);
        const bool waited = status_stage(seen.status) == STAGE_WAITING;
        txn_add(&c->tx, waited ? &room->lapsed_waiting : &room->lapsed_admitted, 1);
    }
    return true;
}

cell *hfi_place_bucket(const hf_room *room, uint64_t visitor)
{
    const uint64_t hash = hfi_hash_pair(&room->index_secret, visitor, 0);
    return &room->buckets[(hash >> 32) * room->max_visitors >> 32];
}

uint64_t hfi_place_visitor(const place *p)
{
    const uint64_t low = cell_value(&p->visitor_low);
    return cell_value(&p->visitor_high) << CELL_BITS | low;
}

uint32_t hfi_place_find(call *c, const cell *bucket, uint64_t visitor)
{
    uint32_t index = (uint32_t)cell_value(bucket);
    while (index && hfi_place_visitor(&c->room->places[index]) != visitor)
        index = txn_is_valid(&c->tx) ? (uint32_t)cell_value(&c->room->places[index].next) : 0;
    return index;
}

static void set_stage(call *c, place *p, stage s)
{
    const uint64_t epoch = (txn_get(&c->tx, &p->status) >> STAGE_BITS) + 1;
    hfi_txn_set(&c->tx, &p->status, epoch << STAGE_BITS | s);
}

static void start_stage(call *c, uint32_t index, stage s, uint32_t ttl_ms)
{
    place *p = &c->room->places[index];
    set_stage(c, p, s);
    hfi_txn_set(&c->tx, &p->first_deadline_ms, c->now_ms + ttl_ms);
    hfi_deadlines_add(c, s, index, c->now_ms + ttl_ms);
}

uint32_t hfi_place_take(call *c, cell *bucket, uint64_t visitor)
{
    hf_room *room = c->room;
    txn *tx = &c->tx;
    uint32_t index = txn_get32(tx, &room->first_free);
    if (index) {
        hfi_txn_set(tx, &room->first_free, txn_get(tx, &room->places[index].next));
    } else {
        index = txn_get32(tx, &room->places_used) + 1;
        hfi_txn_set(tx, &room->places_used, index);
    }
    place *p = &room->places[index];
    /* A lease that was left alone for 2^25 epochs would count again. */
    const lease old = hfi_lease_read(p);
    (void)replace_lease(c, p, old.word, lease_word(old.status, 0));

    hfi_txn_set(tx, &p->visitor_low, visitor);
    hfi_txn_set(tx, &p->visitor_high, visitor >> CELL_BITS);
    hfi_txn_set(tx, &p->next, txn_get(tx, bucket));
    hfi_txn_set(tx, bucket, index);
    start_stage(c, index, STAGE_WAITING, room->waiting_ttl_ms);
    txn_add(tx, &room->joined, 1);
    return index;
}

void hfi_place_admit(call *c, uint32_t index)
{
    hf_room *room = c->room;
    hfi_queue_remove(c, index);
    start_stage(c, index, STAGE_ADMITTED, room->arrival_ttl_ms);
    hfi_txn_set(&c->tx, &room->places[index].admitted_ms, c->now_ms);
    txn_add(&c->tx, &room->active, 1);
    txn_add(&c->tx, &room->admitted, 1);
}

/* The mean stay tells how fast a capped room empties. It follows the latest stays. */
static void end_admission(call *c, const place *p, uint64_t at_ms)
{
    hf_room *room = c->room;
    txn *tx = &c->tx;
    hfi_pace_settle(c);
    txn_add(tx, &room->active, -1);
    const uint64_t admitted_ms = txn_get(tx, &p->admitted_ms);
    const uint64_t stay_ms = max64(at_ms, admitted_ms) - admitted_ms;
    const uint64_t admitted = txn_get(tx, &room->admitted);
    const uint64_t stays = max64(1, min64(admitted - txn_get(tx, &room->active), STAYS_REMEMBERED));
    const uint64_t mean_ms = txn_get(tx, &room->mean_stay_ms);
    hfi_txn_set(tx, &room->mean_stay_ms, (mean_ms * (stays - 1) + stay_ms) / stays);
}

void hfi_place_vacate(call *c, uint32_t index, uint64_t at_ms)
{
    hf_room *room = c->room;
    txn *tx = &c->tx;
    place *p = &room->places[index];
    cell *link = hfi_place_bucket(room, hfi_place_visitor(p));
    for (uint32_t at; (at = txn_get32(tx, link)) != index; link = &room->places[at].next)
        if (!txn_is_valid(tx))
            return;
    hfi_txn_set(tx, link, txn_get(tx, &p->next));

    if (status_stage(txn_get(tx, &p->status)) == STAGE_WAITING)
        hfi_queue_remove(c, index);
    else
        end_admission(c, p, at_ms);
    set_stage(c, p, STAGE_FREE);
    hfi_txn_set(tx, &p->next, txn_get(tx, &room->first_free));
    hfi_txn_set(tx, &room->first_free, index);
}
