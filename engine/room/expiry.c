#include "room/expiry.h"

#include "room/deadlines.h"
#include "room/places.h"

bool hfi_room_expire_if_lapsed(room_call *c, uint32_t index, lease seen)
{
    if (!lease_has_lapsed(seen, c->now_ms))
        return false;
    hf_room *room = c->room;
    if (hfi_lease_mark_expired(c, &room->places[index], seen)) {
        hfi_place_free(c, index, seen.deadline_ms);
        const bool waited = status_stage(seen.status) == STAGE_WAITING;
        txn_add(&c->tx, waited ? &room->lapsed_waiting : &room->lapsed_admitted, 1);
    }
    return true;
}

void hfi_room_expire_step(room_call *c, stage s)
{
    const uint32_t leaf = hfi_room_deadlines_due_leaf(c, s);
    uint64_t earliest_ms = NO_DEADLINE_MS;
    for (uint32_t index = leaf * FANOUT; index < (leaf + 1) * FANOUT; index++) {
        const place *p = &c->room->places[index];
        if (status_stage(cell_value(&p->status)) != s)
            continue;
        const lease seen = hfi_lease_read(p);
        if (hfi_room_expire_if_lapsed(c, index, seen))
            return;
        earliest_ms = min64(earliest_ms, seen.deadline_ms);
    }
    hfi_room_deadlines_set_leaf(c, s, leaf, earliest_ms);
}
