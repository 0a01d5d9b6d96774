/* Milliseconds since a room's creation, on a scale that never goes back.
 *
 * A host's clock may step back, as a wall clock does when it is corrected. A room that waited for
 * such a clock to return would give no turn, and expire nobody, for the length of the step. So the
 * room remembers the latest time that any call has seen. A call that finds the clock far behind
 * that time adds the difference to a correction, and the room's time goes on from where it was.
 *
 * A clock that is only a little behind is waited for instead. Threads may disagree slightly about
 * the time, and correcting each such difference would make the room's time run fast. */
#ifndef HOLDFAST_ROOM_STEADY_TIME_H
#define HOLDFAST_ROOM_STEADY_TIME_H

#include "base/clock.h"

/* The longest step back that is waited out. */
#define STEADY_TIME_TOLERANCE_MS 1000

/* Zero it, and start `base`. */
typedef struct steady_time {
    timeline base;
    _Atomic uint64_t latest_ms;     /* written about once for each millisecond that passes */
    _Atomic uint64_t correction_ms; /* the sum of the steps back so far */
} steady_time;

bool hfi_steady_time_read_host(steady_time *time, uint64_t last_ms, uint64_t *now_ms);

/* False if the time is past `last_ms`, and *now_ms is then one that is not. Such a reading of a
 * host's clock is otherwise ignored, so the time goes on if that clock comes back into range. */
ALWAYS_INLINE bool steady_time_read(steady_time *time, uint64_t last_ms, uint64_t *now_ms)
{
    if (UNLIKELY(time->base.clock.now_ms))
        return hfi_steady_time_read_host(time, last_ms, now_ms);
    /* The default clock never steps back. */
    const uint64_t read_ms = timeline_coarse_ms(&time->base);
    *now_ms = read_ms < last_ms ? read_ms : last_ms;
    return read_ms <= last_ms;
}

#endif
