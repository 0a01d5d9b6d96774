/* Three ways to keep an inventory in PostgreSQL. Each call is one statement and one round trip. */
#ifndef BENCH_PEERS_POSTGRES_SQL_H
#define BENCH_PEERS_POSTGRES_SQL_H

#include "peers/peer.h"

/* Every statement is given the same parameters: $1 the place, $2 the units, $3 the hold, $4 the TTL
 * in milliseconds, and $5 the synchronous_commit for a sale or a refund. */
typedef struct pg_pools {
    const char *add;
    const char *apply_verb[VERB_COUNT];
    const char *taken;
} pg_pools;

typedef struct pg_method {
    const char *hold_seats;
    const char *hold_units;
    const pg_pools *pools;
} pg_method;

extern const pg_method pg_update, pg_for_update, pg_skip_locked;

extern const char pg_session[], pg_tables[], pg_add_seats[], pg_indexes[], pg_read_seats[];
extern const char *const pg_settle_seats[VERB_COUNT];

#endif
