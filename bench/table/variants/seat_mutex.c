/* A mutex a seat, sharing a cache line with that seat alone. */
#include "table/rules.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct locked_seat {
    alignas(64) pthread_mutex_t lock;
    uint64_t word;
} locked_seat;

ALWAYS_INLINE hf_status apply(void *store, uint32_t seat, seat_call *call)
{
    locked_seat *place = (locked_seat *)store + seat;
    pthread_mutex_lock(&place->lock);
    const hf_status status = decide_in_place(call, &place->word);
    pthread_mutex_unlock(&place->lock);
    return status;
}

DEFINE_TABLE_CALLS(apply);

static void *create(const void *options)
{
    locked_seat *seats = bench_allocate(seats_in(options), sizeof *seats);
    for (uint32_t seat = 0; seat < seats_in(options); seat++)
        pthread_mutex_init(&seats[seat].lock, NULL);
    return seats;
}

static const variant seat_mutex = {
    .name = "seat-mutex",
    .summary = "a mutex a seat",
    .family = FAMILY_TABLE,
    .calls = &apply_calls,
    .features = FEATURE_EXPIRY,
    .create = create,
    .destroy = free,
};
REGISTER_VARIANT(seat_mutex)
