/* The short way through hold, buy and release, for the commonest carts.
 *
 * A cart is simple if it is a few named seats or one pool line, and all its units draw on the same
 * gates. These are the steps of hold.c and finish.c with nothing to sum or choose. Whatever else
 * turns up (a repeat, a lapsed hold, a shortage, a lost race, a bad argument) is left, with nothing
 * taken, to the full way. */
#ifndef HOLDFAST_SALE_QUICK_H
#define HOLDFAST_SALE_QUICK_H

#include "sale/body.h"
#include "sale/expiry.h"
#include "sale/seats.h"

enum {
    SIMPLE_LINES = INLINE_LINES + CHUNK_LINES,
    SIMPLE_QUOTAS = 6
};

#define UNROLLED _Pragma("GCC unroll 2")

typedef struct simple_cart {
    const line *lines;
    uint32_t count, seat_count, units;
    bool capped; /* the last gate is the sale's capacity */
    uint32_t gate_count;
    const uint32_t *gates; /* scopes */
} simple_cart;

typedef struct gate_list {
    uint32_t scopes[SIMPLE_QUOTAS + 2];
} gate_list;

ALWAYS_INLINE simple_cart cart_without_gates(const line *lines, uint32_t count)
{
    return (simple_cart){.lines = lines, .count = count, .seat_count = count, .units = count};
}

ALWAYS_INLINE simple_cart cart_with_gates(const hf_sale *sale, const line *lines, uint32_t count,
                                          gate_list *gates)
{
    simple_cart cart = cart_without_gates(lines, count);
    if (line_is_pool(lines[0])) {
        cart.seat_count = 0;
        cart.units = line_units(lines[0]);
        gates->scopes[cart.gate_count++] = area_scope(line_area(lines[0]));
    }
    const span quotas = sale->tariffs[line_tariff(lines[0])];
    for (uint32_t i = quotas.first; i < quotas.end; i++)
        gates->scopes[cart.gate_count++] = quota_scope(sale, sale->tariff_quotas[i]);
    cart.capped = capacity_mode_load(sale) == CAPACITY;
    if (cart.capped)
        gates->scopes[cart.gate_count++] = SALE_SCOPE;
    cart.gates = gates->scopes;
    return cart;
}

ALWAYS_INLINE void tally_cart(const call *c, const simple_cart *cart, int64_t sign)
{
    if (!cart->capped)
        tally_sale(c, sign * cart->units);
    UNROLLED
    for (uint32_t i = 0; i < cart->seat_count; i++)
        lane_add(c, &c->lane->tallies[area_scope(line_area(cart->lines[i]))].taken, sign);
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

/* Also right under a capacity that came since, as it was the lanes that counted these units. */
ALWAYS_INLINE void return_stock(const call *c, const simple_cart *cart, hf_hold_id id)
{
    tally_cart(c, cart, -1);
    for (uint32_t i = 0; i < cart->gate_count; i++)
        gate_give(c->sale, cart->gates[i], cart->units);
    (void)swap_seats(c->sale, cart->lines, cart->seat_count, id, SEAT_FREE);
}

/* Gives back a simple record's seats, key and chunks, and its units on the first `counters` of its
 * gates and, after them, its buyer's count. */
void hfi_quick_give_back(hf_sale *sale, lane *own, hf_hold_id id, uint32_t counters);

#endif
