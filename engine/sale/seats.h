/* Taking and freeing seat words.
 *
 * A word that names a hold or a change that is over stands for a free seat, and since serials do
 * not recur it does so for good. Anyone may swap such a word out, so a thread that stops while
 * giving seats back keeps none. */
#ifndef HOLDFAST_SALE_SEATS_H
#define HOLDFAST_SALE_SEATS_H

#include "sale/records.h"

bool hfi_word_is_spent(call *c, uint64_t word);

/* Whether the seat can be taken, once its hold has been expired if due, and from what word. */
ALWAYS_INLINE bool seat_look(call *c, uint32_t seat, uint64_t *word)
{
    /* Acquires the record that the seat's taker had filled in. */
    *word = LOAD(&c->sale->seats[seat], ACQUIRE);
    return *word == SEAT_FREE || hfi_word_is_spent(c, *word);
}

void hfi_index_touch(const hf_sale *sale, uint32_t seat);

ALWAYS_INLINE bool index_is_kept(const hf_sale *sale)
{
    return LOAD(&sale->indexed_orders, SEQ_CST) != 0;
}

/* Follows every change of a seat word to or from SEAT_FREE, if the index is kept. */
ALWAYS_INLINE void index_touch(const hf_sale *sale, uint32_t seat)
{
    if (UNLIKELY(LOAD(&sale->watches[seat / SEATS_PER_WATCH], SEQ_CST) & WATCHED))
        hfi_index_touch(sale, seat);
}

ALWAYS_INLINE bool seat_take(call *c, uint32_t seat, uint64_t word)
{
    /* Acquires what the last holder wrote before it let go. */
    for (uint64_t seen = SEAT_FREE; !CAS(&c->sale->seats[seat], &seen, word, SEQ_CST, ACQUIRE);)
        if (seen != SEAT_FREE && !hfi_word_is_spent(c, seen))
            return false;
    if (index_is_kept(c->sale))
        index_touch(c->sale, seat);
    return true;
}

/* False, with what is there in *from, if the seat has another word. */
ALWAYS_INLINE bool seat_swap(const hf_sale *sale, uint32_t seat, uint64_t *from, uint64_t to)
{
    if (!CAS(&sale->seats[seat], from, to, SEQ_CST, RELAXED))
        return false;
    if ((to == SEAT_FREE || *from == SEAT_FREE) && index_is_kept(sale))
        index_touch(sale, seat);
    return true;
}

ALWAYS_INLINE void seat_replace(const hf_sale *sale, uint32_t seat, uint64_t from, uint64_t to)
{
    (void)seat_swap(sale, seat, &from, to);
}

#endif
