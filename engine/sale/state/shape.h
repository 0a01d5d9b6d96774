/* What is known about a hold when its code is compiled.
 *
 * The steps of holding and giving back are written once, as inline functions that take a shape.
 * Given a constant one, the compiler drops the steps that cannot apply and unrolls the loops. The
 * copies made that way are the fast path. The copy for SHAPE_GENERAL is the general path.
 *
 * A hold's status records a shape that fits it, so that its release can pick a copy. A change
 * resets that to SHAPE_GENERAL. */
#ifndef HOLDFAST_SALE_STATE_SHAPE_H
#define HOLDFAST_SALE_STATE_SHAPE_H

#include "sale/state/words.h"

/* Every shape but the general one fits in arrays of these sizes. */
enum {
    FAST_LINES = 11, /* the lines in a record and in one chunk */
    FAST_NEEDS = 32, /* pools and quotas */
};

typedef enum shape_code {
    SHAPE_GENERAL,
    /* With no key, quota, buyer index, feed or rules: */
    SHAPE_ONE_SEAT,
    SHAPE_TWO_SEATS,
    SHAPE_SEATS,
    SHAPE_ONE_POOL,
    /* With or without them: */
    SHAPE_LIMITED_PAIR, /* two seats, with simple limits */
    SHAPE_SMALL,        /* seats and pools */
} shape_code;

typedef struct shape {
    shape_code code;
    uint32_t lines;    /* exactly so many; 0: any number */
    bool seats, pools; /* lines of that kind may occur */
    bool limits;       /* a key, quotas, a buyer index, a feed and rules may occur */
    /* The lines share a tariff, which draws on one quota at most. When the hold is made, its buyer
     * or key has no entry in the buyer index yet. */
    bool simple_limits;
    bool is_part; /* of a bundle; the code does not say this */
} shape;

ALWAYS_INLINE shape shape_of(shape_code code)
{
    switch (code) {
    case SHAPE_ONE_SEAT:
        return (shape){code, .lines = 1, .seats = true};
    case SHAPE_TWO_SEATS:
        return (shape){code, .lines = 2, .seats = true};
    case SHAPE_SEATS:
        return (shape){code, .seats = true};
    case SHAPE_ONE_POOL:
        return (shape){code, .lines = 1, .pools = true};
    case SHAPE_LIMITED_PAIR:
        return (shape){code, .lines = 2, .seats = true, .limits = true, .simple_limits = true};
    default:
        return (shape){code, .seats = true, .pools = true, .limits = true};
    }
}

ALWAYS_INLINE shape part_shape(shape_code code)
{
    shape known = shape_of(code);
    known.is_part = true;
    return known;
}

#define GENERAL shape_of(SHAPE_GENERAL)

/* Whether the thread's lease is known to cover a need of this scope (see stock/counter.h). The
 * smaller shapes require that of all but pools, which are often too small for leases. */
ALWAYS_INLINE bool is_leased(uint32_t scope, shape known)
{
    return known.code != SHAPE_GENERAL && known.code != SHAPE_SMALL && (!known.pools || scope == 0);
}

/* Only the general path expires other holds, meets changes, and runs on the overflow state. */
ALWAYS_INLINE bool is_general(shape known)
{
    return known.code == SHAPE_GENERAL;
}

ALWAYS_INLINE bool is_pool_line(line l, shape known)
{
    return known.pools && (!known.seats || line_is_pool(l));
}

static inline shape_code status_shape(status s)
{
    return (shape_code)((s.bits & SHAPE_MASK) >> SHAPE_SHIFT);
}

static inline status status_pending(hf_hold_id id)
{
    return status_new(word_generation(id), PENDING);
}

static inline status status_granted(hf_hold_id id, record_state state, shape_code code)
{
    return (status){status_new(word_generation(id), state).bits | (uint64_t)code << SHAPE_SHIFT};
}

#endif
