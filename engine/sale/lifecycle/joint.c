#include "sale/lifecycle/joint.h"

#include "sale/lifecycle/give_back.h"
#include "sale/lifecycle/keep.h"

/* ---- a bundle's users ---- */

joint *hfi_bundle_take(joint_pool *pool)
{
    uint32_t item = hfi_free_list_pop(&pool->returned);
    for (uint32_t issued = LOAD(&pool->issued, RELAXED); !item && issued < pool->capacity;)
        if (CAS(&pool->issued, &issued, issued + 1, RELAXED, RELAXED))
            item = issued + 1;
    if (!item)
        return NULL;
    joint *j = &pool->joints[item - 1];
    STORE(&j->first, NULL, RELAXED);
    STORE(&j->users, 1, RELEASE);
    return j;
}

bool hfi_bundle_enter(joint *j)
{
    uint32_t users = LOAD(&j->users, RELAXED);
    while (users && !CAS(&j->users, &users, users + 1, ACQUIRE, RELAXED)) {
    }
    return users != 0;
}

void hfi_count_part(const call *c, int64_t sign)
{
    _Atomic uint64_t *parts = &c->thread->stats[STAT_PARTS];
    /* Releases all that this thread did in the sale to the one that frees it. */
    if (c->is_private)
        STORE(parts, LOAD_OWN(parts) + (uint64_t)sign, RELEASE);
    else
        ADD(parts, (uint64_t)sign, RELEASE);
}

void hfi_bundle_leave(joint_pool *pool, joint *j)
{
    if (SUB(&j->users, 1, ACQ_REL) != 1)
        return;
    pinned next = {0};
    for (bool more = next_pinned(j, &next); more;) {
        const pinned at = next;
        more = next_pinned(j, &next);
        const call c = call_begin(at.sale);
        hfi_change_close(&c, word_index(at.id));
        hfi_count_part(&c, -1);
    }
    hfi_free_list_push(&pool->returned, (uint32_t)(j - pool->joints) + 1);
}

/* ---- deciding ---- */

static bool decide_for_bundle(call *c, const joint_reading *held, verdict next, uint64_t ms)
{
    joint *j = held->joint;
    if (!hfi_bundle_enter(j))
        return false;
    const bool won = decide(j, held->decision, decision_with(held->decision, next, ms));
    if (won)
        hfi_joint_follow_all(c, j);
    if (won && next != BUNDLE_HELD)
        SUB(&j->users, 1, RELEASE);
    hfi_bundle_leave(c->sale->bundles, j);
    return won;
}

bool hfi_bundle_renew(call *c, const joint_reading *held, uint64_t due_ms)
{
    return decide_for_bundle(c, held, BUNDLE_HELD, clamp_ms((int64_t)due_ms - held->time));
}

static void abort_if_undecided(const joint_reading *now)
{
    if (decision_verdict(now->decision) == UNDECIDED)
        (void)decide(now->joint, now->decision, decision_with(now->decision, ABORTED, 0));
}

void hfi_joint_abort(const hf_sale *sale, hf_hold_id id, status seen)
{
    joint_reading now;
    if (joint_read(sale, word_index(id), seen, &now))
        abort_if_undecided(&now);
}

/* Gives a held bundle its last verdict. Any other joint is aborted if it can be. */
static bool close_joint(call *c, hf_hold_id id, status seen, verdict last)
{
    joint_reading now;
    if (!joint_read(c->sale, word_index(id), seen, &now))
        return false;
    abort_if_undecided(&now);
    return decision_verdict(now.decision) == BUNDLE_HELD && decide_for_bundle(c, &now, last, 0);
}

bool hfi_end_any(call *c, hf_hold_id id, status seen, ending how)
{
    return seen.bits & STATUS_JOINT ? close_joint(c, id, seen, BUNDLE_RELEASED)
                                    : hfi_end_hold(c, id, seen, how);
}

bool hfi_sell_any(call *c, hf_hold_id id, status seen)
{
    return seen.bits & STATUS_JOINT ? close_joint(c, id, seen, BUNDLE_SOLD) : hfi_sell(c, id, seen);
}

/* ---- following ---- */

/* It overwrites a renewal that read the status before the step, and leaves a sealed deadline. */
static void cut_deadline(record *r, status seen, deadline to)
{
    deadline due = deadline_load(r);
    while (deadline_cuts(due) != deadline_cuts(to) && deadline_ms(due) &&
           status_is_still(r, seen) && !CAS(&r->deadline, &due.bits, to.bits, SEQ_CST, SEQ_CST)) {
    }
}

static bool follow_held_bundle(call *c, hf_hold_id id, const joint_reading *held)
{
    const deadline own = deadline_load(record_of(c->sale, id));
    const uint64_t due_ms = reading_ms(held);
    if (!deadline_belongs_to(own, id))
        return true;
    if (deadline_ms(own) < due_ms)
        (void)hfi_move_deadline(c->sale, id, own, due_ms);
    else if (call_now_ms(c) >= due_ms)
        (void)decide_for_bundle(c, held, BUNDLE_LAPSED, 0);
    else
        return false;
    return true;
}

/* A part has the shape that it was held with, since it takes no change. */
#define END_PART(name, code)                                                                       \
    static NEVER_INLINE void name(call *outer, hf_hold_id id, status seen)                         \
    {                                                                                              \
        const shape known = part_shape(code);                                                      \
        call c = fast_call(outer->sale, outer->thread, call_now_ms(outer));                        \
        c.seat_work = outer->seat_work;                                                            \
        (void)end_hold_of_shape(&c, id, seen, known);                                              \
    }

END_PART(release_one_seat, SHAPE_ONE_SEAT)
END_PART(release_two_seats, SHAPE_TWO_SEATS)
END_PART(release_limited_pair, SHAPE_LIMITED_PAIR)
END_PART(release_small, SHAPE_SMALL)

static void release_part(call *c, hf_hold_id id, status seen)
{
    switch (c->is_private ? status_shape(seen) : SHAPE_GENERAL) {
    case SHAPE_ONE_SEAT:
        release_one_seat(c, id, seen);
        break;
    case SHAPE_TWO_SEATS:
        release_two_seats(c, id, seen);
        break;
    case SHAPE_LIMITED_PAIR:
        release_limited_pair(c, id, seen);
        break;
    case SHAPE_GENERAL:
        (void)hfi_end_hold(c, id, seen, RELEASED);
        break;
    default:
        release_small(c, id, seen);
    }
}

/* hfi_joint_follow, once the joint has been read. */
ALWAYS_INLINE bool follow(call *c, hf_hold_id id, status seen, const joint_reading *now)
{
    record *r = record_of(c->sale, id);
    const verdict said = decision_verdict(now->decision);
    const bool pending = status_state(seen) == PENDING;
    if (said == UNDECIDED) {
        if (!pending || call_now_ms(c) < reading_ms(now))
            return false;
        abort_if_undecided(now);
    } else if (said == ABORTED) {
        const status revoked = status_with_phase(status_without_joint(seen), REVOKED);
        (void)commit(r, seen, pending ? status_with_state(revoked, DEAD) : revoked, CONTESTED);
    } else if (status_phase(seen) == OPEN) {
        if (said == DONE && now->time)
            cut_deadline(r, seen, (deadline){(uint64_t)now->time});
        (void)commit(r, seen, now->outcome, CONTESTED);
    } else if (said == BUNDLE_HELD) {
        return follow_held_bundle(c, id, now);
    } else if (said == BUNDLE_SOLD) {
        (void)hfi_sell(c, id, seen);
    } else if (said == BUNDLE_RELEASED) {
        release_part(c, id, seen);
    } else {
        (void)hfi_end_hold(c, id, seen, LAPSED);
    }
    return true;
}

bool hfi_joint_follow(call *c, hf_hold_id id, status seen)
{
    joint_reading now;
    return !joint_read(c->sale, word_index(id), seen, &now) || follow(c, id, seen, &now);
}

/* A verdict other than BUNDLE_HELD is the last, so it need not be read again. */
void hfi_joint_follow_all(call *c, joint *j)
{
    const uint64_t clock_ms = call_now_ms(c) + c->sale->time.epoch_ms;
    joint_reading now = {.joint = j, .decision = decision_load(j)};
    const bool is_last = decision_verdict(now.decision) != BUNDLE_HELD;
    for (pinned at = {0}; next_pinned(j, &at);) {
        call other = call_nested(at.sale), *in = at.sale == c->sale ? c : &other;
        call_set_time(&other, clock_ms);
        now.time = LOAD(&at.member->time, RELAXED);
        for (status seen; (seen = status_load(at.record)).bits & STATUS_JOINT;) {
            now.outcome = member_outcome(at.member, seen);
            if (is_last ? !follow(in, at.id, seen, &now) : !hfi_joint_follow(in, at.id, seen))
                break;
        }
    }
}
