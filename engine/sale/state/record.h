/* Reading a record's status and deadline, and telling whose they are. */
#ifndef HOLDFAST_SALE_STATE_RECORD_H
#define HOLDFAST_SALE_STATE_RECORD_H

#include "sale/state/sale.h"

ALWAYS_INLINE status status_load(const record *r)
{
    /* Acquires the body that the commit to HELD, SOLD or COMMITTED released. */
    return (status){LOAD(&r->status, SEQ_CST)};
}

/* If so, all that was read from the record since `seen` belongs to that status. */
ALWAYS_INLINE bool status_is_still(const record *r, status seen)
{
    return status_load(r).bits == seen.bits;
}

ALWAYS_INLINE deadline deadline_load(const record *r)
{
    return (deadline){LOAD(&r->deadline, SEQ_CST)};
}

/* The record that an id or a seat word points at. */
ALWAYS_INLINE record *record_of(const hf_sale *sale, uint64_t word)
{
    return &sale->records[word_index(word)];
}

ALWAYS_INLINE bool id_is_possible(const hf_sale *sale, hf_hold_id id)
{
    return word_kind(id) == PLAIN && word_index(id) < sale->max_holds;
}

/* Whether `seen`, just read from `r`, is a status of that hold. */
ALWAYS_INLINE bool status_is_of(const record *r, status seen, hf_hold_id id)
{
    return UNLIKELY(seen.bits & STATUS_CHANGED) ? LOAD(&r->body.id, ACQUIRE) == id
                                                : status_generation(seen) == word_generation(id);
}

/* The id of the hold whose status `seen` is, or that of a later hold if the record has moved on. */
static inline hf_hold_id record_id(const record *r, status seen, uint32_t index)
{
    return seen.bits & STATUS_CHANGED ? LOAD(&r->body.id, ACQUIRE)
                                      : seat_word(PLAIN, status_generation(seen), index);
}

/* Generations start at random, so that ids of other sales and earlier processes name nothing. */
static inline uint64_t record_generation(const hf_sale *sale, status seen, uint32_t index)
{
    return LIKELY(status_state(seen) != FRESH) ? status_generation(seen)
                                               : hash_mix(sale->generation_seed + index);
}

/* No record from here on has been used. */
static inline uint32_t records_end(const hf_sale *sale)
{
    const uint32_t issued = LOAD(&sale->record_supply.issued, ACQUIRE);
    return issued > sale->restored_end ? issued : sale->restored_end;
}

/* The records that a leaf of a deadline tree or a waiting list stands for. */
static inline span leaf_records(const hf_sale *sale, uint32_t leaf)
{
    const uint32_t first = leaf * RECORDS_PER_LEAF, end = first + RECORDS_PER_LEAF;
    return (span){first, end < sale->max_holds ? end : sale->max_holds};
}

/* If `seen` shows that hold as held, its deadline; if as sold, NEVER_MS; otherwise 0. It is
 * also 0 if the answer rests with a joint. */
ALWAYS_INLINE uint64_t live_until_ms(const record *r, status seen, hf_hold_id id)
{
    if (UNLIKELY(seen.bits & STATUS_CHANGED)
            ? seen.bits & STATUS_JOINT || !status_is_of(r, seen, id)
            : UNLIKELY(!status_is_of(r, seen, id)))
        return 0;
    if (status_state(seen) != HELD)
        return status_state(seen) == SOLD ? NEVER_MS : 0;
    const deadline due = deadline_load(r);
    return deadline_belongs_to(due, id) ? deadline_ms(due) : 0;
}

#endif
