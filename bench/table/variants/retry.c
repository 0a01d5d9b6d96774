/* Declare-and-retry: read a seat's version, decide, and write only if the version is unchanged.
 * The version is odd during a write. After MAX_ATTEMPTS the answer is HF_BUSY. */
#include "table/rules.h"

#include <stdlib.h>

enum {
    MAX_ATTEMPTS = 16
};

typedef struct versioned_seat {
    _Atomic uint64_t version;
    _Atomic uint64_t word;
} versioned_seat;

typedef struct versioned_table {
    _Atomic uint64_t retries;
    alignas(CACHE_LINE) versioned_seat seats[];
} versioned_table;

ALWAYS_INLINE hf_status attempt(versioned_seat *place, seat_call *call)
{
    uint64_t version = atomic_load_explicit(&place->version, memory_order_acquire);
    const uint64_t seen = atomic_load_explicit(&place->word, memory_order_acquire);
    uint64_t next = seen;
    const hf_status status = decide(call, &next);
    if (next == seen)
        return status;
    if (version % 2 || !atomic_compare_exchange_strong(&place->version, &version, version + 1))
        return HF_BUSY;
    atomic_store_explicit(&place->word, next, memory_order_release);
    atomic_store_explicit(&place->version, version + 2, memory_order_release);
    return status;
}

ALWAYS_INLINE hf_status apply(void *store, uint32_t seat, seat_call *call)
{
    versioned_table *table = store;
    hf_status status;
    uint32_t attempts = 1;
    for (; (status = attempt(&table->seats[seat], call)) == HF_BUSY && attempts < MAX_ATTEMPTS;
         attempts++)
        spin_pause();
    if (UNLIKELY(attempts > 1))
        atomic_fetch_add_explicit(&table->retries, attempts - 1, memory_order_relaxed);
    return status;
}

DEFINE_TABLE_CALLS(apply);

static void *create(const void *options)
{
    return bench_allocate(1, sizeof(versioned_table) + seats_in(options) * sizeof(versioned_seat));
}

static uint64_t count_retries(void *store)
{
    return atomic_load(&((versioned_table *)store)->retries);
}

static const variant retry = {
    .name = "retry",
    .summary = "read a version, decide, write if unchanged; 16 attempts",
    .family = FAMILY_TABLE,
    .calls = &apply_calls,
    .features = FEATURE_EXPIRY,
    .retries = count_retries,
    .create = create,
    .destroy = free,
};
REGISTER_VARIANT(retry)
