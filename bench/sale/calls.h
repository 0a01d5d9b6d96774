/* What a variant of FAMILY_SALE answers.
 *
 * These are Holdfast's own signatures, so its variant points straight into the shared library and
 * every variant costs one indirect call. A rival receives its store or connection as `sale`.
 *
 * A cart is 1 to MAX_CART adjacent seats in ascending order, or one pool line. Of `out`, workloads
 * read only the id; `why`, and confirm's `out`, are NULL; the revision is HF_ANY_REVISION.
 * A hold that answers HF_BUSY is asked for again. */
#ifndef BENCH_SALE_CALLS_H
#define BENCH_SALE_CALLS_H

#include "driver/variant.h"

enum {
    MAX_CART = 8
};

typedef struct sale_calls {
    hf_status (*hold)(hf_sale *sale, const hf_request *request, hf_hold *out, hf_refusal *why);
    hf_status (*confirm)(hf_sale *sale, hf_hold_id id, uint32_t revision, hf_hold *out);
    hf_status (*release)(hf_sale *sale, hf_hold_id id, uint32_t revision);
    hf_status (*cancel)(hf_sale *sale, hf_hold_id id, uint32_t revision);

    /* For the check, with no other call in flight. Only held plus sold is read from a count, which
     * is asked only of a pool, a quota or a sale that has a capacity. The audit is optional. */
    hf_status (*seat_states)(const hf_sale *sale, uint32_t first, uint32_t count, uint8_t *states);
    hf_status (*count)(hf_sale *sale, hf_scope scope, uint32_t id, hf_count *out);
    hf_status (*audit)(hf_sale *sale, hf_error *error);
} sale_calls;

#endif
