/* Lazy expiry: of a hold that a call meets, and of those that the deadline trees lead to.
 *
 * Why gone is final. A hold lapses only by a CAS from HELD to DEAD, and is sold only by a CAS from
 * HELD, so of the two exactly one happens, whatever clock readings their threads have. A renewal
 * does not touch the status, so the expirer first seals the deadline that it saw pass. */
#ifndef HOLDFAST_SALE_EXPIRY_H
#define HOLDFAST_SALE_EXPIRY_H

#include "sale/counters.h"
#include "sale/records.h"

enum {
    ALL_HOLDS = 0
};

/* Whether the owner of a PENDING record has had its time. */
static inline bool attempt_is_overdue(const record *r, uint64_t now_ms)
{
    return (int64_t)now_ms - LOAD(&r->body.start_ms, ACQUIRE) >= HF_STALL_MS ||
           deadline_ms(deadline_load(r)) <= now_ms;
}

/* Expires the hold if it is due, or aborts its attempt if that is overdue. Returns its status if it
 * is PENDING, HELD or SOLD, and otherwise one whose state is FREE. The id must have been read from
 * the sale; for a caller's, use settle_granted. */
status hfi_settle(call *c, hf_hold_id id);

/* For a hold that was never changed: its deadline, or NEVER_MS if it is sold. Otherwise 0. */
ALWAYS_INLINE uint64_t standing_until_ms(const record *r, status seen, hf_hold_id id)
{
    const uint64_t rest =
        (seen.bits ^ status_new(word_serial(id), FRESH).bits) & ~(uint64_t)STATUS_SIMPLE;
    if (rest != HELD)
        return rest == SOLD ? NEVER_MS : 0;
    const deadline due = deadline_load(r);
    return deadline_belongs_to(due, id) ? deadline_ms(due) : 0;
}

ALWAYS_INLINE status settle(call *c, hf_hold_id id)
{
    const record *r = record_of(c->sale, id);
    const status seen = status_load(r);
    const uint64_t due_ms = standing_until_ms(r, seen, id);
    return LIKELY(due_ms == NEVER_MS || (due_ms && call_now_ms(c) < due_ms)) ? seen
                                                                             : hfi_settle(c, id);
}

/* False if the id, which may be any number, names no held or sold hold. */
ALWAYS_INLINE bool settle_granted(call *c, hf_hold_id id, status *seen)
{
    if (!id_is_possible(c->sale, id))
        return false;
    *seen = settle(c, id);
    return status_is_live(*seen);
}

/* The trees keep maxima, and 0 in a new tree must mean that nothing is ever due. */
static inline uint64_t urgency(uint64_t due_ms)
{
    return NEVER_MS - due_ms;
}

static inline uint32_t tree_of_scope(const hf_sale *sale, uint32_t scope)
{
    return sale->scope_trees[scope];
}

/* The trees, past the first, that lead to a hold with this demand. */
ALWAYS_INLINE uint32_t trees_of_demand(const hf_sale *sale, const demand *d)
{
    uint32_t trees = 0;
    for (uint32_t i = 0; i < d->count; i++)
        trees |= 1U << tree_of_scope(sale, d->needs[i].scope);
    return trees;
}

/* Comes after the record shows its deadline and trees, and a fence, and before it is published. */
ALWAYS_INLINE void deadline_enter(const hf_sale *sale, hf_hold_id id, uint32_t trees,
                                  uint64_t due_ms)
{
    const uint32_t leaf = word_index(id) / RECORDS_PER_LEAF;
    tree_widen(&sale->deadlines[ALL_HOLDS], TREE_OF_MAXIMA, leaf, urgency(due_ms));
    for (; trees; trees &= trees - 1)
        tree_widen(&sale->deadlines[__builtin_ctz(trees)], TREE_OF_MAXIMA, leaf, urgency(due_ms));
}

size_t hfi_retire_due(call *c, uint32_t which, size_t most);

/* Expires up to `most` of the due holds in one tree, and says how many. */
ALWAYS_INLINE size_t retire_due(call *c, uint32_t which, size_t most)
{
    const uint64_t bound = tree_root_bound(&c->sale->deadlines[which]);
    return bound && bound >= urgency(call_now_ms(c)) ? hfi_retire_due(c, which, most) : 0;
}

/* The earliest deadline of any hold, or NEVER_MS. */
uint64_t hfi_next_deadline_ms(call *c);

#endif
