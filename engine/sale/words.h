/* The four packed words of a sale: a record's status and deadline, a seat, and a line. */
#ifndef HOLDFAST_SALE_WORDS_H
#define HOLDFAST_SALE_WORDS_H

#include "base/clock.h"

#include <holdfast/sale.h>

#define INDEX_BITS 24
#define INDEX_MASK ((UINT64_C(1) << INDEX_BITS) - 1)
#define SERIAL_MASK ((UINT64_C(1) << 38) - 1)

/* ---- status: serial:38 | unused:16 | simple:1 | changed:1 | set:1 | phase:2 | state:3 ----
 *
 * The serial goes up when the record is taken and when a change opens, and under one serial state
 * and phase only move forward. So a status never returns to an earlier value, and a successful CAS,
 * or an equal second reading, vouches for everything read from the record in between. */

typedef enum record_state {
    FRESH, /* never used; the whole word is 0 */
    FREE,
    PENDING, /* its owner is taking seats and units */
    HELD,
    SOLD,
    DEAD,     /* whoever ended it (or, if it was PENDING, its owner) is giving things back */
    FINISHED, /* all is given back, but a change is still using the record */
} record_state;

typedef enum change_phase {
    IDLE,
    OPEN,
    COMMITTED,
    REVOKED,
} change_phase;

typedef struct status {
    uint64_t bits;
} status;

enum {
    STATE_MASK = 7,
    PHASE_SHIFT = 3,
    PHASE_MASK = 3 << PHASE_SHIFT,
    STATUS_SET = 1 << 5,       /* which of the record's two line sets is current */
    STATUS_CHANGED = 1 << 6,   /* the serial is no longer the one in the hold's id */
    STATUS_SIMPLE = 1 << 7,    /* granted the short way, and not changed since */
    SERIAL_SHIFT = INDEX_BITS, /* where an id has it */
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

static inline uint64_t status_serial(status s)
{
    return s.bits >> SERIAL_SHIFT;
}

static inline bool status_is_live(status s)
{
    return status_state(s) == HELD || status_state(s) == SOLD;
}

static inline status status_new(uint64_t serial, record_state state)
{
    return (status){(serial & SERIAL_MASK) << SERIAL_SHIFT | state};
}

static inline status status_with_state(status s, record_state state)
{
    return (status){(s.bits & ~(uint64_t)STATE_MASK) | state};
}

static inline status status_with_phase(status s, change_phase phase)
{
    return (status){(s.bits & ~(uint64_t)PHASE_MASK) | (uint64_t)phase << PHASE_SHIFT};
}

static inline status status_opened(status s)
{
    const status next = status_new(status_serial(s) + 1, status_state(s));
    return status_with_phase((status){next.bits | (s.bits & STATUS_SET) | STATUS_CHANGED}, OPEN);
}

static inline status status_committed(status s, record_state state)
{
    return status_with_state(status_with_phase((status){s.bits ^ STATUS_SET}, COMMITTED), state);
}

/* ---- seat: kind:2 | serial:38 | record index:24 ----
 *
 * A seat only points at a record, whose status is the truth. A plain seat's word is its hold's id.
 * A joining or leaving seat bears the serial of the change that marked it. */

typedef enum seat_kind {
    UNOWNED, /* SEAT_FREE or SEAT_BLOCKED */
    PLAIN,
    JOINING,
    LEAVING,
} seat_kind;

#define SEAT_FREE UINT64_C(0)
#define SEAT_BLOCKED UINT64_C(1)

static inline uint64_t seat_word(seat_kind kind, uint64_t serial, uint32_t index)
{
    return (uint64_t)kind << 62 | serial << INDEX_BITS | index;
}

static inline seat_kind word_kind(uint64_t word)
{
    return (seat_kind)(word >> 62);
}

static inline uint64_t word_serial(uint64_t word)
{
    return word >> INDEX_BITS & SERIAL_MASK;
}

static inline uint32_t word_index(uint64_t word)
{
    return (uint32_t)(word & INDEX_MASK);
}

/* ---- deadline: ms:38 | tag:26 ----
 *
 * An expirer seals it by setting it to 0, which has passed by every clock and which no renewal
 * moves. The tag is the low end of the id's serial, so that a renewal that stalled does not extend
 * the record's next hold. */

typedef struct deadline {
    uint64_t bits;
} deadline;

#define NEVER_MS TIME_MAX_MS
#define TAG_BITS (64 - TIME_BITS)
#define TAG_MASK ((UINT32_C(1) << TAG_BITS) - 1)

static inline deadline deadline_new(hf_hold_id id, uint64_t ms)
{
    return (deadline){ms << TAG_BITS | (word_serial(id) & TAG_MASK)};
}

static inline deadline deadline_sealed(deadline d)
{
    return (deadline){d.bits & TAG_MASK};
}

static inline bool deadline_belongs_to(deadline d, hf_hold_id id)
{
    return ((d.bits ^ id >> INDEX_BITS) & TAG_MASK) == 0;
}

static inline uint64_t deadline_ms(deadline d)
{
    return d.bits >> TAG_BITS;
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

static inline void lines_export(const line *lines, uint32_t count, hf_line *out)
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
