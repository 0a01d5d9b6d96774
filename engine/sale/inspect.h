/* Reading a hold that other threads may be changing. */
#ifndef HOLDFAST_SALE_INSPECT_H
#define HOLDFAST_SALE_INSPECT_H

#include "sale/records.h"

/* As of `seen`, provided that the status is still `seen` afterwards. */
hf_hold hfi_describe(call *c, const record *r, status seen);

/* hf_sale_inspect, within a call. */
hf_status hfi_inspect(call *c, hf_hold_id id, hf_hold *out, hf_line *lines, uint32_t room);

static inline uint32_t ms_between(uint64_t now_ms, uint64_t due_ms)
{
    return due_ms <= now_ms               ? 0
           : due_ms - now_ms < UINT32_MAX ? (uint32_t)(due_ms - now_ms)
                                          : UINT32_MAX;
}

#endif
