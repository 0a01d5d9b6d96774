/* The rate of admission, kept as a token bucket.
 *
 * A turn is the right to admit one waiter. `credit` grows with time, and each turn costs
 * CREDIT_PER_TURN of it. `turns` is how many may be given now; it grows by whole batches, as the
 * credit for them comes in.
 *
 * The room is stopped while it could admit nobody even with a turn: it has not opened, is paused,
 * is at its cap or has no waiter. Only then is the credit cut to the burst size. At other times
 * some waiter was entitled to each turn when it came, and gets it however late the next call is.
 *
 * The stored credit is as of `credit_ms`. Since that time the room has been either stopped
 * throughout or running throughout, so the credit now can be computed from the stored one. */
#ifndef HOLDFAST_ROOM_RATE_H
#define HOLDFAST_ROOM_RATE_H

#include "room/state.h"

/* The settings that govern admission, and the bucket as of the call's time. */
typedef struct rate_state {
    uint64_t credit;
    uint32_t turns;
    uint32_t rate, batch, max_active, active;
    bool open, paused, stopped;
} rate_state;

/* It reads committed values, so an attempt must call it before changing any of them. If the call's
 * time is before `credit_ms`, its reading of the clock is stale, and this moves it up. */
rate_state hfi_rate_read(room_call *c);

/* If the room is stopped, stores the credit as of now. Call it before any change that may set the
 * room running, or the time that it was stopped would earn turns. */
void hfi_rate_checkpoint(room_call *c);

void hfi_rate_change(room_call *c, uint32_t rate, uint32_t batch);

/* Stores a bucket that was full at the opening time. */
void hfi_rate_start(room_call *c, rate_state now);

/* `now` must have a turn. */
void hfi_rate_spend_turn(room_call *c, rate_state now);

/* Estimates the wait at a position, or gives HF_ROOM_WAIT_UNKNOWN. */
uint32_t hfi_rate_wait_ms(room_call *c, const rate_state *now, uint32_t position);

#endif
