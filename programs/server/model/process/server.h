/* The state that all parts of the server share. main.c lists the parts. */
#ifndef SERVER_SERVER_H
#define SERVER_SERVER_H

#include "model/process/options.h"

#include <holdfast/catalog.h>

#include <pthread.h>
#include <stdatomic.h>

enum {
    SECRET_BYTES = 32
};

/* The clients that one event loop will write to on a later tick. Only that loop uses the lists. */
struct waiting_clients {
    struct viewer *viewers; /* see api/viewing/stream.c */
    struct poller *pollers; /* see api/viewing/polling.c */
};

struct database_health {
    atomic_bool stalled; /* the last commit failed */
    _Atomic uint64_t commits, failures, set_aside;
};

/* See api/operating/backup.c. */
struct backup {
    pthread_mutex_t lock;
    pthread_cond_t ended;
    bool running;
};

struct server {
    struct options options;
    hf_catalog *catalog;
    hf_venue *venue; /* of --venue; NULL if that is refused and only stored events use it */
    /* Stored with the sales, so that cookies and buyer codes outlast a restart. */
    unsigned char cookie_key[SECRET_BYTES], hash_key[SECRET_BYTES];
    struct buyers *buyers;
    struct http_loops *loops;
    struct waiting_clients *waiting; /* one for each loop */
    struct writer_thread *writer;
    struct database *database;
    struct webhook *webhook; /* only the writer thread may use it; NULL without --webhook */
    struct backup backup;
    atomic_bool stopping;
    /* For /metrics. */
    atomic_uint viewers;
    struct database_health database_health;
    _Atomic uint64_t snapshots, webhook_deliveries, webhook_failures;
};

#endif
