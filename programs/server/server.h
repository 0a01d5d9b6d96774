/* holdfast-server: what all its parts share.
 *
 *     http/     event loops, connections, routing and identity
 *     api/      one handler for each route
 *     record/   the clerk's thread, SQLite and the webhook
 *     page/     the seat map
 *
 * Loops answer whatever needs only the engine. Whatever must outlast the process goes to the clerk;
 * record/clerk.c says why that loses nothing. */
#ifndef SERVER_SERVER_H
#define SERVER_SERVER_H

#include "options.h"

#include <holdfast/catalog.h>

#include <stdatomic.h>

enum {
    SECRET_BYTES = 32
};

struct server {
    struct options options;
    hf_catalog *catalog;
    hf_venue *venue; /* of --venue */
    /* Stored with the sales, so that cookies and buyer codes outlast a restart. */
    unsigned char cookie_key[SECRET_BYTES], hash_key[SECRET_BYTES];
    struct buyers *buyers;
    struct loop *loops;
    struct clerk *clerk;
    struct store *store;     /* the clerk's alone while it runs */
    struct webhook *webhook; /* likewise; NULL without --webhook */
    atomic_bool stopping;
    atomic_uint connections, viewers;
    /* For /metrics. */
    atomic_bool record_stalled;
    _Atomic uint64_t commits, commit_failures, snapshots, dropped_connections;
    _Atomic uint64_t webhook_deliveries, webhook_failures;
};

#endif
