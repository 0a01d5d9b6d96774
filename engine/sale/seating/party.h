/* Walking a request party by party. */
#ifndef HOLDFAST_SALE_SEATING_PARTY_H
#define HOLDFAST_SALE_SEATING_PARTY_H

#include "sale/seating/cart.h"

/* Lines joined by HF_BESIDE_PREVIOUS, or one line alone. */
typedef struct party {
    span asked;
    uint32_t position; /* of its first line in the cart */
    uint64_t units;
    uint32_t flags; /* of all its lines */
} party;

/* Steps to the next party or named line, starting from a zeroed one. */
static inline bool next_party(const cart *in, party *at)
{
    party next = {{at->asked.end, at->asked.end}, at->position, 0, 0};
    for (uint32_t i = at->asked.first; i < at->asked.end; i++)
        next.position += line_width(&in->asked[i]);
    if (next.asked.end == in->asked_count)
        return false;
    do {
        next.units += in->asked[next.asked.end].units;
        next.flags |= in->asked[next.asked.end].flags;
    } while (++next.asked.end < in->asked_count &&
             in->asked[next.asked.end].flags & HF_BESIDE_PREVIOUS);
    *at = next;
    return true;
}

static inline hf_line_kind party_kind(const cart *in, const party *who)
{
    return in->asked[who->asked.first].kind;
}

/* How many of the hold's lines the party becomes. */
static inline uint32_t party_width(const cart *in, const party *who)
{
    return kind_is_best(party_kind(in, who)) ? (uint32_t)who->units
                                             : who->asked.end - who->asked.first;
}

#endif
