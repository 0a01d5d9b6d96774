/* Holdfast's sale, through the shared library: as it is, with its index on, and under a mutex. */
#include "sale/calls.h"

#include <pthread.h>

static void *create(const void *options)
{
    hf_sale *sale = NULL;
    hf_error error;
    if (hf_sale_create(options, &sale, &error) != HF_OK)
        bench_fail("%s", error.message);
    return sale;
}

static void destroy(void *store)
{
    hf_sale_destroy(store);
}

static uint64_t count_retries(void *store)
{
    hf_sale_stats stats = {0};
    bench_expect_ok(hf_sale_get_stats(store, &stats), "hf_sale_get_stats");
    return stats.retries;
}

static const sale_calls calls = {
    hf_sale_hold,        hf_sale_confirm, hf_sale_release, hf_sale_cancel,
    hf_sale_seat_states, hf_sale_count,   hf_sale_audit,
};

static const variant holdfast = {
    .name = HOLDFAST_VARIANT,
    .ours = true,
    .summary = "the sale",
    .family = FAMILY_SALE,
    .calls = &calls,
    .features = FEATURE_EXPIRY | FEATURE_POOLS | FEATURE_QUOTAS | FEATURE_BUYERS | FEATURE_NATIVE,
    .create = create,
    .destroy = destroy,
    .retries = count_retries,
};
REGISTER_VARIANT(holdfast)

/* A sale keeps its seating index from its first best-available request on. */
static void *create_indexed(const void *options)
{
    hf_sale *sale = create(options);
    const hf_line best = {.kind = HF_LINE_BEST, .id = HF_ANY_AREA, .units = 1};
    const hf_request request = {.buyer = 1, .ttl_ms = 60000, .lines = &best, .line_count = 1};
    hf_hold hold;
    if (bench_expect_ok(hf_sale_hold(sale, &request, &hold, NULL), "hf_sale_hold"))
        bench_expect_ok(hf_sale_release(sale, hold.id, HF_ANY_REVISION), "hf_sale_release");
    return sale;
}

static const variant indexed = {
    .name = "holdfast-indexed",
    .summary = "the sale, once it has seen a best-available request",
    .family = FAMILY_SALE,
    .calls = &calls,
    .features = FEATURE_NATIVE,
    .only_in = "named-seats",
    .baseline = true,
    .create = create_indexed,
    .destroy = destroy,
    .retries = count_retries,
};
REGISTER_VARIANT(indexed)

/* Only one sale exists at a time. */
static struct {
    alignas(CACHE_LINE) pthread_mutex_t lock;
} guard = {PTHREAD_MUTEX_INITIALIZER};

static hf_status unlock_and_answer(hf_status status)
{
    pthread_mutex_unlock(&guard.lock);
    return status;
}

static hf_status locked_hold(hf_sale *sale, const hf_request *request, hf_hold *out,
                             hf_refusal *why)
{
    pthread_mutex_lock(&guard.lock);
    return unlock_and_answer(hf_sale_hold(sale, request, out, why));
}

static hf_status locked_confirm(hf_sale *sale, hf_hold_id id, uint32_t revision, hf_hold *out)
{
    pthread_mutex_lock(&guard.lock);
    return unlock_and_answer(hf_sale_confirm(sale, id, revision, out));
}

static hf_status locked_release(hf_sale *sale, hf_hold_id id, uint32_t revision)
{
    pthread_mutex_lock(&guard.lock);
    return unlock_and_answer(hf_sale_release(sale, id, revision));
}

static hf_status locked_cancel(hf_sale *sale, hf_hold_id id, uint32_t revision)
{
    pthread_mutex_lock(&guard.lock);
    return unlock_and_answer(hf_sale_cancel(sale, id, revision));
}

static const variant locked = {
    .name = "holdfast-mutex",
    .summary = "the sale itself, with one mutex around every call",
    .family = FAMILY_SALE,
    .calls = &(const sale_calls){locked_hold, locked_confirm, locked_release, locked_cancel,
                                 hf_sale_seat_states, hf_sale_count, hf_sale_audit},
    .features = FEATURE_POOLS,
    .only_in = "hot-pool",
    .one_guard = true,
    .create = create,
    .destroy = destroy,
};
REGISTER_VARIANT(locked)
