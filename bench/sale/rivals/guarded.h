/* Makes a sale variant out of a sequential store and a kind of guard. The file that uses
 * DEFINE_GUARDED_SALE first defines:
 *
 *     hf_status hold(void *handle, guard_kind, const hf_request *, hf_hold *out);
 *     hf_status apply_verb(void *handle, guard_kind, hf_hold_id, uint32_t revision, hold_verb);
 *     hf_seat_state seat_state(const void *store, uint32_t seat, uint64_t now_ms);
 *     hf_status read_count(void *store, hf_scope, uint32_t id, hf_count *out);
 *     void *create(const hf_sale_options *);
 *     void destroy(void *store);
 *
 * The first two go through guard_run. The others are called with no other call in flight. */
#ifndef BENCH_SALE_RIVALS_GUARDED_H
#define BENCH_SALE_RIVALS_GUARDED_H

#include "driver/clock.h"
#include "locks/guard.h"
#include "sale/rivals/verbs.h"

#define DEFINE_GUARDED_SALE(suffix, kind, full_name, about, supported)                             \
    INLINE_CALLEES static hf_status suffix##_hold(hf_sale *sale, const hf_request *request,        \
                                                  hf_hold *out, hf_refusal *why)                   \
    {                                                                                              \
        (void)why;                                                                                 \
        return hold(sale, kind, request, out);                                                     \
    }                                                                                              \
    ALWAYS_INLINE hf_status suffix##_apply(void *handle, hf_hold_id id, uint32_t revision,         \
                                           hold_verb verb)                                         \
    {                                                                                              \
        return apply_verb(handle, kind, id, revision, verb);                                       \
    }                                                                                              \
    DEFINE_HOLD_VERBS(suffix, suffix##_apply)                                                      \
    static hf_status suffix##_seat_states(const hf_sale *sale, uint32_t first, uint32_t count,     \
                                          uint8_t *states)                                         \
    {                                                                                              \
        const uint64_t now_ms = clock_now_ms();                                                    \
        for (uint32_t i = 0; i < count; i++)                                                       \
            states[i] = (uint8_t)seat_state(guard_store((void *)sale, kind), first + i, now_ms);   \
        return HF_OK;                                                                              \
    }                                                                                              \
    static hf_status suffix##_count(hf_sale *sale, hf_scope scope, uint32_t id, hf_count *out)     \
    {                                                                                              \
        return read_count(guard_store(sale, kind), scope, id, out);                                \
    }                                                                                              \
    static void *suffix##_create(const void *options)                                              \
    {                                                                                              \
        return guard_init(create(options), kind);                                                  \
    }                                                                                              \
    static void suffix##_destroy(void *store)                                                      \
    {                                                                                              \
        guard_destroy(store, kind);                                                                \
        destroy(store);                                                                            \
    }                                                                                              \
    static const variant suffix##_variant = {                                                      \
        .name = (full_name),                                                                       \
        .summary = (about),                                                                        \
        .family = FAMILY_SALE,                                                                     \
        .calls = &(const sale_calls){suffix##_hold, suffix##_confirm, suffix##_release,            \
                                     suffix##_cancel, suffix##_seat_states, suffix##_count, NULL}, \
        .features = (supported),                                                                   \
        .create = suffix##_create,                                                                 \
        .destroy = suffix##_destroy,                                                               \
        GUARD_VARIANT_FIELDS(kind),                                                                \
    };                                                                                             \
    REGISTER_VARIANT(suffix##_variant)

#endif
