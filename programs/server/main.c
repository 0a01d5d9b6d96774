/* holdfast-server. This file starts the parts in order, waits for a signal, and stops them.
 *
 * Each folder uses only those above it:
 *
 *     base/            allocation, clocks, messages and JSON
 *     http/            event loops, connections and the request parser; it knows nothing of tickets
 *     model/           the state in memory
 *         process/     options, fixed limits, and what all parts share
 *         buyers/      buyers' names, and what is known of each: carts, codes, offers
 *         events/      events, their settings and availability, and a hold's lines
 *     storage/         the state on disk
 *         database/    the store's file: transactions, the schema, its checks and its upgrade
 *         tables/      orders, the outbox and the other tables, and keeping them up with the sales
 *         lifecycle/   starting and stopping; opening, changing and retiring an event
 *     webhook/         sends notices
 *     dispatch/        finds a request's route and caller, and runs it on the right thread
 *     api/             the table of routes, and their handlers
 *         shared/      the handlers' declarations, refusals, and the rules for browsers
 *         selling/     carts, payments, orders and the waiting room
 *         viewing/     the pages, seat states and the stream
 *         operating/   settings, limits, the feed, backups and metrics
 *         box_office/  presales, look-ups, waiting lists, moves and bundles
 *
 * page/ is the seat map that browsers load. Event loops answer whatever needs only the engine.
 * Whatever must be on disk before it is answered goes to the writer thread, and
 * dispatch/writer_thread.c explains why that loses nothing. */
#include "api/operating/backup.h"
#include "api/routes.h"
#include "api/viewing/polling.h"
#include "api/viewing/stream.h"
#include "dispatch/router.h"
#include "dispatch/writer_thread.h"
#include "storage/database/database.h"
#include "storage/lifecycle/restart.h"
#include "webhook/webhook.h"

#include <signal.h>
#include <sodium.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* An existing database may hold events that were sold against a map which release 0.1 accepted and
 * this one refuses. So the refusal is left to each event, as it opens. */
static bool read_usual_venue(struct server *server, hf_error *error)
{
    hf_error why = {{0}};
    const hf_status status = seat_map_read(server->options.venue, NULL, &server->venue, &why);
    if (status != HF_INVALID || access(server->options.db, F_OK) != 0)
        return status == HF_OK || fail(error, "%s", why.message);
    report("%s: no new event can use this map: %s", server->options.venue, why.message);
    return true;
}

static void on_request(void *server, uint32_t loop, struct http_connection *connection,
                       const struct http_request *http)
{
    struct request request = {
        .server = server, .loop = loop, .connection = connection, .http = http};
    router_dispatch(routes, &request);
}

static void on_tick(void *server, uint32_t loop)
{
    pollers_tick(server, loop);
    streams_tick(server, loop);
}

static bool listen_for_http(struct server *server, hf_error *error)
{
    struct options *options = &server->options;
    struct http_options http = {
        .host = options->host,
        .port = options->port,
        .threads = options->threads,
        .max_connections = options->max_connections,
        .idle_ms = options->idle_ms,
        .request_log = options->request_log,
        .on_request = on_request,
        .on_tick = on_tick,
        .context = server,
    };
    server->waiting = must(calloc(options->threads, sizeof *server->waiting));
    server->loops = http_listen(&http, error);
    options->port = http.port;
    options->max_connections = http.max_connections;
    return server->loops != NULL;
}

static bool prepare(struct server *server, hf_error *error)
{
    const struct options *options = &server->options;
    if (!read_usual_venue(server, error))
        return false;
    if (hf_catalog_create(0, &server->catalog) != HF_OK)
        return fail(error, "out of memory");
    server->buyers = buyers_create();
    if (!restart_open_database(server, error) || !listen_for_http(server, error))
        return false;
    if (options->webhook && !(server->webhook = webhook_create(server, error)))
        return false;
    return restart_load(server, error);
}

static void announce(const struct options *options, bool token_is_made_up)
{
    bool bracket = strchr(options->host, ':') != NULL;
    if (token_is_made_up)
        printf("HOLDFAST_TOKEN=%s\n", options->token);
    printf("Listening on http://%s%s%s:%u\n", bracket ? "[" : "", options->host, bracket ? "]" : "",
           options->port);
    fflush(stdout);
}

static void serve(struct server *server)
{
    static char made_up[2 * 24 + 1];
    if (!server->options.token) {
        unsigned char random[24];
        randombytes_buf(random, sizeof random);
        server->options.token = sodium_bin2hex(made_up, sizeof made_up, random, sizeof random);
    }
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGINT);
    sigaddset(&stop, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stop, NULL);

    writer_thread_start(server);
    http_start(server->loops);
    announce(&server->options, server->options.token == made_up);
    int received;
    sigwait(&stop, &received);

    /* The loops refuse new requests, but run until the writer thread's last answers are sent. */
    atomic_store(&server->stopping, true);
    http_wait_for_handlers(server->loops);
    writer_thread_stop(server);
    backup_wait(server);
    http_stop(server->loops);
    for (uint32_t loop = 0; loop < server->options.threads; loop++)
        on_tick(server, loop); /* lets go of the clients that still wait */
}

int main(int argc, char **argv)
{
    struct server server = {.options = options_parse(argc, argv),
                            .backup = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, false}};
    /* A client that left and a file that cannot grow are errors to handle, not reasons to die. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    json_set_alloc_funcs(must_allocate, free);
    json_object_seed(0);
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); /* spares each allocation a global mutex */

    hf_error error = {{0}};
    bool ok = sodium_init() >= 0 ? prepare(&server, &error) : fail(&error, "libsodium failed");
    if (ok) {
        serve(&server);
        ok = restart_save(&server, &error);
    }
    http_destroy(server.loops);
    free(server.waiting);
    hf_catalog_destroy(server.catalog);
    ok = database_close(server.database, &error) && ok;
    if (!ok)
        report("%s", error.message);
    /* This may wait for DNS, so it comes after the port and the database are free again. */
    webhook_destroy(server.webhook);
    hf_venue_destroy(server.venue);
    buyers_destroy(server.buyers);
    return ok ? 0 : 1;
}
