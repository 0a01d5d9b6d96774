/* Holdfast's module, on the same server and through the same client as the Redis peer. */
#include "peers/redis_link.h"

#include <stdlib.h>
#include <string.h>

static void start(redis_link *link, const char *command)
{
    redis_word(link, command);
    redis_word(link, link->store->name);
}

/* NULL for a refusal. Any other error fails the benchmark. */
static const redisReply *send_refusable(redis_link *link)
{
    static const char *const refusals[] = {"TAKEN", "SOLD_OUT", "GONE", "ALREADY_SOLD", "NOT_SOLD"};
    const redisReply *reply = redis_try(link);
    if (reply->type != REDIS_REPLY_ERROR)
        return reply;
    for (size_t i = 0; i < COUNT_OF(refusals); i++)
        if (strncmp(reply->str, refusals[i], strlen(refusals[i])) == 0)
            return NULL;
    bench_fail("the module: %s", reply->str);
    return NULL;
}

static bool hold(void *link, peer_cart *wanted, const hf_request *request)
{
    start(link, "HF.HOLD");
    redis_number(link, "", request->buyer);
    redis_number(link, "", request->ttl_ms);
    for (uint32_t i = 0; i < request->line_count; i++) {
        redis_word(link, wanted->pooled ? "POOL" : "SEAT");
        redis_number(link, "", request->lines[i].id);
    }
    if (wanted->pooled)
        redis_number(link, "", wanted->units);
    const redisReply *grant = send_refusable(link);
    if (!grant)
        return false;
    if (!grant->elements || !grant->element[0]->str)
        return bench_fail("the module's grant has no id");
    wanted->id = peer_number(grant->element[0]->str);
    return true;
}

static bool apply_verb(void *link, hf_hold_id id, verb action)
{
    static const char *const commands[VERB_COUNT] = {"HF.CONFIRM", "HF.RELEASE", "HF.CANCEL"};
    start(link, commands[action]);
    redis_number(link, "", id);
    return send_refusable(link);
}

static void read_seats(void *link, uint8_t *states, uint32_t seats)
{
    start(link, "HF.SEATS");
    states_from_letters(redis_send(link)->str, '.', states, seats);
}

static uint32_t pool_taken(void *link, uint32_t pool)
{
    start(link, "HF.COUNT");
    redis_word(link, "AREA");
    redis_number(link, "", pool);
    const redisReply *map = redis_send(link);
    uint32_t taken = 0;
    for (size_t i = 0; i + 1 < map->elements; i += 2) {
        const char *field = map->element[i]->str;
        if (field && (strcmp(field, "held") == 0 || strcmp(field, "sold") == 0))
            taken += (uint32_t)map->element[i + 1]->integer;
    }
    return taken;
}

static void audit(void *link)
{
    start(link, "HF.AUDIT");
    redis_send(link);
}

static void *open_link(void *store)
{
    static const peer calls = {hold, apply_verb, read_seats, pool_taken, audit};
    return redis_open(store, &calls);
}

static void *create(const void *options)
{
    remote_store *store = remote_store_new(options);
    char *text = NULL;
    size_t size;
    if (write_seat_map(store->venue, open_memstream(&text, &size))) {
        redis_link *link = open_link(store);
        start(link, "HF.CREATE");
        redis_word(link, text);
        redis_send(link);
        redis_close(link);
    }
    free(text);
    return store;
}

static void destroy(void *store)
{
    redis_link *link = open_link(store);
    char notices[WORD_BYTES];
    (void)snprintf(notices, sizeof notices, "{%s}:expired", link->store->name);
    start(link, "DEL");
    redis_word(link, notices);
    redis_send(link);
    redis_close(link);
    free(store);
}

static const char *unavailable(void)
{
    return redis_unavailable("HF.HOLD");
}

static const variant module_peer = {
    .name = "holdfast-module",
    .ours = true,
    .summary = "the sale as a module of Valkey or Redis",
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
REGISTER_VARIANT(module_peer)
