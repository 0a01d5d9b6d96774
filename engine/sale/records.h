/* Taking and freeing records.
 *
 * Only the CAS from FREE to PENDING makes a record somebody's. The lanes' hints and the stack
 * merely say where to try, so they may be stale, and any thread may try another lane's hints: no
 * record is out of reach because the thread that freed it has gone idle. */
#ifndef HOLDFAST_SALE_RECORDS_H
#define HOLDFAST_SALE_RECORDS_H

#include "sale/lane.h"

ALWAYS_INLINE status status_load(const record *r)
{
    /* Acquires the body that the CAS to HELD, SOLD or COMMITTED released. */
    return (status){LOAD(&r->status, SEQ_CST)};
}

ALWAYS_INLINE bool status_swap(record *r, status from, status to)
{
    return CAS(&r->status, &from.bits, to.bits, SEQ_CST, RELAXED);
}

ALWAYS_INLINE deadline deadline_load(const record *r)
{
    return (deadline){LOAD(&r->deadline, SEQ_CST)};
}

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
                                                : status_serial(seen) == word_serial(id);
}

/* The id of the hold whose status `seen` is; a later one's if the record has moved on. */
static inline hf_hold_id record_id(const record *r, status seen, uint32_t index)
{
    return seen.bits & STATUS_CHANGED ? LOAD(&r->body.id, ACQUIRE)
                                      : seat_word(PLAIN, status_serial(seen), index);
}

/* Serials start at random, so that ids of other sales and earlier processes name nothing. */
static inline uint64_t record_serial(const hf_sale *sale, status seen, uint32_t index)
{
    return LIKELY(seen.bits) ? status_serial(seen) : hash_mix(sale->serial_seed + index);
}

/* No record from here on has been used. */
static inline uint32_t records_end(const hf_sale *sale)
{
    const uint32_t issued = LOAD(&sale->record_slab.issued, ACQUIRE);
    return issued > sale->restored_end ? issued : sale->restored_end;
}

/* The new hold's id, or 0. */
ALWAYS_INLINE hf_hold_id record_try(hf_sale *sale, uint32_t index)
{
    record *r = &sale->records[index];
    const status seen = {LOAD(&r->status, RELAXED)};
    const status pending = status_new(record_serial(sale, seen, index) + 1, PENDING);
    /* Acquires the record that record_free released. */
    if (status_state(seen) > FREE || !status_swap(r, seen, pending))
        return 0;
    return seat_word(PLAIN, status_serial(pending), index);
}

ALWAYS_INLINE hf_hold_id record_take_hinted(const call *c)
{
    lane *own = c->lane;
    while (own->hint_count) {
        const uint32_t hint = atomic_load_explicit(&own->hints[--own->hint_count], RELAXED);
        const hf_hold_id id = record_try(c->sale, hint - 1);
        if (LIKELY(id))
            return id;
    }
    return 0;
}

hf_hold_id hfi_record_find(const call *c);

/* Makes a record PENDING and returns its hold's id, or 0 if none is free. */
ALWAYS_INLINE hf_hold_id record_take(const call *c)
{
    const hf_hold_id id = record_take_hinted(c);
    return LIKELY(id) ? id : hfi_record_find(COPY_OF(c));
}

void hfi_record_stack(hf_sale *sale, uint32_t index);

/* Only for the record's last user, when nobody else can want to move its status. */
ALWAYS_INLINE void record_free(const call *c, uint32_t index, uint64_t serial)
{
    lane *own = c->lane;
    STORE(&c->sale->records[index].status, status_new(serial, FREE).bits, RELEASE);
    if (c->alone && LIKELY(own->hint_count < SHELF_ITEMS)) {
        const uint32_t slot = own->hint_count++;
        STORE(&own->hints[slot], index + 1, RELEASE);
    } else {
        hfi_record_stack(c->sale, index);
    }
}

#endif
