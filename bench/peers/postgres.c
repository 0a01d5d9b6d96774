/* PostgreSQL through libpq: a connection a thread, prepared statements, and a schema a run. */
#include "peers/postgres_sql.h"

#include <endian.h>
#include <libpq-fe.h>
#include <stdlib.h>
#include <string.h>

#define ADDRESS "HOLDFAST_BENCH_POSTGRES"

enum {
    PARAMETERS = 5,
    INT8_TYPE = 20,
    INT4_TYPE = 23,
    TEXT_TYPE = 25,
};
static const Oid types[PARAMETERS] = {INT4_TYPE, INT4_TYPE, INT8_TYPE, INT4_TYPE, TEXT_TYPE};

static const char *const seat_verbs[VERB_COUNT] = {"confirm seats", "release seats",
                                                   "cancel seats"};
static const char *const unit_verbs[VERB_COUNT] = {"confirm units", "release units",
                                                   "cancel units"};

/* Read from the server before any run. */
static char sale_commit[32];
static char durability[128];

typedef struct pg_store {
    remote_store *remote;
    const pg_method *method;
} pg_store;

typedef struct pg_link {
    const peer *peer;
    PGconn *connection;
    const pg_method *method;
} pg_link;

/* Frees a result and gives the rows that it changed. */
static uint32_t finish(PGconn *connection, PGresult *result)
{
    const ExecStatusType status = PQresultStatus(result);
    if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK)
        bench_fail("PostgreSQL: %s", PQerrorMessage(connection));
    const char *changed = PQcmdTuples(result); /* empty for a statement that changes no rows */
    const uint32_t rows = *changed ? (uint32_t)peer_number(changed) : 0;
    PQclear(result);
    return rows;
}

static void execute(PGconn *connection, const char *sql)
{
    finish(connection, PQexec(connection, sql));
}

static void prepare(PGconn *connection, const char *name, const char *sql)
{
    finish(connection, PQprepare(connection, name, sql, PARAMETERS, types));
}

static PGresult *call(PGconn *connection, const char *name, peer_cart t, uint32_t ttl_ms)
{
    const uint32_t place = htobe32(t.place), units = htobe32(t.units), ttl = htobe32(ttl_ms);
    const uint64_t id = htobe64(t.id);
    const char *const values[PARAMETERS] = {(const char *)&place, (const char *)&units,
                                            (const char *)&id, (const char *)&ttl, sale_commit};
    static const int lengths[PARAMETERS] = {sizeof place, sizeof units, sizeof id, sizeof ttl};
    static const int binary[PARAMETERS] = {true, true, true, true, false};
    return PQexecPrepared(connection, name, PARAMETERS, values, lengths, binary, 0);
}

static PGresult *call_once(PGconn *connection, const char *sql, peer_cart t)
{
    prepare(connection, "", sql);
    return call(connection, "", t, 0);
}

static bool apply_verb(void *link, hf_hold_id id, verb action)
{
    PGconn *connection = ((pg_link *)link)->connection;
    const peer_cart t = peer_cart_of(id);
    return finish(connection, call(connection, (t.pooled ? unit_verbs : seat_verbs)[action], t, 0));
}

static bool hold(void *link, peer_cart *wanted, const hf_request *request)
{
    PGconn *connection = ((pg_link *)link)->connection;
    const char *name = wanted->pooled ? "hold units" : "hold seats";
    const uint32_t rows = finish(connection, call(connection, name, *wanted, request->ttl_ms));
    if (wanted->pooled || rows == 0 || rows == wanted->units)
        return rows;
    apply_verb(link, wanted->id, RELEASE);
    return false;
}

static void read_seats(void *link, uint8_t *states, uint32_t seats)
{
    PGconn *connection = ((pg_link *)link)->connection;
    PGresult *rows = call_once(connection, pg_read_seats, (peer_cart){.units = seats});
    for (int i = 0; i < PQntuples(rows); i++)
        states[peer_number(PQgetvalue(rows, i, 0)) % seats] =
            *PQgetvalue(rows, i, 1) == 't' ? HF_SEAT_SOLD : HF_SEAT_HELD;
    finish(connection, rows);
}

static uint32_t pool_taken(void *handle, uint32_t pool)
{
    const pg_link *link = handle;
    PGresult *row =
        call_once(link->connection, link->method->pools->taken, (peer_cart){.place = pool});
    const uint32_t taken = PQntuples(row) ? (uint32_t)peer_number(PQgetvalue(row, 0, 0)) : 0;
    finish(link->connection, row);
    return taken;
}

static PGconn *connect_to_server(void)
{
    return PQconnectdbParams((const char *const[]){"connect_timeout", "dbname", NULL},
                             (const char *const[]){"10", peer_setting(ADDRESS), NULL}, true);
}

/* A connection that failed makes every statement fail. */
static PGconn *connect_to_schema(const pg_store *store)
{
    PGconn *connection = connect_to_server();
    if (PQstatus(connection) != CONNECTION_OK)
        bench_fail("PostgreSQL: %s", PQerrorMessage(connection));
    char sql[128];
    (void)snprintf(sql, sizeof sql, "SET search_path = %s; SET statement_timeout = '%ds'",
                   store->remote->name, PEER_TIMEOUT_S);
    execute(connection, sql);
    execute(connection, pg_session);
    return connection;
}

/* Runs it once on nothing, so that no timed call makes a plan or fills a cache. */
static void warm_up(PGconn *connection, const char *name, const char *sql)
{
    prepare(connection, name, sql);
    finish(connection, call(connection, name, (peer_cart){.place = INT32_MAX}, 0));
}

static void *open_link(void *store)
{
    static const peer calls = {hold, apply_verb, read_seats, pool_taken, NULL};
    pg_link *link = bench_allocate(1, sizeof *link);
    *link = (pg_link){&calls, connect_to_schema(store), ((pg_store *)store)->method};
    warm_up(link->connection, "hold seats", link->method->hold_seats);
    warm_up(link->connection, "hold units", link->method->hold_units);
    for (verb action = 0; action < VERB_COUNT; action++) {
        warm_up(link->connection, seat_verbs[action], pg_settle_seats[action]);
        warm_up(link->connection, unit_verbs[action], link->method->pools->apply_verb[action]);
    }
    return link;
}

static void close_link(void *link)
{
    PQfinish(((pg_link *)link)->connection);
    free(link);
}

static void *create(const void *options, const pg_method *method)
{
    pg_store *store = bench_allocate(1, sizeof *store);
    *store = (pg_store){remote_store_new(options), method};
    const remote_store *remote = store->remote;
    PGconn *connection = connect_to_schema(store);
    char sql[128];
    (void)snprintf(sql, sizeof sql, "CREATE SCHEMA %s", remote->name);
    execute(connection, sql);
    execute(connection, pg_tables);
    finish(connection,
           call_once(connection, pg_add_seats, (peer_cart){.units = remote->size.seats}));
    for (peer_cart pool = {0}; next_pool(remote->venue, &pool.place, &pool.units); pool.place++)
        finish(connection, call_once(connection, method->pools->add, pool));
    /* The load reaches the disk now, and not during the run. */
    execute(connection, "SET synchronous_commit = local");
    execute(connection, pg_indexes);
    execute(connection, "ANALYZE seats, pools, units");
    PQfinish(connection);
    return store;
}

static void destroy(void *handle)
{
    pg_store *store = handle;
    PGconn *connection = connect_to_schema(store);
    char sql[128];
    (void)snprintf(sql, sizeof sql, "DROP SCHEMA %s CASCADE", store->remote->name);
    execute(connection, sql);
    PQfinish(connection);
    free(store->remote);
    free(store);
}

/* libpq would fill in what is missing with the system's own server. */
static bool names_a_server(const char *address)
{
    PQconninfoOption *options = address ? PQconninfoParse(address, NULL) : NULL;
    bool host = false, port = false;
    for (const PQconninfoOption *o = options; o && o->keyword; o++) {
        const bool given = o->val && *o->val;
        host |= given && (strcmp(o->keyword, "host") == 0 || strcmp(o->keyword, "hostaddr") == 0);
        port |= given && strcmp(o->keyword, "port") == 0;
    }
    PQconninfoFree(options);
    return host && port;
}

static const char *unavailable(void)
{
    if (!names_a_server(peer_setting(ADDRESS)))
        return "set " ADDRESS " to a connection string with a host and a port";
    PGconn *connection = connect_to_server();
    const char *obstacle = NULL;
    PGresult *row = PQstatus(connection) != CONNECTION_OK
                        ? NULL
                        : PQexec(connection, "SELECT current_setting('synchronous_commit'), "
                                             "current_setting('fsync')");
    if (PQntuples(row) == 1) {
        const char *commit = PQgetvalue(row, 0, 0), *fsync = PQgetvalue(row, 0, 1);
        (void)snprintf(sale_commit, sizeof sale_commit, "%s", commit);
        (void)snprintf(durability, sizeof durability, "%s",
                       strcmp(fsync, "off") == 0    ? "none (fsync off)"
                       : strcmp(commit, "off") == 0 ? "logged later (synchronous_commit off)"
                                                    : "sales and refunds (synchronous commit)");
    } else {
        obstacle = peer_obstacle("%s", PQerrorMessage(connection));
    }
    PQclear(row);
    PQfinish(connection);
    return obstacle;
}

#define POSTGRES_VARIANT(method, its_name, its_summary)                                            \
    static void *create_##method(const void *options)                                              \
    {                                                                                              \
        return create(options, &(method));                                                         \
    }                                                                                              \
    static const variant method##_peer = {                                                         \
        .name = (its_name),                                                                        \
        .summary = (its_summary),                                                                  \
        .family = FAMILY_SALE,                                                                     \
        .calls = &peer_calls,                                                                      \
        .features = FEATURE_POOLS,                                                                 \
        .on_request = true,                                                                        \
        .slow = true,                                                                              \
        .pid_setting = ADDRESS "_PID",                                                             \
        .networked = true,                                                                         \
        .durability = durability,                                                                  \
        .unavailable = unavailable,                                                                \
        .create = create_##method,                                                                 \
        .destroy = destroy,                                                                        \
        .open = open_link,                                                                         \
        .close = close_link,                                                                       \
    };                                                                                             \
    REGISTER_VARIANT(method##_peer)

POSTGRES_VARIANT(pg_update, "pg-update", "PostgreSQL, with a conditional UPDATE")
POSTGRES_VARIANT(pg_for_update, "pg-for-update", "PostgreSQL, with SELECT FOR UPDATE")
POSTGRES_VARIANT(pg_skip_locked, "pg-skip-locked", "PostgreSQL, with FOR UPDATE SKIP LOCKED")
