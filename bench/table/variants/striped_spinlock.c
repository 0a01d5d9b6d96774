/* A spinlock with back-off for each cache line of seats, in that line. It is taken only once a look
 * shows something to write. */
#include "locks/spinlock.h"
#include "table/rules.h"

#include <stdlib.h>

enum {
    STRIPE_SEATS = 7
};

typedef struct stripe {
    alignas(64) spinlock lock;
    _Atomic uint64_t words[STRIPE_SEATS];
} stripe;

ALWAYS_INLINE hf_status apply(void *store, uint32_t seat, seat_call *call)
{
    stripe *line = (stripe *)store + seat / STRIPE_SEATS;
    _Atomic uint64_t *word = &line->words[seat % STRIPE_SEATS];
    for (;;) {
        const uint64_t seen = atomic_load_explicit(word, memory_order_acquire);
        uint64_t next = seen;
        const hf_status status = decide(call, &next);
        if (next == seen)
            return status;
        spinlock_acquire(&line->lock);
        const bool written = write_if_unchanged(word, seen, next);
        spinlock_release(&line->lock);
        if (written)
            return status;
    }
}

DEFINE_TABLE_CALLS(apply);

static void *create(const void *options)
{
    return bench_allocate(seats_in(options) / STRIPE_SEATS + 1, sizeof(stripe));
}

static const variant striped_spinlock = {
    .name = "table-striped",
    .summary = "a spinlock with back-off in each cache line of seats",
    .family = FAMILY_TABLE,
    .calls = &apply_calls,
    .features = FEATURE_EXPIRY,
    .create = create,
    .destroy = free,
};
REGISTER_VARIANT(striped_spinlock)
