/* The sequential sale under one mutex. Checking, summing, hashing and the clock stay outside it. */
#include "driver/clock.h"
#include "sale/sequential.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct locked_sale {
    alignas(CACHE_LINE) sequential *engine; /* read outside the lock, so on a line of its own */
    alignas(CACHE_LINE) pthread_mutex_t lock;
} locked_sale;

static hf_status hold(hf_sale *handle, const hf_request *request, hf_hold *out, hf_refusal *why)
{
    (void)why;
    locked_sale *sale = (locked_sale *)handle;
    cart wanted;
    hf_status status = sequential_prepare(sale->engine, request, &wanted);
    if (status != HF_OK)
        return status;
    const uint64_t now_ms = clock_now_ms();
    pthread_mutex_lock(&sale->lock);
    status = sequential_hold(sale->engine, &wanted, request->ttl_ms, now_ms, out);
    pthread_mutex_unlock(&sale->lock);
    return status;
}

/* With no amend, a hold is always at its first revision. */
ALWAYS_INLINE hf_status apply_verb(hf_sale *handle, hf_hold_id id, uint32_t revision,
                                   hf_status (*verb)(sequential *, hf_hold_id, uint64_t))
{
    if (revision != HF_ANY_REVISION && revision != 1)
        return revision ? HF_CHANGED : HF_INVALID;
    locked_sale *sale = (locked_sale *)handle;
    const uint64_t now_ms = clock_now_ms();
    pthread_mutex_lock(&sale->lock);
    const hf_status status = verb(sale->engine, id, now_ms);
    pthread_mutex_unlock(&sale->lock);
    return status;
}

static hf_status confirm(hf_sale *sale, hf_hold_id id, uint32_t revision, hf_hold *out)
{
    (void)out;
    return apply_verb(sale, id, revision, sequential_confirm);
}

static hf_status release(hf_sale *sale, hf_hold_id id, uint32_t revision)
{
    return apply_verb(sale, id, revision, sequential_release);
}

static hf_status cancel(hf_sale *sale, hf_hold_id id, uint32_t revision)
{
    return apply_verb(sale, id, revision, sequential_cancel);
}

static hf_status seat_states(const hf_sale *sale, uint32_t first, uint32_t count, uint8_t *states)
{
    const sequential *engine = ((const locked_sale *)sale)->engine;
    const uint64_t now_ms = clock_now_ms();
    for (uint32_t i = 0; i < count; i++)
        states[i] = (uint8_t)sequential_seat_state(engine, first + i, now_ms);
    return HF_OK;
}

static hf_status read_count(hf_sale *sale, hf_scope scope, uint32_t id, hf_count *out)
{
    *out = sequential_count(((locked_sale *)sale)->engine, scope, id, clock_now_ms());
    return HF_OK;
}

static void *create(const void *options)
{
    locked_sale *sale = bench_allocate(1, sizeof *sale);
    sale->engine = sequential_create(options);
    pthread_mutex_init(&sale->lock, NULL);
    return sale;
}

static void destroy(void *store)
{
    sequential_destroy(((locked_sale *)store)->engine);
    free(store);
}

static const variant engine_mutex = {
    .name = "engine-mutex",
    .summary = "a sequential engine with the same features, under one mutex",
    .family = FAMILY_SALE,
    .calls = &(const sale_calls){hold, confirm, release, cancel, seat_states, read_count, NULL},
    .features = FEATURE_EXPIRY | FEATURE_POOLS | FEATURE_QUOTAS | FEATURE_BUYERS,
    .locks = true,
    .create = create,
    .destroy = destroy,
};
REGISTER_VARIANT(engine_mutex)
