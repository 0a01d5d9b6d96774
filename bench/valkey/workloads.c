#include "workloads.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#define TTL_MS "600000"

enum {
    ROW_SEATS = 40,
    SECTION_SEATS = 2000,
};

/* The least that such a script can do. Unlike the module, it never returns a lapsed cart's units to
 * the quota, and keeps no record of the cart to confirm or release. */
static const char script[] =
    "if redis.call('EXISTS', KEYS[1], KEYS[2], KEYS[3], KEYS[4]) > 0 then return false end "
    "if tonumber(redis.call('GET', KEYS[5])) < 4 then return false end "
    "for i = 1, 4 do redis.call('SET', KEYS[i], ARGV[1], 'PX', ARGV[2]) end "
    "return redis.call('DECRBY', KEYS[5], 4)";
static char script_digest[41];

static long long integer(redisReply *reply)
{
    const long long value = reply->integer;
    freeReplyObject(reply);
    return value;
}

static void prepare_keys(const node *server, uint32_t seats)
{
    redisReply *loaded = node_ask(server, "SCRIPT LOAD %s", script);
    snprintf(script_digest, sizeof script_digest, "%s", loaded->str);
    freeReplyObject(loaded);
    freeReplyObject(node_ask(server, "SET {e}:quota %u", seats));
}

static long long keys_held(const node *server)
{
    return integer(node_ask(server, "DBSIZE")) - 1;
}

static int format_set(char **command, uint32_t buyer, uint32_t seat)
{
    return redisFormatCommand(command, "SET {e}:%u %u NX PX " TTL_MS, seat, buyer);
}

static int format_script(char **command, uint32_t buyer, uint32_t seat)
{
    return redisFormatCommand(command,
                              "EVALSHA %s 5 {e}:%u {e}:%u {e}:%u {e}:%u {e}:quota %u " TTL_MS,
                              script_digest, seat, seat + 1, seat + 2, seat + 3, buyer);
}

static void create_sale(const node *server, uint32_t seats, const char *command)
{
    char *map;
    size_t size;
    FILE *out = open_memstream(&map, &size);
    if (!out)
        err(1, "cannot write the seat map");
    fputs("section,row,seat\n", out);
    for (uint32_t i = 0; i < seats; i++)
        fprintf(out, "S%u,%u,%u\n", i / SECTION_SEATS, i % SECTION_SEATS / ROW_SEATS + 1,
                i % ROW_SEATS + 1);
    fclose(out);
    freeReplyObject(node_ask(server, command, map, size, seats));
    free(map);
}

static void prepare_sale(const node *server, uint32_t seats)
{
    create_sale(server, seats, "HF.CREATE e %b");
}

static void prepare_sale_with_quota(const node *server, uint32_t seats)
{
    create_sale(server, seats, "HF.CREATE e %b QUOTA %u TARIFF 1 0");
}

static long long sale_held(const node *server)
{
    freeReplyObject(node_ask(server, "HF.AUDIT e"));
    redisReply *count = node_ask(server, "HF.COUNT e");
    const long long held = count->element[5]->integer;
    freeReplyObject(count);
    return held;
}

static int format_seat(char **command, uint32_t buyer, uint32_t seat)
{
    return redisFormatCommand(command, "HF.HOLD e %u " TTL_MS " SEAT %u", buyer, seat);
}

static int format_cart(char **command, uint32_t buyer, uint32_t seat)
{
    return redisFormatCommand(command, "HF.HOLD e %u " TTL_MS " SEAT %u SEAT %u SEAT %u SEAT %u",
                              buyer, seat, seat + 1, seat + 2, seat + 3);
}

const workload workloads[WORKLOADS] = {
    {"SET NX PX, one seat", 1, REDIS_REPLY_STATUS, prepare_keys, format_set, keys_held},
    {"HF.HOLD, one seat", 1, REDIS_REPLY_ARRAY, prepare_sale, format_seat, sale_held},
    {"Lua, four and a quota", 4, REDIS_REPLY_INTEGER, prepare_keys, format_script, keys_held},
    {"HF.HOLD, four and a quota", 4, REDIS_REPLY_ARRAY, prepare_sale_with_quota, format_cart,
     sale_held},
};
