/* A visitor's deadline, which a poll can renew without a transaction.
 *
 * A place's lease word is expired:1 | generation:25 | deadline:38, and is changed by
 * compare-and-swap. It applies only while its generation is the place's. So a transaction cancels a
 * lease by starting a new generation, and the place's first_deadline_ms applies until a renewal.
 *
 * A poll moves the deadline later. A call that finds the deadline past marks the lease expired
 * before it frees the place. Both swap the same word, so if they race, exactly one wins.
 *
 * A call swaps the word only after checking that the attempt in which it read the word is still
 * valid, and the word never returns to an earlier value. So a swap by a thread that stalled after
 * that check either fails, or writes a generation that no longer applies. */
#ifndef HOLDFAST_ROOM_LEASES_H
#define HOLDFAST_ROOM_LEASES_H

#include "room/state.h"

/* What a call saw of a place. */
typedef struct lease {
    uint64_t word;
    uint64_t status;
    uint64_t deadline_ms;
    bool expired;
} lease;

lease hfi_lease_read(const place *p);

static inline bool lease_has_lapsed(lease seen, uint64_t now_ms)
{
    return seen.expired || now_ms >= seen.deadline_ms;
}

/* Each call below is false if the attempt is no longer valid, or the word is no longer the one that
 * was seen. The attempt then cannot commit. */

/* Makes the lease last at least until `deadline_ms`. */
bool hfi_lease_renew(room_call *c, place *p, lease seen, uint64_t deadline_ms);

/* Makes sure that no poll renews the lease. */
bool hfi_lease_mark_expired(room_call *c, place *p, lease seen);

/* Brings the word of a free place up to the place's generation. A word that was never rewritten
 * would apply again once its 25 bits of generation had wrapped. */
bool hfi_lease_reset(room_call *c, place *p);

#endif
