/* What the peers share: a small set of calls, from which peer_calls makes a sale variant. */
#ifndef BENCH_PEERS_PEER_H
#define BENCH_PEERS_PEER_H

#include "sale/calls.h"

#include <stdio.h>

enum {
    PEER_TIMEOUT_S = 60,
    PEER_NAME_BYTES = 32,
};

typedef enum verb {
    CONFIRM,
    RELEASE,
    CANCEL,
    VERB_COUNT
} verb;

/* A cart: `units` adjacent seats from `place` on, or that many units of the pool `place`. */
typedef struct peer_cart {
    hf_hold_id id;
    uint32_t place;
    uint32_t units;
    bool pooled;
} peer_cart;

/* Each call reports trouble with bench_fail, and then answers false or 0. */
typedef struct peer {
    /* All or nothing. A store that gives out ids of its own replaces the peer_cart's. */
    bool (*hold)(void *link, peer_cart *wanted, const hf_request *request);
    /* False unless the hold is live, and is sold exactly when the verb is CANCEL. */
    bool (*apply_verb)(void *link, hf_hold_id id, verb action);
    /* `states` starts as all free. */
    void (*read_seats)(void *link, uint8_t *states, uint32_t seats);
    uint32_t (*pool_taken)(void *link, uint32_t pool);
    void (*audit)(void *link); /* optional */
} peer;

/* For a variant whose handle starts with a `const peer *`. */
extern const sale_calls peer_calls;

/* The peer_cart that was offered to `hold` under this id. */
peer_cart peer_cart_of(hf_hold_id id);

/* A store on a server. Its name is new, so it meets nothing that the server already has. */
typedef struct remote_store {
    char name[PEER_NAME_BYTES];
    const hf_venue *venue;
    hf_venue_info size;
} remote_store;

/* Use free(). */
remote_store *remote_store_new(const hf_sale_options *options);

/* Steps to the first pool numbered *id or more. False if there is none. */
bool next_pool(const hf_venue *venue, uint32_t *id, uint32_t *units);

/* Writes the venue as a seat map and closes `file`, which may be NULL after a failed open. */
bool write_seat_map(const hf_venue *venue, FILE *file);

/* From a letter a seat: h is held, s is sold, and `free_letter` is free. */
void states_from_letters(const char *letters, char free_letter, uint8_t *states, uint32_t seats);

/* A whole number in a server's answer. Anything else fails the benchmark, and gives 0. */
uint64_t peer_number(const char *text);

/* An environment variable; NULL if it is unset or empty. */
const char *peer_setting(const char *name);

/* For `unavailable`: the text lasts until the next call. */
const char *peer_obstacle(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
