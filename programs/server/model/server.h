/* holdfast-server: what all its parts share.
 *
 *     http/     event loops, connections, routing and identity
 *     api/      one handler for each route
 *     storage/   the writer thread, SQLite and the webhook
 *     page/     the seat map
 *
 * Loops answer whatever needs only the engine. Whatever must outlast the process goes to the writer
 * thread; dispatch/writer_thread.c says why that loses nothing. */
#ifndef SERVER_SERVER_H
#define SERVER_SERVER_H

#include "model/options.h"

#include <holdfast/catalog.h>

#include <stdatomic.h>

enum {
    SECRET_BYTES = 32
};

struct server {
    struct options options;
    hf_catalog *catalog;
    hf_venue *venue; /* of --venue; NULL if that is refused and only stored events use it */
    /* Stored with the sales, so that cookies and buyer codes outlast a restart. */
    unsigned char cookie_key[SECRET_BYTES], hash_key[SECRET_BYTES];
    struct buyers *buyers;
    struct loop *loops;
    struct writer_thread *writer;
    struct database *database; /* the writer thread's alone while it runs */
    struct webhook *webhook;   /* likewise; NULL without --webhook */
    atomic_bool stopping;
    atomic_uint connections, viewers;
    /* For /metrics. */
    atomic_bool database_stalled;
    _Atomic uint64_t commits, commit_failures, snapshots, dropped_connections;
    _Atomic uint64_t webhook_deliveries, webhook_failures;
};

#endif
