/* A joint: one word that decides for several records. Moves, offers and bundles are built on it.
 *
 * A record whose status has STATUS_JOINT is a member, and the joint's decision comes before what
 * that status says. lifecycle/step.h makes joints, and lifecycle/joint.h follows them.
 *
 * A joint within one sale lies in its first member. A bundle's lies in the group's pool, since it
 * must outlast any one sale. Neither memory ever serves for anything else, so a late reading is
 * safe, and is good if the member's status is the same afterwards. */
#ifndef HOLDFAST_SALE_STATE_JOINT_H
#define HOLDFAST_SALE_STATE_JOINT_H

#include "sale/state/record.h"

/*                +--> DONE                      +--> BUNDLE_SOLD
 *   UNDECIDED ---+--> BUNDLE_HELD --------------+--> BUNDLE_RELEASED
 *                +--> ABORTED                   +--> BUNDLE_LAPSED   */
typedef enum verdict {
    UNDECIDED,
    ABORTED,
    DONE,
    BUNDLE_HELD,
    BUNDLE_SOLD,
    BUNDLE_RELEASED,
    BUNDLE_LAPSED,
} verdict;

/* ms:38 | uses:23 | verdict:3. The time is on the first member's timeline. It is a held bundle's
 * deadline, or when an undecided step is overdue. */
typedef struct decision {
    uint64_t bits;
} decision;

enum {
    VERDICT_MASK = 7,
    DECISION_ONE_USE = 8,
    DECISION_USES_MASK = (1 << DEADLINE_SHIFT) - DECISION_ONE_USE,
};

static inline verdict decision_verdict(decision d)
{
    return (verdict)(d.bits & VERDICT_MASK);
}

static inline uint64_t decision_ms(decision d)
{
    return d.bits >> DEADLINE_SHIFT;
}

static inline decision decision_with(decision d, verdict v, uint64_t ms)
{
    return (decision){ms << DEADLINE_SHIFT | (d.bits & DECISION_USES_MASK) | v};
}

typedef struct joint {
    _Atomic uint64_t decision;
    _Atomic(struct joint_member *) first;
    /* Of a bundle: the calls that are walking its members, and one more while it is held. */
    _Atomic uint32_t users;
    _Atomic uint32_t next_free;
} joint;

/* A record's place in a joint. Only the thread that has pinned the record writes it. */
typedef struct joint_member {
    _Atomic(joint *) joint;
    _Atomic(struct joint_member *) next;
    _Atomic(hf_sale *) sale;
    /* In a bundle, what turns the joint's time into this sale's. For a hold whose deadline a merge
     * cuts, the new deadline's word. Otherwise 0. */
    _Atomic int64_t time;
    _Atomic uint32_t outcome;     /* the status once the step is made, without its generation */
    _Atomic uint32_t lifetime_ms; /* the shortest max_lifetime_ms of a bundle's sales; 0: none */
    joint own;
} joint_member;

_Static_assert(sizeof(joint_member) == CELL_BYTES, "a member is one cache line");

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): it keeps writers off read lines. */
typedef struct joint_pool {
    joint *joints;
    uint32_t capacity;
    _Alignas(CACHE_PAIR) free_list returned;
    _Atomic uint32_t issued;
} joint_pool;

static inline decision decision_load(const joint *j)
{
    return (decision){LOAD(&j->decision, SEQ_CST)};
}

static inline bool decide(joint *j, decision from, decision to)
{
    return CAS(&j->decision, &from.bits, to.bits, SEQ_CST, RELAXED);
}

/* What a thread that keeps the members pinned sees of one. */
typedef struct pinned {
    joint_member *member;
    hf_sale *sale;
    record *record;
    hf_hold_id id;
} pinned;

/* Steps to the next member, starting from a zeroed `at`. */
static inline bool next_pinned(const joint *j, pinned *at)
{
    joint_member *m = LOAD(at->member ? &at->member->next : &j->first, ACQUIRE);
    if (!m)
        return false;
    hf_sale *sale = LOAD(&m->sale, RELAXED);
    record *r = &sale->records[m - sale->joint_members];
    *at = (pinned){m, sale, r, LOAD(&r->body.id, RELAXED)};
    return true;
}

static inline status member_outcome(const joint_member *m, status seen)
{
    return (status){(seen.bits & ~INDEX_MASK) | LOAD(&m->outcome, ACQUIRE)};
}

/* What a member's joint says. */
typedef struct joint_reading {
    joint *joint;
    decision decision;
    status outcome;
    int64_t time;
    uint32_t lifetime_ms;
} joint_reading;

/* False if the status is no longer `seen`, which has STATUS_JOINT. */
static inline bool joint_read(const hf_sale *sale, uint32_t index, status seen, joint_reading *out)
{
    const joint_member *m = &sale->joint_members[index];
    out->joint = LOAD(&m->joint, ACQUIRE);
    out->decision = decision_load(out->joint);
    out->outcome = member_outcome(m, seen);
    out->time = LOAD(&m->time, ACQUIRE);
    out->lifetime_ms = LOAD(&m->lifetime_ms, ACQUIRE);
    return status_is_still(&sale->records[index], seen);
}

static inline uint64_t clamp_ms(int64_t ms)
{
    return ms < 0 ? 0 : ms < (int64_t)NEVER_MS ? (uint64_t)ms : NEVER_MS - 1;
}

/* The decision's time on the member's timeline. Only for a bundle's part or a PENDING member. */
static inline uint64_t reading_ms(const joint_reading *reading)
{
    return clamp_ms((int64_t)decision_ms(reading->decision) + reading->time);
}

#endif
