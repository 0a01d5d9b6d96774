/* The sequential sale under each guard. Checking, summing, hashing, the cache misses and the clock
 * stay outside the guard. */
#include "sale/rivals/guarded.h"
#include "sale/rivals/sequential.h"

#include <stdlib.h>

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): it keeps reads apart from writes */
typedef struct guarded_sale {
    guard guard;
    alignas(CACHE_LINE) sequential *engine; /* read outside the guard, so on a line of its own */
} guarded_sale;

typedef struct hold_call {
    const sequential_request *wanted;
    uint64_t now_ms;
    sequential_grant granted;
} hold_call;

typedef struct verb_call {
    hf_hold_id id;
    uint64_t now_ms;
    hold_verb verb;
} verb_call;

static inline sequential *engine_of(const void *store)
{
    return ((const guarded_sale *)store)->engine;
}

static inline hf_status hold_alone(void *store, void *argument)
{
    hold_call *call = argument;
    return sequential_hold(engine_of(store), call->wanted, call->now_ms, &call->granted);
}

static inline hf_status apply_verb_alone(void *store, void *argument)
{
    const verb_call *call = argument;
    return sequential_apply_verb(engine_of(store), call->id, call->verb, call->now_ms);
}

/* A writer thread needs the lines in its own cache, so its callers fetch none. */
ALWAYS_INLINE hf_status hold(void *handle, guard_kind kind, const hf_request *request, hf_hold *out)
{
    sequential_request wanted;
    hf_status status = sequential_prepare(engine_of(guard_store(handle, kind)), request,
                                          kind != GUARD_WRITER, &wanted);
    if (status != HF_OK)
        return status;
    hold_call call = {.wanted = &wanted, .now_ms = clock_now_ms()};
    status = guard_run(handle, kind, hold_alone, &call, sizeof call);
    if (status == HF_OK) {
        out->id = call.granted.id;
        out->state = call.granted.state;
        out->repeat = call.granted.repeat;
    }
    return status;
}

ALWAYS_INLINE hf_status apply_verb(void *handle, guard_kind kind, hf_hold_id id, uint32_t revision,
                                   hold_verb verb)
{
    if (check_revision(revision) != HF_OK)
        return check_revision(revision);
    verb_call call = {id, clock_now_ms(), verb};
    return guard_run(handle, kind, apply_verb_alone, &call, sizeof call);
}

static hf_seat_state seat_state(const void *store, uint32_t seat, uint64_t now_ms)
{
    return sequential_seat_state(engine_of(store), seat, now_ms);
}

static hf_status read_count(void *store, hf_scope scope, uint32_t id, hf_count *out)
{
    *out = sequential_count(engine_of(store), scope, id, clock_now_ms());
    return HF_OK;
}

static void *create(const hf_sale_options *options)
{
    guarded_sale *sale = bench_allocate(1, sizeof *sale);
    sale->engine = sequential_create(options);
    return sale;
}

static void destroy(void *store)
{
    sequential_destroy(engine_of(store));
    free(store);
}

#define DEFINE_ENGINE(suffix, kind, how)                                                           \
    DEFINE_GUARDED_SALE(suffix, kind, "engine-" #suffix, "a full sequential engine " how,          \
                        RIVAL_FEATURES)
FOR_EACH_GUARD(DEFINE_ENGINE)
