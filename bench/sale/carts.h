/* The steps and hooks of the workloads that hold and release carts. */
#ifndef BENCH_SALE_CARTS_H
#define BENCH_SALE_CARTS_H

#include "driver/trial.h"
#include "driver/venues.h"

typedef struct cart_shape {
    uint32_t units;
    bool pooled;
    uint32_t quota;    /* the limit of a quota that every unit draws on; 0: none */
    uint32_t capacity; /* 0: none */
    bool buyer_limit;
    bool keys;
    bool presale; /* every seat is in a channel, for a tariff with a buyer limit of its own */
    uint32_t held_seats; /* carts ask only for the first so many, which the main worker holds */
} cart_shape;

bool cart_steps(worker *w, uint32_t count);
extern const workload_hooks cart_hooks;

/* The fields of a workload whose carts can be anywhere in the stadium. */
#define STADIUM_CARTS(...) &cart_hooks, cart_steps, __VA_ARGS__, .seats_in_play = STADIUM_SEATS

#endif
