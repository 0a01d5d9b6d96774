#include "room/admission.h"

#include "room/deadlines.h"
#include "room/expiry.h"
#include "room/places.h"
#include "room/waiters.h"

/* The opening is stored, not worked out from the time. So once any call has seen the room open, a
 * join with a stale reading of the clock cannot be shuffled in among the early visitors. */
static void open_room(room_call *c, rate_state now)
{
    hfi_rate_start(c, now);
    hfi_txn_set(&c->tx, &c->room->open, true);
}

/* If the first waiter has lapsed, it is expired instead, and the turn is kept for the next. */
static void give_turn(room_call *c, rate_state now)
{
    const uint32_t index = hfi_waiters_place_at(c->room, 0);
    if (hfi_room_expire_if_lapsed(c, index, hfi_lease_read(&c->room->places[index])))
        return;
    hfi_rate_spend_turn(c, now);
    hfi_place_admit(c, index);
}

rate_state hfi_room_begin(room_call *c)
{
    for (;;) {
        txn_begin(&c->tx);
        const rate_state now = hfi_rate_read(c);
        if (UNLIKELY(!now.open && c->now_ms >= c->room->opens_ms))
            open_room(c, now);
        else if (UNLIKELY(deadlines_may_be_due(c, STAGE_ADMITTED)))
            hfi_room_expire_step(c, STAGE_ADMITTED);
        else if (UNLIKELY(!now.stopped && now.turns))
            give_turn(c, now);
        else
            return now;
        (void)hfi_txn_commit(&c->tx);
    }
}
