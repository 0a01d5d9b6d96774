#include "peers/redis_link.h"

#include "common/integer.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define ADDRESS "HOLDFAST_BENCH_REDIS"

enum {
    DURABILITY_BYTES = 64,
    MAX_DIGITS = 20
};

char redis_durability[DURABILITY_BYTES];
static char host[256];
static int port;

static bool read_address(void)
{
    const char *address = peer_setting(ADDRESS), *colon = address ? strrchr(address, ':') : NULL;
    if (!colon || colon == address || colon - address >= (ptrdiff_t)sizeof host)
        return false;
    uint64_t number;
    if (!integer_parse(colon + 1, 1, UINT16_MAX, &number))
        return false;
    (void)snprintf(host, sizeof host, "%.*s", (int)(colon - address), address);
    port = (int)number;
    return true;
}

redis_link *redis_open(const remote_store *store, const peer *calls)
{
    const struct timeval timeout = {.tv_sec = PEER_TIMEOUT_S};
    redis_link *link = bench_allocate(1, sizeof *link);
    link->peer = calls;
    link->store = store;
    link->context = redisConnectWithTimeout(host, port, timeout);
    if (link->context && !link->context->err)
        redisSetTimeout(link->context, timeout);
    return link;
}

void redis_close(void *handle)
{
    redis_link *link = handle;
    freeReplyObject(link->reply);
    redisFree(link->context);
    free(link);
}

void redis_word(redis_link *link, const char *text)
{
    link->words[link->word_count] = text;
    link->lengths[link->word_count++] = strlen(text);
}

/* By hand, since printf would be a large part of the client's time. */
void redis_number(redis_link *link, const char *prefix, uint64_t number)
{
    char *start = &link->room[link->word_count][WORD_BYTES - 1];
    do
        *--start = (char)('0' + number % 10);
    while (number /= 10);
    for (size_t left = strnlen(prefix, WORD_BYTES - MAX_DIGITS - 1); left;)
        *--start = prefix[--left];
    redis_word(link, start);
}

const redisReply *redis_try(redis_link *link)
{
    static _Thread_local redisReply lost = {.type = REDIS_REPLY_ERROR};
    freeReplyObject(link->reply);
    link->reply =
        link->context && !link->context->err
            ? redisCommandArgv(link->context, link->word_count, link->words, link->lengths)
            : NULL;
    link->word_count = 0;
    if (link->reply)
        return link->reply;
    lost.str = link->context ? link->context->errstr : "out of memory";
    return &lost;
}

const redisReply *redis_send(redis_link *link)
{
    const redisReply *reply = redis_try(link);
    if (reply->type == REDIS_REPLY_ERROR)
        bench_fail("Redis: %s", reply->str);
    return reply;
}

static const redisReply *ask(redis_link *link, const char *first, const char *second,
                             const char *third)
{
    redis_word(link, first);
    redis_word(link, second);
    redis_word(link, third);
    return redis_try(link);
}

static bool is_set_to(redis_link *link, const char *name, const char *value)
{
    const redisReply *reply = ask(link, "CONFIG", "GET", name);
    return reply->elements == 2 && reply->element[1]->str &&
           strcmp(reply->element[1]->str, value) == 0;
}

static const char *durability_of(redis_link *link)
{
    if (is_set_to(link, "appendonly", "no"))
        return is_set_to(link, "save", "") ? "none" : "the last snapshot";
    if (!is_set_to(link, "appendonly", "yes"))
        return "unknown (CONFIG is refused)";
    return is_set_to(link, "appendfsync", "always") ? "every write (appendfsync always)"
                                                    : "logged later (appendonly yes)";
}

const char *redis_unavailable(const char *command)
{
    if (!read_address())
        return "set " ADDRESS " to HOST:PORT";
    /* hiredis writes to its socket with write(), so a lost server would end the program unheard. */
    (void)signal(SIGPIPE, SIG_IGN);
    redis_link *link = redis_open(NULL, NULL);
    const redisReply *reply = ask(link, "COMMAND", "INFO", command ? command : "SET");
    const char *obstacle = NULL;
    if (reply->type == REDIS_REPLY_ERROR)
        obstacle = peer_obstacle("%s:%d: %s", host, port, reply->str);
    else if (command && (reply->elements != 1 || reply->element[0]->type == REDIS_REPLY_NIL))
        obstacle = peer_obstacle("%s:%d lacks %s; load the module there", host, port, command);
    else
        (void)snprintf(redis_durability, DURABILITY_BYTES, "%s", durability_of(link));
    redis_close(link);
    return obstacle;
}
