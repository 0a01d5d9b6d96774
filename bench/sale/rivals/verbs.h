/* Confirm, release and cancel, which a rival writes as one function of the verb. */
#ifndef BENCH_SALE_RIVALS_VERBS_H
#define BENCH_SALE_RIVALS_VERBS_H

#include "sale/calls.h"

/* For a rival's entry points: everything in their file is compiled into them, for their constants.
 */
#define INLINE_CALLEES __attribute__((flatten))

#define RIVAL_FEATURES (FEATURE_EXPIRY | FEATURE_POOLS | FEATURE_QUOTAS | FEATURE_BUYERS)

typedef enum hold_verb {
    HOLD_CONFIRM,
    HOLD_RELEASE,
    HOLD_CANCEL,
} hold_verb;

/* Whether the verb changes a live hold that is, or is not, sold. */
ALWAYS_INLINE bool verb_applies(hold_verb verb, bool sold)
{
    return sold == (verb == HOLD_CANCEL);
}

/* The answer where it does not. A repeated confirm succeeds. */
ALWAYS_INLINE hf_status verb_answer_unchanged(hold_verb verb)
{
    return verb == HOLD_CONFIRM ? HF_OK : verb == HOLD_RELEASE ? HF_ALREADY_SOLD : HF_NOT_SOLD;
}

/* No rival has amend, so a hold is always at its first revision. */
ALWAYS_INLINE hf_status check_revision(uint32_t revision)
{
    if (revision == HF_ANY_REVISION || revision == 1)
        return HF_OK;
    return revision ? HF_CHANGED : HF_INVALID;
}

/* Defines prefix_confirm, prefix_release and prefix_cancel from:
 * hf_status apply(void *handle, hf_hold_id id, uint32_t revision, hold_verb verb). */
#define DEFINE_HOLD_VERBS(prefix, apply)                                                           \
    INLINE_CALLEES static hf_status prefix##_confirm(hf_sale *sale, hf_hold_id id,                 \
                                                     uint32_t revision, hf_hold *out)              \
    {                                                                                              \
        (void)out;                                                                                 \
        return apply(sale, id, revision, HOLD_CONFIRM);                                            \
    }                                                                                              \
    INLINE_CALLEES static hf_status prefix##_release(hf_sale *sale, hf_hold_id id,                 \
                                                     uint32_t revision)                            \
    {                                                                                              \
        return apply(sale, id, revision, HOLD_RELEASE);                                            \
    }                                                                                              \
    INLINE_CALLEES static hf_status prefix##_cancel(hf_sale *sale, hf_hold_id id,                  \
                                                    uint32_t revision)                             \
    {                                                                                              \
        return apply(sale, id, revision, HOLD_CANCEL);                                             \
    }

#endif
