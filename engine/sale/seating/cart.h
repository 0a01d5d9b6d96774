/* A request's lines, checked and turned into the seats and pools that they stand for. */
#ifndef HOLDFAST_SALE_SEATING_CART_H
#define HOLDFAST_SALE_SEATING_CART_H

#include "sale/seating/sorted_list.h"
#include "sale/state/sale.h"

typedef struct cart {
    const hf_line *asked;
    uint32_t asked_count;
    bool chooses; /* some line leaves the choice to the sale */
    line *lines;  /* in the order asked */
    uint32_t count;
    sorted_list seats;
} cart;

static inline bool kind_is_best(hf_line_kind kind)
{
    return kind == HF_LINE_BEST || kind == HF_LINE_BEST_IN_CATEGORY;
}

static inline bool kind_chooses(hf_line_kind kind)
{
    return kind >= HF_LINE_BEST;
}

/* How many of a hold's lines this one becomes. */
static inline uint32_t line_width(const hf_line *asked)
{
    return kind_is_best(asked->kind) ? asked->units : 1;
}

/* Checks each line and sets all but the arrays, which the caller then points at `count` places. */
bool hfi_cart_measure(const hf_sale *sale, const hf_line *asked, uint32_t asked_count, cart *out);

/* Whether a party can wait for the line in this sale. */
bool hfi_can_be_awaited(const hf_sale *sale, hf_line asked);

/* Fills in the named seats and pools, forgetting any choices. False if a seat is named twice. */
bool hfi_cart_name(const hf_sale *sale, cart *to);

/* The line asked that stands for a place in `lines`. */
uint32_t hfi_cart_asked_at(const cart *in, uint32_t position);

#endif
