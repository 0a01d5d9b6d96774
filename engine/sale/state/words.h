/* The four packed words of a sale: a record's status and deadline, a seat, and a line. */
#ifndef HOLDFAST_SALE_STATE_WORDS_H
#define HOLDFAST_SALE_STATE_WORDS_H

#include "base/clock.h"

#include <holdfast/sale.h>

#define INDEX_BITS 24
#define INDEX_MASK ((UINT64_C(1) << INDEX_BITS) - 1)
#define GENERATION_MASK ((UINT64_C(1) << 38) - 1)

/* ---- status: generation:38 | unused:8 | waiting:1 | gives:1 | joint:1 | ending:3 | shape:3 |
 *              changed:1 | set:1 | phase:2 | state:3 ----
 *
 * The generation goes up when the record is taken and when a change opens. Within one generation,
 * state and phase only move forward. So a status never returns to an earlier value. If a CAS on it
 * succeeds, or a second reading equals the first, then everything that was read from the record in
 * between belongs to that status. */

typedef enum record_state {
    FRESH, /* never used; the whole word is 0 */
    FREE,
    PENDING, /* its owner is taking seats and units */
    HELD,
    SOLD,
    DEAD,     /* the thread that ended it (if it was PENDING, its owner) is giving back */
    FINISHED, /* all is given back, but a change is still using the record */
} record_state;

/* How far an amend, exchange or confirm_part has come, or a joint step (joint.h). In any phase but
 * IDLE the record is pinned: it takes no other change, and is not freed. */
typedef enum change_phase {
    IDLE,
    OPEN,      /* it is taking seats and units */
    COMMITTED, /* it is in force, and is giving back what the hold dropped */
    REVOKED,   /* it stalled, and another thread has made sure that it fails */
} change_phase;

/* How a hold that was granted came to be DEAD. An aborted attempt has NOT_ENDED. */
typedef enum ending {
    NOT_ENDED,
    RELEASED,
    CANCELLED,
    LAPSED,
    CONSUMED,
    PASSED_ON, /* a joint step left it with nothing; only the feed uses this */
} ending;

typedef struct status {
    uint64_t bits;
} status;

enum {
    STATE_MASK = 7,
    PHASE_SHIFT = 3,
    PHASE_MASK = 3 << PHASE_SHIFT,
    STATUS_SET = 1 << 5,     /* which of the record's two line sets is current */
    STATUS_CHANGED = 1 << 6, /* the generation may not be the one in the hold's id */
    SHAPE_SHIFT = 7,         /* see shape.h */
    SHAPE_MASK = 7 << SHAPE_SHIFT,
    ENDING_SHIFT = 10,
    ENDING_MASK = 7,
    STATUS_JOINT = 1 << 13,        /* a joint decides what comes next; STATUS_CHANGED is set too */
    STATUS_GIVES = 1 << 14,        /* the seats that leave in this generation go to other holds */
    STATUS_WAITING = 1 << 15,      /* the hold is an entry of the waiting list */
    GENERATION_SHIFT = INDEX_BITS, /* the same place as in an id */
};

static inline record_state status_state(status s)
{
    return (record_state)(s.bits & STATE_MASK);
}

static inline change_phase status_phase(status s)
{
    return (change_phase)((s.bits & PHASE_MASK) >> PHASE_SHIFT);
}

static inline uint32_t status_set(status s)
{
    return (s.bits & STATUS_SET) != 0;
}

static inline uint64_t status_generation(status s)
{
    return s.bits >> GENERATION_SHIFT;
}

static inline bool status_is_live(status s)
{
    return status_state(s) == HELD || status_state(s) == SOLD;
}

static inline status status_new(uint64_t generation, record_state state)
{
    return (status){(generation << GENERATION_SHIFT & GENERATION_MASK << GENERATION_SHIFT) + state};
}

static inline status status_with_state(status s, record_state state)
{
    return (status){(s.bits & ~(uint64_t)STATE_MASK) | state};
}

static inline status status_with_phase(status s, change_phase phase)
{
    return (status){(s.bits & ~(uint64_t)PHASE_MASK) | (uint64_t)phase << PHASE_SHIFT};
}

static inline ending status_ending(status s)
{
    return (ending)(s.bits >> ENDING_SHIFT & ENDING_MASK);
}

/* Whether the hold is a part of a bundle that is held. */
static inline bool status_is_part(status s)
{
    return s.bits & STATUS_JOINT && status_phase(s) == COMMITTED;
}

static inline status status_without_joint(status s)
{
    return (status){s.bits & ~(uint64_t)STATUS_JOINT};
}

static inline status status_ended(status s, ending how)
{
    const status dead = status_with_state(status_without_joint(s), DEAD);
    return (status){dead.bits | (uint64_t)how << ENDING_SHIFT};
}

/* 0 and HF_ANY_REVISION are not revisions. */
static inline uint32_t next_revision(uint32_t revision)
{
    return revision + 1 == HF_ANY_REVISION ? 1 : revision + 1;
}

static inline status status_opened(status s)
{
    const status next = status_new(status_generation(s) + 1, status_state(s));
    const uint64_t kept = s.bits & (STATUS_SET | STATUS_WAITING);
    return status_with_phase((status){next.bits | kept | STATUS_CHANGED}, OPEN);
}

static inline status status_committed(status s, record_state state)
{
    return status_with_state(status_with_phase((status){s.bits ^ STATUS_SET}, COMMITTED), state);
}

/* ---- seat: kind:2 | generation:38 | record index:24 ----
 *
 * A seat only points at a record, whose status is the truth. A plain seat's word is its hold's id.
 * A change marks the seats that it adds as joining and those that it drops as leaving, and these
 * words bear the generation of that change. */

typedef enum seat_kind {
    UNOWNED, /* free or blocked */
    PLAIN,
    JOINING,
    LEAVING,
} seat_kind;

#define SEAT_FREE UINT64_C(0)
#define SEAT_BLOCKED UINT64_C(1) /* with a feed, each block has a higher number of its own */

static inline uint64_t seat_word(seat_kind kind, uint64_t generation, uint32_t index)
{
    return (uint64_t)kind << 62 | generation << INDEX_BITS | index;
}

static inline seat_kind word_kind(uint64_t word)
{
    return (seat_kind)(word >> 62);
}

static inline bool word_is_blocked(uint64_t word)
{
    return word != SEAT_FREE && word_kind(word) == UNOWNED;
}

/* The block that a consumed hold leaves in its seats. The feed can work it out from the id. */
#define SEAT_CONSUMED (UINT64_C(1) << 61)

static inline uint64_t consumed_word(hf_hold_id id)
{
    return id % SEAT_CONSUMED | SEAT_CONSUMED;
}

static inline uint64_t word_generation(uint64_t word)
{
    return word >> INDEX_BITS & GENERATION_MASK;
}

static inline uint32_t word_index(uint64_t word)
{
    return (uint32_t)(word & INDEX_MASK);
}

/* ---- deadline: ms:38 | cuts:4 | tag:22 ----
 *
 * Before a thread expires a hold, it seals the deadline by setting it to 0. That time has passed on
 * every clock, and no renewal moves it. The tag is the low end of the generation in the hold's id,
 * so that a renewal that stalled does not extend the record's next hold. Only a merge brings a
 * deadline forward. It counts that as a cut, so that no thread does it twice. */

typedef struct deadline {
    uint64_t bits;
} deadline;

#define NEVER_MS TIME_MAX_MS
#define DEADLINE_SHIFT (64 - TIME_BITS)
#define TAG_BITS 22
#define TAG_MASK ((UINT32_C(1) << TAG_BITS) - 1)
#define CUTS_MASK 15U

static inline deadline deadline_new(hf_hold_id id, uint64_t ms)
{
    return (deadline){ms << DEADLINE_SHIFT | (word_generation(id) & TAG_MASK)};
}

static inline deadline deadline_with_ms(deadline d, uint64_t ms)
{
    return (deadline){ms << DEADLINE_SHIFT | d.bits % (UINT64_C(1) << DEADLINE_SHIFT)};
}

static inline deadline deadline_sealed(deadline d)
{
    return deadline_with_ms(d, 0);
}

static inline uint32_t deadline_cuts(deadline d)
{
    return (uint32_t)(d.bits >> TAG_BITS) & CUTS_MASK;
}

static inline deadline deadline_cut(deadline d, uint64_t ms)
{
    const uint64_t cuts = (deadline_cuts(d) + 1) & CUTS_MASK;
    return (deadline){ms << DEADLINE_SHIFT | cuts << TAG_BITS | (d.bits & TAG_MASK)};
}

static inline bool deadline_belongs_to(deadline d, hf_hold_id id)
{
    return ((d.bits ^ id >> INDEX_BITS) & TAG_MASK) == 0;
}

static inline uint64_t deadline_ms(deadline d)
{
    return d.bits >> DEADLINE_SHIFT;
}

/* The time from `now_ms` to `due_ms`, as a caller is told it. */
static inline uint32_t ms_between(uint64_t now_ms, uint64_t due_ms)
{
    return due_ms <= now_ms               ? 0
           : due_ms - now_ms < UINT32_MAX ? (uint32_t)(due_ms - now_ms)
                                          : UINT32_MAX;
}

/* ---- line: pooled:1 | tariff:13 | area:18 | seat or units:32 ---- */

typedef struct line {
    uint64_t bits;
} line;

static inline line line_of_seat(uint32_t seat, uint32_t area, uint32_t tariff)
{
    return (line){(uint64_t)tariff << 50 | (uint64_t)area << 32 | seat};
}

static inline line line_of_pool(uint32_t area, uint32_t units, uint32_t tariff)
{
    return (line){UINT64_C(1) << 63 | line_of_seat(units, area, tariff).bits};
}

static inline bool line_is_pool(line l)
{
    return l.bits >> 63;
}

static inline uint32_t line_tariff(line l)
{
    return (uint32_t)(l.bits >> 50) & (HF_SALE_MAX_TARIFFS - 1);
}

static inline uint32_t line_area(line l)
{
    return (uint32_t)(l.bits >> 32) & (HF_VENUE_MAX_AREAS - 1);
}

static inline uint32_t line_seat(line l)
{
    return (uint32_t)l.bits;
}

static inline uint32_t line_units(line l)
{
    return line_is_pool(l) ? (uint32_t)l.bits : 1;
}

/* Unpacks the lines for a caller, unless `out` is NULL. */
ALWAYS_INLINE void lines_export(const line *lines, uint32_t count, hf_line *out)
{
    for (uint32_t i = 0; out && i < count; i++) {
        const bool pool = line_is_pool(lines[i]);
        out[i] = (hf_line){.kind = pool ? HF_LINE_POOL : HF_LINE_SEAT,
                           .id = pool ? line_area(lines[i]) : line_seat(lines[i]),
                           .units = line_units(lines[i]),
                           .tariff = line_tariff(lines[i])};
    }
}

#endif
