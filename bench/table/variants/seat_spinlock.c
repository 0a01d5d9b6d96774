/* A spinlock for each seat, taken only once a look shows something to write.
 * Refusals and reads write nothing, and a change costs one atomic exchange. */
#include "table/rules.h"

#include <sched.h>
#include <stdlib.h>

enum {
    SPINS_BEFORE_YIELD = 64
};

typedef struct spin_seat {
    _Atomic uint64_t word;
    atomic_bool locked;
} spin_seat;

static void wait_until_unlocked(const spin_seat *place)
{
    for (uint32_t spins = 0; atomic_load_explicit(&place->locked, memory_order_relaxed); spins++) {
        if (spins < SPINS_BEFORE_YIELD)
            spin_pause();
        else
            sched_yield();
    }
}

ALWAYS_INLINE hf_status apply(void *store, uint32_t seat, seat_call *call)
{
    spin_seat *place = (spin_seat *)store + seat;
    for (;;) {
        const uint64_t seen = atomic_load_explicit(&place->word, memory_order_acquire);
        uint64_t next = seen;
        const hf_status status = decide(call, &next);
        if (next == seen)
            return status;
        if (UNLIKELY(atomic_exchange_explicit(&place->locked, true, memory_order_acquire))) {
            wait_until_unlocked(place);
            continue;
        }
        const bool written = write_if_unchanged(&place->word, seen, next);
        atomic_store_explicit(&place->locked, false, memory_order_release);
        if (written)
            return status;
    }
}

DEFINE_TABLE_CALLS(apply);

static void *create(const void *options)
{
    return bench_allocate(seats_in(options), sizeof(spin_seat));
}

static const variant seat_spinlock = {
    .name = "seat-spinlock",
    .summary = "a spinlock a seat that looks before it locks",
    .family = FAMILY_TABLE,
    .calls = &apply_calls,
    .features = FEATURE_EXPIRY,
    .create = create,
    .destroy = free,
};
REGISTER_VARIANT(seat_spinlock)
