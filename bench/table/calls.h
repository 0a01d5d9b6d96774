/* What a variant of FAMILY_TABLE answers.
 *
 * These are Holdfast's own signatures, so its variant points straight into the shared library and
 * every variant costs one indirect call. A rival receives its store or connection as `table`.
 * It may answer HF_BUSY, and is then called again. */
#ifndef BENCH_TABLE_CALLS_H
#define BENCH_TABLE_CALLS_H

#include "driver/variant.h"

typedef struct table_calls {
    hf_status (*claim)(hf_table *table, uint32_t seat, uint64_t holder, uint32_t ttl_ms);
    hf_status (*confirm)(hf_table *table, uint32_t seat, uint64_t holder, bool *repeat);
    hf_status (*release)(hf_table *table, uint32_t seat, uint64_t holder);
    hf_status (*cancel)(hf_table *table, uint32_t seat, uint64_t holder);
    hf_status (*peek)(hf_table *table, uint32_t seat, hf_seat *out);
} table_calls;

#endif
