#include "peers/postgres_sql.h"

/* Plans are made once, and always scan by index, so seats are locked in ascending order and carts
 * cannot deadlock. A hold never waits for the disk. */
const char pg_session[] = "SET plan_cache_mode = force_generic_plan; SET jit = off;"
                          "SET enable_seqscan = off; SET enable_bitmapscan = off;"
                          "SET synchronous_commit = off; SET client_min_messages = error";

/* `until` is a deadline: -infinity when free, and infinity when sold. No index of `seats` or
 * `pools` has a column that changes and their pages have room, so updates are heap-only. */
const char pg_tables[] =
    "CREATE TABLE seats (id int, hold bigint, until timestamptz) WITH (fillfactor = 70);"
    "CREATE TABLE pools (id int PRIMARY KEY, taken int, size int) WITH (fillfactor = 10);"
    "CREATE TABLE pool_holds (hold bigint PRIMARY KEY, until timestamptz);"
    "CREATE TABLE units (pool int, hold bigint, until timestamptz, id serial PRIMARY KEY)";

const char pg_add_seats[] =
    "INSERT INTO seats SELECT id, 0, '-infinity' FROM generate_series(0, $2 - 1) id";

const char pg_indexes[] = "ALTER TABLE seats ADD PRIMARY KEY (id);"
                          "CREATE INDEX ON units (pool, until);"
                          "CREATE INDEX ON units (hold) WHERE hold IS NOT NULL";

const char pg_read_seats[] =
    "SELECT id, until = 'infinity' FROM seats WHERE id < $2 AND until > now()";

#define CART "id >= $1 AND id < $1 + $2"
#define DEADLINE "now() + $4 * interval '1 ms'"
#define TAKE "SET hold = $3, until = " DEADLINE
#define SELL "SET until = 'infinity'"
#define FREE "SET hold = NULL, until = '-infinity'"
#define IS_HELD "hold = $3 AND until > now() AND until < 'infinity'"
#define IS_SOLD "hold = $3 AND until = 'infinity'"
#define DURABLY " RETURNING set_config('synchronous_commit', $5, true)"

const char *const pg_settle_seats[VERB_COUNT] = {
    [CONFIRM] = "UPDATE seats " SELL " WHERE " CART " AND " IS_HELD DURABLY,
    [RELEASE] = "UPDATE seats " FREE " WHERE " CART " AND " IS_HELD,
    [CANCEL] = "UPDATE seats " FREE " WHERE " CART " AND " IS_SOLD DURABLY,
};

#define RETURN_UNITS(condition)                                                                    \
    "WITH ended AS (DELETE FROM pool_holds WHERE " condition " RETURNING 1) "                      \
    "UPDATE pools SET taken = taken - $2 WHERE id = $1 AND EXISTS (SELECT FROM ended)"

static const pg_pools a_counter_a_pool = {
    .add = "INSERT INTO pools VALUES ($1, 0, $2)",
    .apply_verb = {[CONFIRM] = "UPDATE pool_holds " SELL " WHERE " IS_HELD DURABLY,
                   [RELEASE] = RETURN_UNITS(IS_HELD),
                   [CANCEL] = RETURN_UNITS(IS_SOLD) DURABLY},
    .taken = "SELECT taken FROM pools WHERE id = $1",
};

static const pg_pools a_row_a_unit = {
    .add = "INSERT INTO units SELECT $1, NULL, '-infinity' FROM generate_series(1, $2)",
    .apply_verb = {[CONFIRM] = "UPDATE units " SELL " WHERE " IS_HELD DURABLY,
                   [RELEASE] = "UPDATE units " FREE " WHERE " IS_HELD,
                   [CANCEL] = "UPDATE units " FREE " WHERE " IS_SOLD DURABLY},
    .taken = "SELECT count(*) FROM units WHERE pool = $1 AND until > now()",
};

#define TAKE_UNITS(condition)                                                                      \
    "took AS (UPDATE pools SET taken = taken + $2 WHERE id = $1 AND " condition " RETURNING 1) "   \
    "INSERT INTO pool_holds SELECT $3, " DEADLINE " FROM took"

#define LOCK_THEN_TAKE_SEATS(locking)                                                              \
    "WITH free AS (SELECT FROM seats WHERE " CART " AND until <= now() ORDER BY id " locking ") "  \
    "UPDATE seats " TAKE " WHERE " CART " AND (SELECT count(*) FROM free) = $2"

/* NOT EXISTS makes a refusal a mere read. It sees only the snapshot, so a lost race can still take
 * part of a cart, which the caller gives back. */
const pg_method pg_update = {
    "UPDATE seats " TAKE " WHERE " CART " AND until <= now() "
    "AND NOT EXISTS (SELECT FROM seats WHERE " CART " AND until > now())",
    "WITH " TAKE_UNITS("taken + $2 <= size"),
    &a_counter_a_pool,
};

const pg_method pg_for_update = {
    LOCK_THEN_TAKE_SEATS("FOR UPDATE"),
    "WITH seen AS (SELECT size - taken AS free FROM pools WHERE id = $1 FOR UPDATE), " TAKE_UNITS(
        "(SELECT free FROM seen) >= $2"),
    &a_counter_a_pool,
};

const pg_method pg_skip_locked = {
    LOCK_THEN_TAKE_SEATS("FOR UPDATE SKIP LOCKED"),
    "WITH free AS (SELECT id FROM units WHERE pool = $1 AND until <= now() "
    "ORDER BY until LIMIT $2 FOR UPDATE SKIP LOCKED) "
    "UPDATE units " TAKE " WHERE id = ANY (ARRAY(TABLE free)) AND (SELECT count(*) FROM free) = $2",
    &a_row_a_unit,
};
