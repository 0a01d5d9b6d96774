/* A connection to Redis or Valkey, as the plain peer and Holdfast's module both use it. */
#ifndef BENCH_PEERS_REDIS_LINK_H
#define BENCH_PEERS_REDIS_LINK_H

#include "peers/peer.h"

#include <hiredis/hiredis.h>

enum {
    COMMAND_WORDS = 64,
    WORD_BYTES = 64,
};

typedef struct redis_link {
    const peer *peer;
    const remote_store *store;
    redisContext *context;
    redisReply *reply; /* the last */

    /* The command being built. */
    int word_count;
    const char *words[COMMAND_WORDS];
    size_t lengths[COMMAND_WORDS];
    char room[COMMAND_WORDS][WORD_BYTES];
} redis_link;

/* Read from the server by redis_unavailable. */
extern char redis_durability[];

/* Why the server cannot be used, or NULL. `command`, unless NULL, is one that it must know. */
const char *redis_unavailable(const char *command);

redis_link *redis_open(const remote_store *store, const peer *calls);
void redis_close(void *handle);

/* These add one word to the command. `text` is not copied. */
void redis_word(redis_link *link, const char *text);
void redis_number(redis_link *link, const char *prefix, uint64_t number);

/* Sends the command. The reply lasts until the next one, and is an error if the server is lost. */
const redisReply *redis_try(redis_link *link);

/* The same, where an error fails the benchmark. */
const redisReply *redis_send(redis_link *link);

#endif
