/* Taking and freeing records.
 *
 * Only the commit from FREE to PENDING makes a record somebody's. The threads' hints and the free
 * list merely say where to try, so they may be out of date. Any thread may try another's hints, so
 * no record is out of reach because the thread that freed it has gone idle. */
#ifndef HOLDFAST_SALE_LIFECYCLE_RECORDS_H
#define HOLDFAST_SALE_LIFECYCLE_RECORDS_H

#include "sale/lifecycle/commit.h"
#include "sale/state/thread.h"

/* Makes the record PENDING and returns the new hold's id, or 0 if it is not free. */
ALWAYS_INLINE hf_hold_id record_try(hf_sale *sale, uint32_t index)
{
    record *r = &sale->records[index];
    const status seen = {LOAD(&r->status, RELAXED)};
    if (UNLIKELY(status_state(seen) != FREE) && seen.bits)
        return 0;
    const status pending = status_new(record_generation(sale, seen, index) + 1, PENDING);
    if (!commit(r, seen, pending, CONTESTED))
        return 0;
    return seat_word(PLAIN, status_generation(pending), index);
}

ALWAYS_INLINE hf_hold_id record_take_hinted(const call *c)
{
    thread_state *own = c->thread;
    while (own->hint_count) {
        own->hint_count--;
        const uint32_t hint = LOAD_OWN(&own->hints[own->hint_count]);
        const hf_hold_id id = record_try(c->sale, hint - 1);
        if (LIKELY(id))
            return id;
    }
    return 0;
}

hf_hold_id hfi_record_find(hf_sale *sale, thread_state *thread);

/* Makes some record PENDING and returns its hold's id, or 0 if none is free. */
ALWAYS_INLINE hf_hold_id record_take(const call *c)
{
    const hf_hold_id id = record_take_hinted(c);
    return LIKELY(id) ? id : hfi_record_find(c->sale, c->thread);
}

void hfi_record_list_as_free(hf_sale *sale, uint32_t index);

/* For the feed's reader, once it has seen a kept record; see feed/log.h. */
void hfi_record_stop_keeping(hf_sale *sale, uint32_t index);

/* For a call that has found no free record. HF_FULL if none is kept for the feed's reader, and
 * HF_BEHIND if some are. If the feed has stopped, it frees them instead, and answers HF_OK. */
hf_status hfi_free_kept_records(hf_sale *sale);

/* For the last call that uses the record of an ended hold: whether the feed's reader is to free it.
 */
bool hfi_record_leave_to_reader(record *r);

/* Only for the record's last user, when no other thread can move its status from `last`. */
ALWAYS_INLINE void record_free(const call *c, uint32_t index, status last)
{
    thread_state *own = c->thread;
    const status freed = status_new(status_generation(last), FREE);
    (void)commit(&c->sale->records[index], last, freed, UNCONTESTED);
    if (c->is_private && LIKELY(own->hint_count < RECORD_HINTS)) {
        const uint32_t slot = own->hint_count++;
        STORE(&own->hints[slot], index + 1, RELEASE);
    } else {
        hfi_record_list_as_free(c->sale, index);
    }
}

#endif
