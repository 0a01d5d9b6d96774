/* Time as the engine counts it: milliseconds since a table, sale or room was created. A timeline is
 * a clock together with its reading at that moment, the epoch. */
#ifndef HOLDFAST_BASE_CLOCK_H
#define HOLDFAST_BASE_CLOCK_H

#include "base/atomics.h"
#include "base/system.h"

#include <holdfast/clock.h>

#define TIME_BITS 38
#define TIME_MAX_MS ((UINT64_C(1) << TIME_BITS) - 1)

typedef struct timeline {
    hf_clock clock;
    const _Atomic uint64_t *tick; /* set if the clock is an hf_tick */
    uint64_t epoch_ms;
} timeline;

/* A timeline on which it is now 0. */
timeline hfi_timeline_start(hf_clock clock);

/* For a timeline on the coarse clock, which never steps back past its epoch. */
ALWAYS_INLINE uint64_t timeline_coarse_ms(const timeline *time)
{
    return system_coarse_ms() - time->epoch_ms;
}

/* For a timeline that has a tick. */
ALWAYS_INLINE uint64_t timeline_tick_ms(const timeline *time)
{
    const uint64_t now_ms = LOAD(time->tick, RELAXED);
    return now_ms > time->epoch_ms ? now_ms - time->epoch_ms : 0;
}

/* A clock that has stepped back past the epoch reads 0. The result may exceed TIME_MAX_MS. */
ALWAYS_INLINE uint64_t timeline_now_ms(const timeline *time)
{
    if (LIKELY(!time->clock.now_ms))
        return timeline_coarse_ms(time);
    if (time->tick)
        return timeline_tick_ms(time);
    const uint64_t now_ms = time->clock.now_ms(time->clock.context);
    return now_ms > time->epoch_ms ? now_ms - time->epoch_ms : 0;
}

#endif
