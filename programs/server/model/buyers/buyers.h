/* Buyers are strings in the API and 64-bit codes in the engine. Any thread may call these. */
#ifndef SERVER_BUYERS_H
#define SERVER_BUYERS_H

#include "base/fields.h"
#include "model/process/server.h"

struct name {
    char text[MAX_NAME_BYTES + 1];
};

struct buyers *buyers_create(void);
void buyers_destroy(struct buyers *buyers);

/* Never 0. A name keeps its code for as long as the database lasts. */
uint64_t buyer_code(const struct server *server, const char *name);

/* A new code for a browser. */
uint64_t buyer_new_guest(void);
bool buyer_is_guest(uint64_t code);

/* Whether the name cannot be read back from the code, and so has to be remembered. */
bool buyer_is_hashed(uint64_t code);

/* Lets buyer_name find this name for at least the longest life of a hold. */
void buyer_remember(const struct server *server, uint64_t code, const char *name);

/* Remembers afresh the name of that code, if it is still known. */
void buyer_renew(const struct server *server, uint64_t code);

/* A hold can reach the database before its call returns, and its buyer's name must be known by
 * then. So pin the name around the call. Only a grant remembers it: a refusal costs no memory. */
struct buyer_pin {
    uint64_t code;
    const char *name;
    struct buyer_pin *next;
};

void buyer_pin(const struct server *server, struct buyer_pin *pin);
void buyer_unpin(const struct server *server, struct buyer_pin *pin, bool granted);

/* False, with the name "unknown", if the code needs a name that was not remembered. */
bool buyer_find_name(const struct server *server, uint64_t code, struct name *name);
struct name buyer_name(const struct server *server, uint64_t code);

size_t buyers_remembered(const struct server *server);

/* Hashes text under the stored key. Never 0. */
uint64_t keyed_hash(const struct server *server, const char *text);

#endif
