/* The least that one mutex must do for a cart: lock, check, write the seats, move a counter.
 * It is a floor and no product: it keeps no records, checks no arguments, and has only seats. */
#include "driver/clock.h"
#include "sale/calls.h"

#include <pthread.h>
#include <stdlib.h>

/* A seat is its deadline, which is 0 if free and SOLD if sold, and its hold's serial number. */
#define SERIAL_BITS 24
#define SERIAL_MASK ((UINT64_C(1) << SERIAL_BITS) - 1)
#define SOLD (UINT64_MAX >> SERIAL_BITS)

typedef struct floor_sale {
    pthread_mutex_t lock;
    uint32_t serial;
    uint32_t taken;
    alignas(CACHE_LINE) uint64_t seats[];
} floor_sale;

/* Carts are adjacent seats, so an id can name them all: first:32 | count:8 | serial:24. */
static hf_hold_id pack_id(uint64_t first, uint64_t count, uint64_t serial)
{
    return first << 32 | count << SERIAL_BITS | serial;
}

static hf_status hold(hf_sale *handle, const hf_request *request, hf_hold *out, hf_refusal *why)
{
    (void)why;
    floor_sale *sale = (floor_sale *)handle;
    const uint32_t first = request->lines[0].id, count = request->line_count;
    uint64_t *seats = &sale->seats[first];
    __builtin_prefetch(seats, 1);
    const uint64_t now_ms = clock_now_ms();
    uint32_t newly_taken = 0;

    pthread_mutex_lock(&sale->lock);
    for (uint32_t i = 0; i < count; i++) {
        if (seats[i] >> SERIAL_BITS > now_ms) {
            pthread_mutex_unlock(&sale->lock);
            return HF_TAKEN;
        }
        newly_taken += !seats[i];
    }
    const uint64_t serial = ++sale->serial & SERIAL_MASK;
    for (uint32_t i = 0; i < count; i++)
        seats[i] = (now_ms + request->ttl_ms) << SERIAL_BITS | serial;
    sale->taken += newly_taken;
    pthread_mutex_unlock(&sale->lock);

    out->id = pack_id(first, count, serial);
    return HF_OK;
}

/* Gives a live hold's seats a new deadline, if they are sold exactly when `must_be_sold`. */
ALWAYS_INLINE hf_status apply_verb(hf_sale *handle, hf_hold_id id, bool must_be_sold,
                                   uint64_t deadline)
{
    floor_sale *sale = (floor_sale *)handle;
    uint64_t *seats = &sale->seats[id >> 32];
    const uint32_t count = (uint8_t)(id >> SERIAL_BITS);
    const uint64_t serial = id & SERIAL_MASK, now_ms = must_be_sold ? 0 : clock_now_ms();
    hf_status status = HF_OK;

    pthread_mutex_lock(&sale->lock);
    if ((seats[0] & SERIAL_MASK) != serial || seats[0] >> SERIAL_BITS <= now_ms) {
        status = HF_GONE;
    } else if ((seats[0] >> SERIAL_BITS == SOLD) != must_be_sold) {
        status = must_be_sold ? HF_NOT_SOLD : HF_ALREADY_SOLD;
        if (seats[0] >> SERIAL_BITS <= clock_now_ms())
            status = HF_GONE;
    } else {
        for (uint32_t i = 0; i < count; i++)
            seats[i] = deadline ? deadline << SERIAL_BITS | serial : 0;
        sale->taken -= deadline ? 0 : count;
    }
    pthread_mutex_unlock(&sale->lock);
    return status;
}

static hf_status confirm(hf_sale *sale, hf_hold_id id, uint32_t revision, hf_hold *out)
{
    (void)revision;
    (void)out;
    return apply_verb(sale, id, false, SOLD);
}

static hf_status release(hf_sale *sale, hf_hold_id id, uint32_t revision)
{
    (void)revision;
    return apply_verb(sale, id, false, 0);
}

static hf_status cancel(hf_sale *sale, hf_hold_id id, uint32_t revision)
{
    (void)revision;
    return apply_verb(sale, id, true, 0);
}

static hf_status seat_states(const hf_sale *handle, uint32_t first, uint32_t count, uint8_t *states)
{
    const floor_sale *sale = (const floor_sale *)handle;
    const uint64_t now_ms = clock_now_ms();
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t deadline = sale->seats[first + i] >> SERIAL_BITS;
        states[i] = deadline == SOLD    ? HF_SEAT_SOLD
                    : deadline > now_ms ? HF_SEAT_HELD
                                        : HF_SEAT_FREE;
    }
    return HF_OK;
}

static void *create(const void *options)
{
    hf_venue_info info = {0};
    hf_venue_get_info(((const hf_sale_options *)options)->venue, &info);
    floor_sale *sale = bench_allocate(1, sizeof *sale + info.seats * sizeof *sale->seats);
    pthread_mutex_init(&sale->lock, NULL);
    return sale;
}

static const variant least_mutex = {
    .name = "least-mutex",
    .summary = "the least that one mutex must do: lock, check, write seats, move a counter",
    .family = FAMILY_SALE,
    .calls = &(const sale_calls){hold, confirm, release, cancel, seat_states, NULL, NULL},
    .features = FEATURE_EXPIRY,
    .locks = true,
    .create = create,
    .destroy = free,
};
REGISTER_VARIANT(least_mutex)
