/* Redis as it comes: SET NX PX for one seat, and Lua wherever a step must see before it writes.
 *
 * A seat is a key that has its hold's id and lapses by itself; a sold one has SOLD_MARK in front
 * and no TTL. A pool is a counter, with a sorted set of its holds by deadline. */
#include "driver/clock.h"
#include "peers/redis_link.h"

#include <stdlib.h>
#include <string.h>

#define SOLD_MARK "s"

typedef enum script {
    HOLD_SEATS,
    SELL_SEATS,
    FREE_SEATS,
    HOLD_UNITS,
    VERB_ON_UNITS,
    READ_SEATS,
    DELETE_KEYS,
    SCRIPT_COUNT
} script;

/* A cart's first key is set first, so it lapses first and can answer for the rest. */
static const char *const sources[SCRIPT_COUNT] = {
    [HOLD_SEATS] = "if redis.call('EXISTS', unpack(KEYS)) > 0 then return 0 end "
                   "for i = 1, #KEYS do redis.call('SET', KEYS[i], ARGV[1], 'PX', ARGV[2]) end "
                   "return 1",
    [SELL_SEATS] = "if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end "
                   "for i = 1, #KEYS do redis.call('SET', KEYS[i], '" SOLD_MARK "' .. ARGV[1]) end "
                   "return 1",
    [FREE_SEATS] = "if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end "
                   "return redis.call('DEL', unpack(KEYS))",
    /* The hold, its units and its deadline. */
    [HOLD_UNITS] = "if tonumber(redis.call('GET', KEYS[1])) < tonumber(ARGV[2]) then return 0 end "
                   "redis.call('DECRBY', KEYS[1], ARGV[2]) "
                   "return redis.call('ZADD', KEYS[2], ARGV[3], ARGV[1])",
    /* The hold, its units, the time and the verb. */
    [VERB_ON_UNITS] =
        "local due = redis.call('ZSCORE', KEYS[2], ARGV[1]) "
        "if not due or (due == 'inf') ~= (ARGV[4] == 'cancel') then return 0 end "
        "if due ~= 'inf' and tonumber(due) <= tonumber(ARGV[3]) then return 0 end "
        "if ARGV[4] == 'confirm' then return redis.call('ZADD', KEYS[2], 'CH', 'inf', ARGV[1]) end "
        "redis.call('INCRBY', KEYS[1], ARGV[2]) "
        "return redis.call('ZREM', KEYS[2], ARGV[1])",
    /* These two are untimed, and take a prefix and a count in place of their keys. */
    [READ_SEATS] = "local letters = {} "
                   "for i = 1, tonumber(ARGV[2]) do "
                   "  local hold = redis.call('GET', ARGV[1] .. (i - 1)) "
                   "  letters[i] = not hold and 'f' "
                   "               or hold:sub(1, 1) == '" SOLD_MARK "' and 's' or 'h' "
                   "end "
                   "return table.concat(letters)",
    [DELETE_KEYS] = "for i = 1, tonumber(ARGV[2]) do redis.call('DEL', ARGV[1] .. (i - 1)) end",
};

typedef struct keyspace {
    remote_store *remote;
    char seat[WORD_BYTES], pool[WORD_BYTES], pool_holds[WORD_BYTES]; /* prefixes of keys */
    char digests[SCRIPT_COUNT][WORD_BYTES];
} keyspace;

/* Runs do not overlap. */
static keyspace keys;

static void start_script(redis_link *link, script which, uint32_t key_count)
{
    redis_word(link, "EVALSHA");
    redis_word(link, keys.digests[which]);
    redis_number(link, "", key_count);
}

static void start_on_seats(redis_link *link, script which, peer_cart t)
{
    start_script(link, which, t.units);
    for (uint32_t i = 0; i < t.units; i++)
        redis_number(link, keys.seat, t.place + i);
}

static void start_on_pool(redis_link *link, script which, peer_cart t, uint64_t time_ms)
{
    start_script(link, which, 2);
    redis_number(link, keys.pool, t.place);
    redis_number(link, keys.pool_holds, t.place);
    redis_number(link, "", t.id);
    redis_number(link, "", t.units);
    redis_number(link, "", time_ms);
}

static bool hold_one_seat(redis_link *link, peer_cart t, uint32_t ttl_ms)
{
    redis_word(link, "SET");
    redis_number(link, keys.seat, t.place);
    redis_number(link, "", t.id);
    redis_word(link, "NX");
    redis_word(link, "PX");
    redis_number(link, "", ttl_ms);
    return redis_send(link)->type == REDIS_REPLY_STATUS;
}

static bool hold(void *link, peer_cart *wanted, const hf_request *request)
{
    if (wanted->pooled) {
        start_on_pool(link, HOLD_UNITS, *wanted, clock_now_ms() + request->ttl_ms);
    } else if (wanted->units == 1) {
        return hold_one_seat(link, *wanted, request->ttl_ms);
    } else {
        start_on_seats(link, HOLD_SEATS, *wanted);
        redis_number(link, "", wanted->id);
        redis_number(link, "", request->ttl_ms);
    }
    return redis_send(link)->integer > 0;
}

static bool apply_verb(void *link, hf_hold_id id, verb action)
{
    static const char *const verbs[VERB_COUNT] = {"confirm", "release", "cancel"};
    const peer_cart t = peer_cart_of(id);
    if (t.pooled) {
        start_on_pool(link, VERB_ON_UNITS, t, clock_now_ms());
        redis_word(link, verbs[action]);
    } else {
        start_on_seats(link, action == CONFIRM ? SELL_SEATS : FREE_SEATS, t);
        redis_number(link, action == CANCEL ? SOLD_MARK : "", id);
    }
    return redis_send(link)->integer > 0;
}

static const redisReply *run_over(redis_link *link, script which, const char *prefix,
                                  uint32_t count)
{
    start_script(link, which, 0);
    redis_word(link, prefix);
    redis_number(link, "", count);
    return redis_send(link);
}

static void read_seats(void *link, uint8_t *states, uint32_t seats)
{
    states_from_letters(run_over(link, READ_SEATS, keys.seat, seats)->str, 'f', states, seats);
}

static uint32_t pool_taken(void *link, uint32_t pool)
{
    hf_area area = {0};
    hf_venue_get_area(keys.remote->venue, pool, &area, NULL);
    redis_word(link, "GET");
    redis_number(link, keys.pool, pool);
    const char *left = redis_send(link)->str;
    return left ? (uint32_t)(area.units - peer_number(left)) : 0;
}

static void *open_link(void *store)
{
    static const peer calls = {hold, apply_verb, read_seats, pool_taken, NULL};
    return redis_open(store, &calls);
}

static void *create(const void *options)
{
    remote_store *store = keys.remote = remote_store_new(options);
    (void)snprintf(keys.seat, WORD_BYTES, "%s:", store->name);
    (void)snprintf(keys.pool, WORD_BYTES, "%s:pool:", store->name);
    (void)snprintf(keys.pool_holds, WORD_BYTES, "%s:holds:", store->name);
    redis_link *link = open_link(store);
    for (script which = 0; which < SCRIPT_COUNT; which++) {
        redis_word(link, "SCRIPT");
        redis_word(link, "LOAD");
        redis_word(link, sources[which]);
        const char *digest = redis_send(link)->str;
        (void)snprintf(keys.digests[which], WORD_BYTES, "%s", digest ? digest : "");
    }
    for (uint32_t pool = 0, units; next_pool(store->venue, &pool, &units); pool++) {
        redis_word(link, "SET");
        redis_number(link, keys.pool, pool);
        redis_number(link, "", units);
        redis_send(link);
    }
    redis_close(link);
    return store;
}

static void destroy(void *handle)
{
    remote_store *store = handle;
    redis_link *link = open_link(store);
    run_over(link, DELETE_KEYS, keys.seat, store->size.seats);
    run_over(link, DELETE_KEYS, keys.pool, store->size.areas);
    run_over(link, DELETE_KEYS, keys.pool_holds, store->size.areas);
    redis_close(link);
    free(store);
}

static const char *unavailable(void)
{
    return redis_unavailable(NULL);
}

static const variant redis_peer = {
    .name = "redis",
    .summary = "Redis, with SET NX PX for one seat and Lua for the rest",
    .family = FAMILY_SALE,
    .calls = &peer_calls,
    .features = FEATURE_POOLS,
    .on_request = true,
    .slow = true,
    .networked = true,
    .pid_setting = "HOLDFAST_BENCH_REDIS_PID",
    .durability = redis_durability,
    .unavailable = unavailable,
    .create = create,
    .destroy = destroy,
    .open = open_link,
    .close = redis_close,
};
REGISTER_VARIANT(redis_peer)
