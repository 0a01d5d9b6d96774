/* Where tables, sales and rooms read the time. */
#ifndef HOLDFAST_CLOCK_H
#define HOLDFAST_CLOCK_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Zeroed, this is the coarse monotonic clock, which moves in steps of 1 to 10 ms.
 * It stops while the machine is suspended, and so do the precise clock and hf_tick_update: a hold
 * has as long left after a resume as before. To count that time, read CLOCK_BOOTTIME in `now_ms`.
 * A host's own `now_ms` may start anywhere. Every calling thread runs it, so it must be
 * thread-safe and must not block. If it steps back, nothing that has lapsed is revived. Holds then
 * expire later by the length of the step, but a room goes on without delay (see room.h). */
typedef struct hf_clock {
    uint64_t (*now_ms)(void *context);
    void *context;
} hf_clock;

/* The monotonic clock to the millisecond. A reading costs several times the coarse clock's. */
hf_clock hf_clock_precise(void);

/* A time that the host sets, once a frame or loop, or by hand in a test. Reading it is one load.
 * Zero it to start, and touch it only through the calls below, which any threads may overlap. */
typedef struct hf_tick {
    uint64_t opaque;
} hf_tick;

/* A clock that reads `tick`, which must outlive whatever uses the clock. */
hf_clock hf_clock_tick(hf_tick *tick);

/* Sets the tick to a time of the host's choice. */
void hf_tick_set(hf_tick *tick, uint64_t now_ms);

/* Moves the tick forward to the monotonic clock. Call it once before creating its first user. */
void hf_tick_update(hf_tick *tick);

/* What `clock` reads now. */
uint64_t hf_clock_now_ms(hf_clock clock);

#ifdef __cplusplus
}
#endif
#endif
