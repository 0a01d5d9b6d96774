/* Reading a hold that other threads may be changing. */
#ifndef HOLDFAST_SALE_CALLS_INSPECT_H
#define HOLDFAST_SALE_CALLS_INSPECT_H

#include "sale/state/record.h"
#include "sale/state/thread.h"

/* The hold as of `seen`, provided that the status is still `seen` afterwards. */
hf_hold hfi_describe(call *c, const record *r, status seen);

/* Whether a caller's revision is out of date, on the same condition. */
ALWAYS_INLINE bool revision_differs(const record *r, status seen, uint32_t revision)
{
    return revision != HF_ANY_REVISION &&
           revision != LOAD(&r->body.revision[status_set(seen)], ACQUIRE);
}

/* Neither an entry of the waiting list nor a held part of a bundle can be given other lines. */
static inline bool takes_changes(status seen)
{
    return !(seen.bits & STATUS_WAITING) && !status_is_part(seen);
}

/* hf_sale_inspect, within a call. */
hf_status hfi_inspect(call *c, hf_hold_id id, hf_hold *out, hf_line *lines, uint32_t room);

#endif
