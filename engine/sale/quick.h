/* The short way through hold, buy and release, for the commonest carts.
 *
 * A cart is simple if it is a few named seats or one pool line, and no key, buyer limit, quota or
 * capacity bears on it. These are the steps of hold.c and finish.c with nothing to sum, choose or
 * look up. Whatever else turns up (a lapsed hold, a lost race, a bad argument) is left, with
 * nothing taken, to the full way. */
#ifndef HOLDFAST_SALE_QUICK_H
#define HOLDFAST_SALE_QUICK_H

#include "sale/body.h"
#include "sale/expiry.h"
#include "sale/seats.h"

enum {
    SIMPLE_LINES = INLINE_LINES + CHUNK_LINES
};

#define UNROLLED _Pragma("GCC unroll 2")

typedef struct simple_cart {
    bool pooled;
    uint32_t count;
    uint32_t units;
    const line *lines;
} simple_cart;

ALWAYS_INLINE uint32_t scope_of(const simple_cart *cart, uint32_t i)
{
    return area_scope(line_area(cart->lines[i]));
}

ALWAYS_INLINE uint32_t trees_of(const simple_cart *cart)
{
    return cart->pooled ? 1U << tree_of_scope(scope_of(cart, 0)) : 0;
}

ALWAYS_INLINE void tally_cart(const call *c, const simple_cart *cart, int64_t sign)
{
    tally_sale(c, sign * cart->units);
    UNROLLED
    for (uint32_t i = 0; i < cart->count * !cart->pooled; i++)
        lane_add(c, &c->lane->tallies[scope_of(cart, i)].taken, sign);
}

/* Swaps the first `count` seats, and says how many it had swapped when the first failed. */
ALWAYS_INLINE uint32_t swap_seats(const hf_sale *sale, const line *lines, uint32_t count,
                                  uint64_t from, uint64_t to)
{
    _Atomic uint64_t *seats = sale->seats;
    uint32_t done = 0;
    UNROLLED
    for (; done < count; done++) {
        uint64_t word = from;
        const bool swapped = CAS(&seats[line_seat(lines[done])], &word, to, SEQ_CST, RELAXED);
        /* A seat that is being freed may have been taken over already. */
        if (UNLIKELY(!swapped) && to != SEAT_FREE)
            break;
    }
    if (index_is_kept(sale)) {
        UNROLLED
        for (uint32_t i = 0; i < count; i++)
            index_touch(sale, line_seat(lines[i]));
    }
    return done;
}

ALWAYS_INLINE void return_stock(const call *c, const simple_cart *cart, hf_hold_id id)
{
    tally_cart(c, cart, -1);
    if (cart->pooled)
        gate_give(c->sale, scope_of(cart, 0), cart->units);
    else
        (void)swap_seats(c->sale, cart->lines, cart->count, id, SEAT_FREE);
}

#endif
