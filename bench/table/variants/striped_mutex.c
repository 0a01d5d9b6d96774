/* A fixed set of mutexes, each on its own cache line. Neighbouring seats have different ones. */
#include "table/rules.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    STRIPES = 1024
};

typedef struct striped_table {
    struct {
        alignas(64) pthread_mutex_t lock;
    } stripes[STRIPES];
    uint64_t words[];
} striped_table;

ALWAYS_INLINE hf_status apply(void *store, uint32_t seat, seat_call *call)
{
    striped_table *table = store;
    pthread_mutex_t *lock = &table->stripes[seat % STRIPES].lock;
    __builtin_prefetch(&table->words[seat]);
    pthread_mutex_lock(lock);
    const hf_status status = decide_in_place(call, &table->words[seat]);
    pthread_mutex_unlock(lock);
    return status;
}

DEFINE_TABLE_CALLS(apply);

static void *create(const void *options)
{
    striped_table *table = bench_allocate(1, sizeof *table + seats_in(options) * sizeof(uint64_t));
    for (size_t i = 0; i < STRIPES; i++)
        pthread_mutex_init(&table->stripes[i].lock, NULL);
    return table;
}

static const variant striped_mutex = {
    .name = "striped-mutex",
    .summary = "1,024 mutexes, shared out over the seats",
    .family = FAMILY_TABLE,
    .calls = &apply_calls,
    .features = FEATURE_EXPIRY,
    .create = create,
    .destroy = free,
};
REGISTER_VARIANT(striped_mutex)
