/* Optimistic retry at its cheapest: a seat's word is its own version. A call that loses a race
 * backs off before it tries again. */
#include "locks/spinlock.h"
#include "table/rules.h"

#include <stdlib.h>

typedef struct optimistic_table {
    _Atomic uint64_t retries;
    alignas(CACHE_LINE) _Atomic uint64_t words[];
} optimistic_table;

ALWAYS_INLINE hf_status apply(void *store, uint32_t seat, seat_call *call)
{
    optimistic_table *table = store;
    for (backoff b = {0};; backoff_wait(&b)) {
        uint64_t seen = atomic_load_explicit(&table->words[seat], memory_order_acquire);
        uint64_t next = seen;
        const hf_status status = decide(call, &next);
        if (next == seen || atomic_compare_exchange_strong(&table->words[seat], &seen, next))
            return status;
        atomic_fetch_add_explicit(&table->retries, 1, memory_order_relaxed);
    }
}

DEFINE_TABLE_CALLS(apply);

static void *create(const void *options)
{
    return bench_allocate(1, sizeof(optimistic_table) + seats_in(options) * sizeof(uint64_t));
}

static uint64_t count_retries(void *store)
{
    return atomic_load(&((optimistic_table *)store)->retries);
}

static const variant retry_backoff = {
    .name = "table-retry",
    .summary = "read, decide, write if unchanged, or else back off and start again",
    .family = FAMILY_TABLE,
    .calls = &apply_calls,
    .features = FEATURE_EXPIRY,
    .retries = count_retries,
    .create = create,
    .destroy = free,
};
REGISTER_VARIANT(retry_backoff)
