#include "room/places.h"

#include "room/deadlines.h"
#include "room/leases.h"
#include "room/rate.h"
#include "room/waiters.h"

/* The mean stay is a moving average over about this many stays. */
enum {
    STAYS_REMEMBERED = 32
};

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

uint32_t hfi_place_find(room_call *c, const cell *bucket, uint64_t visitor)
{
    uint32_t index = (uint32_t)cell_value(bucket);
    while (index && hfi_place_visitor(&c->room->places[index]) != visitor)
        index = txn_is_valid(&c->tx) ? (uint32_t)cell_value(&c->room->places[index].next) : 0;
    return index;
}

static void set_stage(room_call *c, place *p, stage s)
{
    const uint64_t generation = status_generation(txn_get(&c->tx, &p->status)) + 1;
    hfi_txn_set(&c->tx, &p->status, generation << STAGE_BITS | s);
}

static void start_stage(room_call *c, uint32_t index, stage s, uint32_t ttl_ms)
{
    place *p = &c->room->places[index];
    set_stage(c, p, s);
    hfi_txn_set(&c->tx, &p->first_deadline_ms, c->now_ms + ttl_ms);
    hfi_room_deadlines_add(c, s, index, c->now_ms + ttl_ms);
}

uint32_t hfi_place_take(room_call *c, cell *bucket, uint64_t visitor)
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
    (void)hfi_lease_reset(c, p);
    hfi_txn_set(tx, &p->visitor_low, visitor);
    hfi_txn_set(tx, &p->visitor_high, visitor >> CELL_BITS);
    hfi_txn_set(tx, &p->next, txn_get(tx, bucket));
    hfi_txn_set(tx, bucket, index);
    start_stage(c, index, STAGE_WAITING, room->waiting_ttl_ms);
    txn_add(tx, &room->joined, 1);
    return index;
}

void hfi_place_admit(room_call *c, uint32_t index)
{
    hf_room *room = c->room;
    hfi_waiters_remove(c, index);
    start_stage(c, index, STAGE_ADMITTED, room->arrival_ttl_ms);
    hfi_txn_set(&c->tx, &room->places[index].admitted_ms, c->now_ms);
    txn_add(&c->tx, &room->active, 1);
    txn_add(&c->tx, &room->admitted, 1);
}

/* Also updates the mean stay, from which the wait in a room at its cap is estimated. */
static void end_admission(room_call *c, const place *p, uint64_t at_ms)
{
    hf_room *room = c->room;
    txn *tx = &c->tx;
    hfi_rate_checkpoint(c);
    txn_add(tx, &room->active, -1);
    const uint64_t admitted_ms = txn_get(tx, &p->admitted_ms);
    const uint64_t stay_ms = max64(at_ms, admitted_ms) - admitted_ms;
    const uint64_t admitted = txn_get(tx, &room->admitted);
    const uint64_t stays = max64(1, min64(admitted - txn_get(tx, &room->active), STAYS_REMEMBERED));
    const uint64_t mean_ms = txn_get(tx, &room->mean_stay_ms);
    hfi_txn_set(tx, &room->mean_stay_ms, (mean_ms * (stays - 1) + stay_ms) / stays);
}

void hfi_place_free(room_call *c, uint32_t index, uint64_t at_ms)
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
        hfi_waiters_remove(c, index);
    else
        end_admission(c, p, at_ms);
    set_stage(c, p, STAGE_FREE);
    hfi_txn_set(tx, &p->next, txn_get(tx, &room->first_free));
    hfi_txn_set(tx, &room->first_free, index);
}
