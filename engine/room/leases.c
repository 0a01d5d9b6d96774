#include "room/leases.h"

#define EXPIRED (UINT64_C(1) << 63)

static uint64_t lease_word(uint64_t status, uint64_t deadline_ms)
{
    return (status_generation(status) << TIME_BITS | deadline_ms) & ~EXPIRED;
}

lease hfi_lease_read(const place *p)
{
    lease seen;
    seen.status = cell_value(&p->status);
    /* Acquires from replace(). A thread that sees a later generation here will therefore also find
     * that its attempt is no longer valid. */
    seen.word = LOAD(&p->lease, ACQUIRE);
    const bool applies = (seen.word & ~EXPIRED & ~TIME_MAX_MS) == lease_word(seen.status, 0);
    seen.deadline_ms = applies ? seen.word & TIME_MAX_MS : cell_value(&p->first_deadline_ms);
    seen.expired = applies && seen.word & EXPIRED;
    return seen;
}

static bool replace(room_call *c, place *p, uint64_t before, uint64_t after)
{
    if (txn_is_valid(&c->tx) &&
        (before == after || CAS(&p->lease, &before, after, ACQ_REL, RELAXED)))
        return true;
    txn_abandon(&c->tx);
    return false;
}

bool hfi_lease_renew(room_call *c, place *p, lease seen, uint64_t deadline_ms)
{
    if (deadline_ms <= seen.deadline_ms)
        return txn_is_valid(&c->tx);
    return replace(c, p, seen.word, lease_word(seen.status, deadline_ms));
}

bool hfi_lease_mark_expired(room_call *c, place *p, lease seen)
{
    return replace(c, p, seen.word, lease_word(seen.status, seen.deadline_ms) | EXPIRED);
}

bool hfi_lease_reset(room_call *c, place *p)
{
    const lease seen = hfi_lease_read(p);
    return replace(c, p, seen.word, lease_word(seen.status, 0));
}
