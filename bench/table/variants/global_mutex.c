/* One mutex over all seats. */
#include "table/rules.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct locked_table {
    pthread_mutex_t lock;
    alignas(CACHE_LINE) uint64_t words[];
} locked_table;

ALWAYS_INLINE hf_status apply(void *store, uint32_t seat, seat_call *call)
{
    locked_table *table = store;
    /* The cache miss, and a clock reading that is likely to be needed, stay outside the lock. */
    __builtin_prefetch(&table->words[seat]);
    if (call->verb != VERB_PEEK && call->verb != VERB_CANCEL)
        call_now_ms(call);
    pthread_mutex_lock(&table->lock);
    const hf_status status = decide_in_place(call, &table->words[seat]);
    pthread_mutex_unlock(&table->lock);
    return status;
}

DEFINE_TABLE_CALLS(apply);

static void *create(const void *options)
{
    locked_table *table = bench_allocate(1, sizeof *table + seats_in(options) * sizeof(uint64_t));
    pthread_mutex_init(&table->lock, NULL);
    return table;
}

static const variant global_mutex = {
    .name = "global-mutex",
    .summary = "one mutex over all seats",
    .family = FAMILY_TABLE,
    .calls = &apply_calls,
    .features = FEATURE_EXPIRY,
    .one_guard = true,
    .create = create,
    .destroy = free,
};
REGISTER_VARIANT(global_mutex)
