#include "room/steady_time.h"

bool hfi_steady_time_read_host(steady_time *time, uint64_t last_ms, uint64_t *now_ms)
{
    /* Both words are loaded before the clock is read, and acquire the swaps below. So this reading
     * is newer than the readings that they came from. If it is behind them, the clock has really
     * stepped back: a thread that merely stalled cannot be mistaken for a step. */
    uint64_t latest_ms = LOAD(&time->latest_ms, ACQUIRE);
    uint64_t correction_ms = LOAD(&time->correction_ms, ACQUIRE);
    const hf_clock clock = time->base.clock;
    /* A reading may be anywhere in 64 bits, on either side of the epoch. */
    const __int128_t read_ms =
        (__int128_t)clock.now_ms(clock.context) + correction_ms - time->base.epoch_ms;

    *now_ms = latest_ms;
    if (read_ms > last_ms)
        return false;
    if (read_ms > latest_ms) {
        *now_ms = (uint64_t)read_ms;
        /* If this fails, another call has just stored a time of its own, which serves as well. */
        (void)CAS(&time->latest_ms, &latest_ms, *now_ms, RELEASE, RELAXED);
    } else if (latest_ms - read_ms > STEADY_TIME_TOLERANCE_MS) {
        const uint64_t with_this_step_ms = correction_ms + (uint64_t)(latest_ms - read_ms);
        /* Of the calls that see the same step, only one corrects for it. */
        (void)CAS(&time->correction_ms, &correction_ms, with_this_step_ms, RELEASE, RELAXED);
    }
    return true;
}
