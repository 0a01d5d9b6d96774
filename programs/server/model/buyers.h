/* Buyers are strings to the shop and 64-bit codes to the engine. Any threads may call these. */
#ifndef SERVER_BUYERS_H
#define SERVER_BUYERS_H

#include "model/server.h"

enum {
    MAX_NAME_BYTES = 255 /* in a buyer, a payment or an Idempotency-Key */
};

struct name {
    char text[MAX_NAME_BYTES + 1];
};

struct buyers *buyers_create(void);
void buyers_destroy(struct buyers *buyers);

/* Never 0. The same name has the same code for as long as the database. */
uint64_t buyer_code(const struct server *server, const char *name);

/* A new code for a browser. */
uint64_t buyer_new_guest(void);

/* Lets buyer_name find this name for at least the longest life of a hold. */
void buyer_remember(const struct server *server, uint64_t code, const char *name);
struct name buyer_name(const struct server *server, uint64_t code);

/* Hashes text under the stored key. Never 0. */
uint64_t keyed_hash(const struct server *server, const char *text);

#endif
