/* A code's top two bits say how it was made from a name. A name that is a number, or "guest-" and a
 * number, can be read back from its code, so most holds touch no shared table. Any other name is
 * hashed, and a table remembers the name for each such code. */
#include "model/buyers/buyers.h"

#include "common/integer.h"
#include "model/process/limits.h"

#include <inttypes.h>
#include <jansson.h>
#include <pthread.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PAYLOAD ((UINT64_C(1) << 62) - 1)
#define GUEST (UINT64_C(2) << 62)
#define HASHED (UINT64_C(3) << 62)
#define GUEST_PREFIX "guest-"

enum {
    SHARDS = 64,
};

/* Names are kept in two generations. When the young one is older than any hold can be, it replaces
 * the old one, and the names that only the old one had are forgotten. */
struct buyers {
    struct shard {
        pthread_mutex_t lock;
        json_t *young, *old; /* names by the bytes of their codes */
        uint64_t young_since_ms;
        struct buyer_pin *pins;
    } shards[SHARDS];
};

struct buyers *buyers_create(void)
{
    struct buyers *buyers = must_allocate(sizeof *buyers);
    for (struct shard *shard = buyers->shards; shard < buyers->shards + SHARDS; shard++) {
        *shard = (struct shard){.young = json_object(), .young_since_ms = monotonic_ms()};
        pthread_mutex_init(&shard->lock, NULL);
    }
    return buyers;
}

void buyers_destroy(struct buyers *buyers)
{
    for (size_t i = 0; buyers && i < SHARDS; i++) {
        json_decref(buyers->shards[i].young);
        json_decref(buyers->shards[i].old);
        pthread_mutex_destroy(&buyers->shards[i].lock);
    }
    free(buyers);
}

uint64_t keyed_hash(const struct server *server, const char *text)
{
    unsigned char bytes[crypto_shorthash_BYTES];
    crypto_shorthash(bytes, (const unsigned char *)text, strlen(text), server->hash_key);
    uint64_t hash = 0;
    for (size_t i = 0; i < sizeof bytes; i++)
        hash = hash << 8 | bytes[i];
    return hash ? hash : 1;
}

uint64_t buyer_code(const struct server *server, const char *name)
{
    const size_t prefix = sizeof GUEST_PREFIX - 1;
    uint64_t number;
    if (integer_parse_canonical(name, 0, PAYLOAD - 1, &number))
        return number + 1;
    if (strncmp(name, GUEST_PREFIX, prefix) == 0 &&
        integer_parse_canonical(name + prefix, 0, PAYLOAD, &number))
        return GUEST | number;
    return HASHED | keyed_hash(server, name);
}

uint64_t buyer_new_guest(void)
{
    uint64_t random;
    randombytes_buf(&random, sizeof random);
    return GUEST | (random & PAYLOAD);
}

bool buyer_is_guest(uint64_t code)
{
    return (code & ~PAYLOAD) == GUEST;
}

bool buyer_is_hashed(uint64_t code)
{
    return (code & HASHED) == HASHED;
}

void buyer_remember(const struct server *server, uint64_t code, const char *name)
{
    if (!buyer_is_hashed(code))
        return;
    struct shard *shard = &server->buyers->shards[code % SHARDS];
    pthread_mutex_lock(&shard->lock);
    uint64_t now_ms = monotonic_ms();
    if (now_ms - shard->young_since_ms > BUYER_NAME_MS) {
        json_decref(shard->old);
        shard->old = shard->young;
        shard->young = json_object();
        shard->young_since_ms = now_ms;
    }
    json_object_setn_new_nocheck(shard->young, (const char *)&code, sizeof code, json_string(name));
    pthread_mutex_unlock(&shard->lock);
}

void buyer_renew(const struct server *server, uint64_t code)
{
    struct name name;
    if (buyer_find_name(server, code, &name))
        buyer_remember(server, code, name.text);
}

void buyer_pin(const struct server *server, struct buyer_pin *pin)
{
    if (!buyer_is_hashed(pin->code))
        return;
    struct shard *shard = &server->buyers->shards[pin->code % SHARDS];
    pthread_mutex_lock(&shard->lock);
    pin->next = shard->pins;
    shard->pins = pin;
    pthread_mutex_unlock(&shard->lock);
}

void buyer_unpin(const struct server *server, struct buyer_pin *pin, bool granted)
{
    if (!buyer_is_hashed(pin->code))
        return;
    if (granted)
        buyer_remember(server, pin->code, pin->name);
    struct shard *shard = &server->buyers->shards[pin->code % SHARDS];
    pthread_mutex_lock(&shard->lock);
    struct buyer_pin **link = &shard->pins;
    while (*link != pin)
        link = &(*link)->next;
    *link = pin->next;
    pthread_mutex_unlock(&shard->lock);
}

bool buyer_find_name(const struct server *server, uint64_t code, struct name *name)
{
    if (buyer_is_guest(code))
        return snprintf(name->text, sizeof name->text, GUEST_PREFIX "%" PRIu64, code & PAYLOAD) > 0;
    if (!buyer_is_hashed(code))
        return snprintf(name->text, sizeof name->text, "%" PRIu64, code - 1) > 0;
    struct shard *shard = &server->buyers->shards[code % SHARDS];
    pthread_mutex_lock(&shard->lock);
    const json_t *found = json_object_getn(shard->young, (const char *)&code, sizeof code);
    if (!found)
        found = json_object_getn(shard->old, (const char *)&code, sizeof code);
    const char *text = json_string_value(found);
    for (const struct buyer_pin *pin = shard->pins; pin && !text; pin = pin->next)
        text = pin->code == code ? pin->name : NULL;
    snprintf(name->text, sizeof name->text, "%s", text ? text : "unknown");
    pthread_mutex_unlock(&shard->lock);
    return text != NULL;
}

struct name buyer_name(const struct server *server, uint64_t code)
{
    struct name name;
    buyer_find_name(server, code, &name);
    return name;
}

size_t buyers_remembered(const struct server *server)
{
    size_t count = 0;
    for (size_t i = 0; i < SHARDS; i++) {
        struct shard *shard = &server->buyers->shards[i];
        pthread_mutex_lock(&shard->lock);
        count += json_object_size(shard->young) + json_object_size(shard->old);
        pthread_mutex_unlock(&shard->lock);
    }
    return count;
}
