/* All seats behind one spinning guard, of each kind. A call first looks at its seat, and goes
 * through the guard only if it has something to write, so refusals and reads never wait. */
#include "locks/guard.h"
#include "table/rules.h"

#include <stdlib.h>

typedef struct guarded_table {
    guard guard;
    alignas(CACHE_LINE) _Atomic uint64_t words[];
} guarded_table;

typedef struct guarded_call {
    uint32_t seat;
    uint64_t seen, next;
} guarded_call;

static inline hf_status write_alone(void *store, void *argument)
{
    const guarded_call *call = argument;
    return write_if_unchanged(&((guarded_table *)store)->words[call->seat], call->seen, call->next)
               ? HF_OK
               : HF_BUSY;
}

ALWAYS_INLINE hf_status apply(void *handle, guard_kind kind, uint32_t seat, seat_call *call)
{
    guarded_table *table = guard_store(handle, kind);
    for (;;) {
        const uint64_t seen = atomic_load_explicit(&table->words[seat], memory_order_acquire);
        guarded_call change = {seat, seen, seen};
        const hf_status status = decide(call, &change.next);
        if (change.next == seen ||
            guard_run(handle, kind, write_alone, &change, sizeof change) == HF_OK)
            return status;
    }
}

#define DEFINE_GUARDED_TABLE(suffix, kind, how)                                                    \
    ALWAYS_INLINE hf_status suffix##_apply(void *handle, uint32_t seat, seat_call *call)           \
    {                                                                                              \
        return apply(handle, kind, seat, call);                                                    \
    }                                                                                              \
    DEFINE_TABLE_CALLS(suffix##_apply);                                                            \
    static void *suffix##_create(const void *options)                                              \
    {                                                                                              \
        const size_t bytes = sizeof(guarded_table) + seats_in(options) * sizeof(uint64_t);         \
        return guard_init(bench_allocate(1, bytes), kind);                                         \
    }                                                                                              \
    static void suffix##_destroy(void *store)                                                      \
    {                                                                                              \
        guard_destroy(store, kind);                                                                \
        free(store);                                                                               \
    }                                                                                              \
    static const variant suffix##_variant = {                                                      \
        .name = "table-" #suffix,                                                                  \
        .summary = "every write " how,                                                             \
        .family = FAMILY_TABLE,                                                                    \
        .calls = &suffix##_apply_calls,                                                            \
        .features = FEATURE_EXPIRY,                                                                \
        .create = suffix##_create,                                                                 \
        .destroy = suffix##_destroy,                                                               \
        GUARD_VARIANT_FIELDS(kind),                                                                \
    };                                                                                             \
    REGISTER_VARIANT(suffix##_variant)
FOR_EACH_SPINNING_GUARD(DEFINE_GUARDED_TABLE)
