/* SQLite in memory, with a conditional UPDATE.
 *
 * SQLite admits one writer, so the threads share one connection under one mutex. No statement needs
 * undoing, so there is no journal, and one transaction stays open to save a commit a call. */
#include "driver/clock.h"
#include "peers/peer.h"

#include <pthread.h>
#include <sqlite3.h>
#include <stdlib.h>

/* `until` is a deadline: 0 when free, and SOLD for good. */
#define SOLD "9223372036854775807"

static const char schema[] =
    "PRAGMA journal_mode = OFF; PRAGMA locking_mode = EXCLUSIVE; PRAGMA temp_store = MEMORY;"
    "CREATE TABLE seats (id INTEGER PRIMARY KEY, hold INTEGER, until INTEGER);"
    "CREATE TABLE pools (id INTEGER PRIMARY KEY, taken INTEGER, size INTEGER);"
    "CREATE TABLE pool_holds (hold INTEGER PRIMARY KEY, until INTEGER);"
    "BEGIN";

typedef enum statement {
    VERB_ON_SEATS, /* plus the verb */
    VERB_ON_UNITS = VERB_ON_SEATS + VERB_COUNT,
    HOLD_SEATS = VERB_ON_UNITS + VERB_COUNT,
    TAKE_UNITS,
    NOTE_UNITS,
    RETURN_UNITS,
    ADD_SEAT,
    ADD_POOL,
    READ_SEATS,
    READ_POOL,
    STATEMENT_COUNT
} statement;

/* ?1 is the place, ?2 the units, ?3 the hold, ?4 the time and ?5 the deadline. */
#define CART "id >= ?1 AND id < ?1 + ?2"
#define IS_HELD "hold = ?3 AND until > ?4 AND until < " SOLD
#define IS_SOLD "hold = ?3 AND until = " SOLD

static const char *const texts[STATEMENT_COUNT] = {
    [HOLD_SEATS] = "UPDATE seats SET hold = ?3, until = ?5 WHERE " CART
                   " AND NOT EXISTS (SELECT 1 FROM seats WHERE " CART " AND until > ?4)",
    [VERB_ON_SEATS + CONFIRM] = "UPDATE seats SET until = " SOLD " WHERE " CART " AND " IS_HELD,
    [VERB_ON_SEATS + RELEASE] = "UPDATE seats SET until = 0 WHERE " CART " AND " IS_HELD,
    [VERB_ON_SEATS + CANCEL] = "UPDATE seats SET until = 0 WHERE " CART " AND " IS_SOLD,
    [TAKE_UNITS] = "UPDATE pools SET taken = taken + ?2 WHERE id = ?1 AND taken + ?2 <= size",
    [NOTE_UNITS] = "INSERT INTO pool_holds VALUES (?3, ?5)",
    [VERB_ON_UNITS + CONFIRM] = "UPDATE pool_holds SET until = " SOLD " WHERE " IS_HELD,
    [VERB_ON_UNITS + RELEASE] = "DELETE FROM pool_holds WHERE " IS_HELD,
    [VERB_ON_UNITS + CANCEL] = "DELETE FROM pool_holds WHERE " IS_SOLD,
    [RETURN_UNITS] = "UPDATE pools SET taken = taken - ?2 WHERE id = ?1",
    [ADD_SEAT] = "INSERT INTO seats VALUES (?1, 0, 0)",
    [ADD_POOL] = "INSERT INTO pools VALUES (?1, 0, ?2)",
    [READ_SEATS] = "SELECT id, until = " SOLD " FROM seats WHERE id < ?2 AND until > ?4",
    [READ_POOL] = "SELECT taken FROM pools WHERE id = ?1",
};

typedef struct database {
    const peer *peer;
    sqlite3 *connection;
    sqlite3_stmt *statements[STATEMENT_COUNT];
    alignas(CACHE_LINE) pthread_mutex_t lock;
} database;

static bool expect(const database *db, int code, int wanted)
{
    return code == wanted || bench_fail("SQLite: %s", sqlite3_errmsg(db->connection));
}

static sqlite3_stmt *bound(const database *db, statement which, peer_cart t, uint32_t ttl_ms)
{
    sqlite3_stmt *prepared = db->statements[which];
    const uint64_t now_ms = clock_now_ms();
    const uint64_t values[] = {t.place, t.units, t.id, now_ms, now_ms + ttl_ms};
    const size_t count = (size_t)sqlite3_bind_parameter_count(prepared);
    for (size_t i = 0; i < count && i < COUNT_OF(values); i++)
        sqlite3_bind_int64(prepared, (int)i + 1, (sqlite3_int64)values[i]);
    return prepared;
}

/* True if it changed a row. */
static bool change(const database *db, statement which, peer_cart t, uint32_t ttl_ms)
{
    sqlite3_stmt *prepared = bound(db, which, t, ttl_ms);
    const bool done = expect(db, sqlite3_step(prepared), SQLITE_DONE);
    sqlite3_reset(prepared);
    return done && sqlite3_changes(db->connection) > 0;
}

static bool hold(void *link, peer_cart *wanted, const hf_request *request)
{
    database *db = link;
    pthread_mutex_lock(&db->lock);
    const bool granted =
        change(db, wanted->pooled ? TAKE_UNITS : HOLD_SEATS, *wanted, request->ttl_ms);
    if (granted && wanted->pooled)
        change(db, NOTE_UNITS, *wanted, request->ttl_ms);
    pthread_mutex_unlock(&db->lock);
    return granted;
}

static bool apply_verb(void *link, hf_hold_id id, verb action)
{
    database *db = link;
    const peer_cart t = peer_cart_of(id);
    pthread_mutex_lock(&db->lock);
    const bool done =
        change(db, (statement)((t.pooled ? VERB_ON_UNITS : VERB_ON_SEATS) + action), t, 0);
    if (done && t.pooled && action != CONFIRM)
        change(db, RETURN_UNITS, t, 0);
    pthread_mutex_unlock(&db->lock);
    return done;
}

static void read_seats(void *link, uint8_t *states, uint32_t seats)
{
    sqlite3_stmt *rows = bound(link, READ_SEATS, (peer_cart){.units = seats}, 0);
    int code;
    while ((code = sqlite3_step(rows)) == SQLITE_ROW)
        states[sqlite3_column_int(rows, 0)] =
            sqlite3_column_int(rows, 1) ? HF_SEAT_SOLD : HF_SEAT_HELD;
    expect(link, code, SQLITE_DONE);
    sqlite3_reset(rows);
}

static uint32_t pool_taken(void *link, uint32_t pool)
{
    sqlite3_stmt *row = bound(link, READ_POOL, (peer_cart){.place = pool}, 0);
    expect(link, sqlite3_step(row), SQLITE_ROW);
    const int taken = sqlite3_column_int(row, 0);
    sqlite3_reset(row);
    return (uint32_t)taken;
}

static void destroy(void *store)
{
    database *db = store;
    for (size_t i = 0; i < STATEMENT_COUNT; i++)
        sqlite3_finalize(db->statements[i]);
    sqlite3_close(db->connection);
    pthread_mutex_destroy(&db->lock);
    free(db);
}

static bool set_up(database *db)
{
    /* Spares each allocation a global mutex. Only the first call in a process can set it. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    int code = sqlite3_open_v2(":memory:", &db->connection,
                               SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    if (code == SQLITE_OK)
        code = sqlite3_exec(db->connection, schema, NULL, NULL, NULL);
    for (size_t i = 0; i < STATEMENT_COUNT && code == SQLITE_OK; i++)
        code = sqlite3_prepare_v3(db->connection, texts[i], -1, SQLITE_PREPARE_PERSISTENT,
                                  &db->statements[i], NULL);
    return expect(db, code, SQLITE_OK);
}

static void *create(const void *options)
{
    static const peer calls = {hold, apply_verb, read_seats, pool_taken, NULL};
    database *db = bench_allocate(1, sizeof *db);
    db->peer = &calls;
    pthread_mutex_init(&db->lock, NULL);
    if (!set_up(db)) {
        destroy(db);
        return NULL;
    }
    const hf_venue *venue = ((const hf_sale_options *)options)->venue;
    hf_venue_info size = {0};
    hf_venue_get_info(venue, &size);
    for (peer_cart seat = {0}; seat.place < size.seats; seat.place++)
        change(db, ADD_SEAT, seat, 0);
    for (peer_cart pool = {0}; next_pool(venue, &pool.place, &pool.units); pool.place++)
        change(db, ADD_POOL, pool, 0);
    return db;
}

static const variant sqlite_peer = {
    .name = "sqlite",
    .summary = "SQLite in memory, with a conditional UPDATE",
    .family = FAMILY_SALE,
    .calls = &peer_calls,
    .features = FEATURE_POOLS,
    .on_request = true,
    .slow = true,
    .create = create,
    .destroy = destroy,
};
REGISTER_VARIANT(sqlite_peer)
