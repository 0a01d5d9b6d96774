/* The one function that changes a record's status.
 *
 *     FREE --> PENDING --> HELD --> SOLD         attempt.h, keep.c
 *      ^          |         |        |
 *      |          v         v        v
 *      +--------------- DEAD --------+           give_back.h, expiry.c
 *
 * A change (calls/change.c) moves the phase of a HELD or SOLD record. If its hold ends meanwhile,
 * the record waits as FINISHED until the change is done with it. A joint step (step.h) does the
 * same for each of its members. */
#ifndef HOLDFAST_SALE_LIFECYCLE_COMMIT_H
#define HOLDFAST_SALE_LIFECYCLE_COMMIT_H

#include "sale/state/record.h"

typedef enum contention {
    CONTESTED, /* another thread may move the status first */
    UNCONTESTED,
} contention;

/* Moves the status from `from` to `to`. False if another thread moved it first. */
ALWAYS_INLINE bool commit(record *r, status from, status to, contention rivals)
{
    uint64_t expected = from.bits;
    if (rivals == CONTESTED)
        return CAS(&r->status, &expected, to.bits, SEQ_CST, RELAXED);
    /* Releases the record to the next thread that commits from this status. */
    STORE(&r->status, to.bits, RELEASE);
    return true;
}

ALWAYS_INLINE bool commit_state(record *r, status from, record_state state)
{
    return commit(r, from, status_with_state(from, state), CONTESTED);
}

ALWAYS_INLINE bool commit_phase(record *r, status from, change_phase phase)
{
    return commit(r, from, status_with_phase(from, phase), CONTESTED);
}

#endif
