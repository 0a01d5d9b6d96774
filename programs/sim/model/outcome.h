/* The results of one run of one policy. */
#ifndef SIM_OUTCOME_H
#define SIM_OUTCOME_H

#include <holdfast/sale.h>

typedef enum figure {
    /* Seats. Unsold includes those still held. */
    SOLD,
    UNSOLD,
    HELD_AT_CLOSE,
    /* Buyers. Each ends in exactly one of these. */
    BOUGHT,
    FAILED_AT_PAYMENT,
    WALKED_AWAY,
    TURNED_AWAY,
    IN_CHECKOUT_AT_CLOSE,
    NEVER_ADMITTED,
    /* Of those who bought, the ones whose hold had lapsed but whose seats were still free. */
    BOUGHT_LATE,
    BOT_LIMIT_REFUSALS,
    /* The figures above are whole numbers. Those below are not. */
    WASTED_SEAT_MINUTES,
    HOARDED_SEAT_MINUTES,
    SOLD_OUT_MINUTE, /* NAN unless every seat was sold */
    FIGURE_COUNT,
} figure;

enum {
    TIMELINE_STEPS = 180,
};

typedef struct outcome {
    double figures[FIGURE_COUNT];
    hf_count timeline[TIMELINE_STEPS + 1]; /* evenly spaced, from the opening to the close */
} outcome;

#endif
