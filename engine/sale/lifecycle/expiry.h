/* Lazy expiry: of a hold that a call meets, and of those that the deadline trees lead to.
 *
 * Why gone is final. A hold lapses only by a CAS from HELD to DEAD, and is sold only by a CAS from
 * HELD, so of the two exactly one happens, whatever clock readings their threads have. A renewal
 * does not touch the status, so the expiring thread first seals the deadline that it saw pass. */
#ifndef HOLDFAST_SALE_LIFECYCLE_EXPIRY_H
#define HOLDFAST_SALE_LIFECYCLE_EXPIRY_H

#include "sale/state/record.h"
#include "sale/stock/deadlines.h"

/* Whether the owner of a PENDING record has had its time. */
static inline bool attempt_is_overdue(const record *r, uint64_t now_ms)
{
    return (int64_t)now_ms - LOAD(&r->body.start_ms, ACQUIRE) >= HF_STALL_MS ||
           deadline_ms(deadline_load(r)) <= now_ms;
}

/* Expires the hold if it is due, or aborts its attempt if that is overdue. Returns its status if it
 * is then PENDING, HELD or SOLD, and otherwise one whose state is FREE. The id must have been read
 * from the sale; for a caller's id, use find_live_hold. */
status hfi_expire_if_due(call *c, hf_hold_id id);

/* The same, with the usual case inline. */
ALWAYS_INLINE status expire_if_due(call *c, hf_hold_id id)
{
    const record *r = record_of(c->sale, id);
    const status seen = status_load(r);
    const uint64_t due_ms = live_until_ms(r, seen, id);
    return LIKELY(due_ms == NEVER_MS || (due_ms && call_now_ms(c) < due_ms))
               ? seen
               : hfi_expire_if_due(c, id);
}

/* False if the id, which may be any number, names no held or sold hold once it is expired if due.
 */
ALWAYS_INLINE bool find_live_hold(call *c, hf_hold_id id, status *seen)
{
    if (!id_is_possible(c->sale, id))
        return false;
    *seen = expire_if_due(c, id);
    return status_is_live(*seen);
}

/* False only if no hold in that deadline tree is due. */
ALWAYS_INLINE bool any_may_be_due(const hf_sale *sale, uint32_t tree, uint64_t now_ms)
{
    const uint64_t bound = tree_root_bound(&sale->deadlines[tree]);
    return bound && NEVER_MS - bound <= now_ms;
}

size_t hfi_expire_due(call *c, uint32_t tree, size_t most);

/* Expires up to `most` of the due holds in one deadline tree, and says how many. */
ALWAYS_INLINE size_t expire_due(call *c, uint32_t tree, size_t most)
{
    return any_may_be_due(c->sale, tree, call_now_ms(c)) ? hfi_expire_due(c, tree, most) : 0;
}

/* The earliest deadline of any hold, or NEVER_MS. */
uint64_t hfi_next_deadline_ms(call *c);

#endif
