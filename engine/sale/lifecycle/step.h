/* Making one step over several records: a move, an offer, or the holding of a bundle.
 *
 * The thread that makes it pins each record, writes what that is to become, and makes it a member
 * of a joint (joint.h). When it has all that the step needs, one CAS on the joint decides for all.
 * Whatever happens, only that thread gives back what the step took, or what the step freed. */
#ifndef HOLDFAST_SALE_LIFECYCLE_STEP_H
#define HOLDFAST_SALE_LIFECYCLE_STEP_H

#include "sale/lifecycle/joint.h"

typedef struct step {
    joint *joint; /* a bundle's; otherwise NULL until there is a member */
    bool is_bundle;
    bool takes_stock;     /* its new holds do, as attempts; those of a move do not */
    uint32_t lifetime_ms; /* of a bundle */
    uint64_t due_ms;      /* of a bundle, on its first part's timeline */
    /* The start that each member is to have, in the order of joining; NULL: the one that it has. */
    const int64_t *starts_ms;
    joint_member *last;
    decision undecided;
    uint64_t epoch_ms; /* of the first member's timeline */
} step;

/* Adds a PENDING record that has been filled in, and is to have the state and the shape of
 * `granted`. False if a rival has aborted it; it is then no member. */
bool hfi_step_add_new(step *s, call *c, hf_hold_id id, status granted);

/* What a live hold is to become. With no lines, it is to end. */
typedef struct successor {
    const line *lines;
    uint32_t line_count;
    uint32_t trees;  /* further deadline trees that must lead to it */
    uint64_t due_ms; /* its deadline is cut to this; NEVER_MS: not at all */
} successor;

/* Pins and adds a live hold. HF_BUSY if its status is no longer `seen`, or HF_FULL. */
hf_status hfi_step_add_live(step *s, call *c, hf_hold_id id, status seen, const successor *next);

/* Decides the step: for it, if `so_far` is HF_OK and no rival has aborted it, and otherwise
 * against. Then every member is up to date. Returns `so_far`, HF_BUSY, HF_BEHIND or HF_FULL. */
hf_status hfi_step_decide(step *s, call *c, hf_status so_far);

/* Gives back what the members no longer need, and unpins them. If they are now a bundle, it
 * does nothing, and the caller counts the holds. */
void hfi_step_finish(step *s, bool made);

/* Makes a held hold a part of a bundle that is held from now on, at rest and outside the feed. The
 * caller's use of the joint becomes the bundle's. */
void hfi_step_restore_part(step *s, call *c, hf_hold_id id);

/* The hold that has a seat which was given away under this mark, or 0 if that hold has ended. The
 * answer is good only if the seat still has the mark afterwards. */
hf_hold_id hfi_seat_receiver(const hf_sale *sale, uint32_t seat, uint64_t mark);

#endif
