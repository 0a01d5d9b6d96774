/* Following a joint (state/joint.h), and deciding for a bundle that is held.
 *
 * Why it is one step. A member's status moves on only in the way that the decision says. Any call
 * that meets a member brings it up to date first, so none acts on a state that the decision has
 * left behind, and none waits for the thread that decided. A call that would end or sell a member
 * of an undecided step aborts the step. A call that only reads leaves it alone, so two steps cannot
 * keep aborting each other.
 *
 * The members of a bundle stay pinned until its last user leaves. That keeps the list of members
 * whole, and their sales in memory, for every thread that is walking it. */
#ifndef HOLDFAST_SALE_LIFECYCLE_JOINT_H
#define HOLDFAST_SALE_LIFECYCLE_JOINT_H

#include "sale/state/joint.h"
#include "sale/state/thread.h"

/* `seen` has STATUS_JOINT. False if it is up to date. Otherwise this takes one step towards that,
 * and the caller reads the status again. It aborts a step that is overdue, and lapses a bundle that
 * is due. */
bool hfi_joint_follow(call *c, hf_hold_id id, status seen);

/* Brings every member of a joint that is decided up to date. The caller keeps them pinned. */
void hfi_joint_follow_all(call *c, joint *j);

/* Aborts the step that `seen`, which has STATUS_JOINT, is in, unless that is decided. */
void hfi_joint_abort(const hf_sale *sale, hf_hold_id id, status seen);

/* Each is for any live hold that is up to date, and acts on all of a bundle. False if the caller
 * must read the status again. */
bool hfi_end_any(call *c, hf_hold_id id, status seen, ending how);
bool hfi_sell_any(call *c, hf_hold_id id, status seen);

/* Moves the deadline of a bundle that was read as held. `due_ms` is on the caller's timeline. */
bool hfi_bundle_renew(call *c, const joint_reading *held, uint64_t due_ms);

/* A joint for a new bundle, with the caller as its one user, or NULL. */
joint *hfi_bundle_take(joint_pool *pool);

/* Makes the caller a user, unless there is none. The joint may by now be another bundle's. */
bool hfi_bundle_enter(joint *j);

/* The last user to leave unpins the members and frees the joint. */
void hfi_bundle_leave(joint_pool *pool, joint *j);

/* Counts a record as pinned by a bundle, or with `sign` -1 as no longer. After that, the sale may
 * be freed at once. */
void hfi_count_part(const call *c, int64_t sign);

#endif
