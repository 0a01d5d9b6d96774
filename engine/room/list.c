/* Listing a room's visitors, and putting them back. No other call overlaps these. */
#include "room/leases.h"
#include "room/places.h"
#include "room/rate.h"
#include "room/waiters.h"

static uint64_t *list_admitted(const hf_room *room, uint32_t count, uint64_t *out)
{
    const uint64_t *const end = out + count;
    for (const place *p = room->places + 1; out < end; p++)
        if (status_stage(cell_value(&p->status)) == STAGE_ADMITTED)
            *out++ = hfi_place_visitor(p);
    return out;
}

static void list_waiters(const hf_room *room, uint32_t count, uint64_t *out)
{
    const uint64_t *const end = out + count;
    for (uint32_t leaf = 0; out < end; leaf++) {
        for (uint32_t filled = leaf_bitmap(room, leaf); filled; filled &= filled - 1) {
            const uint32_t slot = leaf * SLOTS_PER_LEAF + (uint32_t)__builtin_ctz(filled);
            *out++ = hfi_place_visitor(&room->places[cell_value(&room->slots[slot])]);
        }
    }
}

hf_status hf_room_list(hf_room *room, uint64_t *visitors, uint32_t space, uint32_t *count,
                       uint32_t *admitted)
{
    hf_room_stats now;
    if (!visitors || !count || !admitted || hf_room_get_stats(room, &now) != HF_OK)
        return HF_INVALID;
    *count = now.active + now.waiting;
    *admitted = now.active;
    if (*count > space)
        return HF_NO_ROOM;
    list_waiters(room, now.waiting, list_admitted(room, now.active, visitors));
    return HF_OK;
}

/* At the back of the queue. 0 if the visitor has a place already. */
static uint32_t enqueue(room_call *c, uint64_t visitor)
{
    cell *bucket = hfi_place_bucket(c->room, visitor);
    txn_begin(&c->tx);
    if (hfi_place_find(c, bucket, visitor))
        return 0;
    const uint32_t length = waiters_count(c);
    if (!length)
        hfi_rate_checkpoint(c);
    const uint32_t index = hfi_place_take(c, bucket, visitor);
    hfi_waiters_insert(c, index, length);
    (void)hfi_txn_commit(&c->tx);
    return index;
}

static void admit(room_call *c, uint32_t index)
{
    place *p = &c->room->places[index];
    txn_begin(&c->tx);
    hfi_place_admit(c, index);
    (void)hfi_txn_commit(&c->tx);
    txn_begin(&c->tx);
    (void)hfi_lease_renew(c, p, hfi_lease_read(p), c->now_ms + c->room->active_ttl_ms);
}

hf_status hf_room_restore(hf_room *room, const uint64_t *visitors, uint32_t count,
                          uint32_t admitted)
{
    hf_room_stats before;
    if (!visitors || admitted > count || hf_room_get_stats(room, &before) != HF_OK || before.joined)
        return HF_INVALID;
    if (count > room->max_visitors)
        return HF_FULL;
    room_call c;
    if (!room_call_start(&c, room))
        return HF_CLOCK_RANGE;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t index = visitors[i] ? enqueue(&c, visitors[i]) : 0;
        if (!index)
            return HF_INVALID;
        if (i < admitted)
            admit(&c, index);
    }
    return HF_OK;
}
