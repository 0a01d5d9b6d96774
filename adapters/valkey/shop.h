/* A shop is the value of one key: a sale, and what the server needs to store and to time it.
 *
 * The engine expires whatever its clock says is due, yet only a primary may expire, and it must
 * replicate each expiry. So the sale's clock rests at `settled_ms`, a time before every deadline in
 * the sale, where no engine call expires anything. Only expiry.c moves it, after retiring what is
 * due; a replica takes it from each effect. Saves, replica reads and log replay all run at rest.
 *
 * Only the server's main thread uses a shop, though another may destroy one that has no key. */
#ifndef HOLDFAST_VALKEY_SHOP_H
#define HOLDFAST_VALKEY_SHOP_H

#include "bytes.h"
#include "server.h"

#include <holdfast/sale.h>

#define NEVER UINT64_MAX

/* What a sale was created with. The engine does not give it back. */
typedef struct rules {
    hf_sale_options options; /* its arrays point into the buffers below */
    buffer quota_limits;     /* uint32_t */
    buffer tariffs;          /* hf_tariff */
    buffer tariff_quotas;    /* uint32_t: each tariff's in turn */
    uint32_t max_notices;
} rules;

typedef struct shop {
    hf_sale *sale;
    hf_tick tick;
    uint64_t settled_ms;
    uint64_t due_ms;   /* no deadline is earlier */
    uint64_t wake_ms;  /* when the alarm rings */
    uint64_t alarm;    /* the serial of the one alarm that counts */
    bool has_capacity; /* otherwise the sale's limit is only the sum of its areas' */
    uint64_t epoch_ms; /* the engine reads any earlier time as this one */
    uint64_t fingerprint;
    buffer outbox; /* lapsed holds on their way to the stream; see notices.h */
    uint64_t dropped_notices;
    size_t bytes, max_bytes; /* of the venue and the sale */
    rules rules;
} shop;

extern vk_type *shop_type;

/* The most that a client can make one shop take, by HF.CREATE or RESTORE. */
extern size_t shop_max_bytes;

/* Room for the lines of any one hold, until the next engine call that is given it. */
extern hf_line hold_lines[HF_SALE_MAX_LINES];

/* A shop with no sale yet: make a venue with its allocator, fill in its rules, then start it. */
shop *shop_create(size_t max_bytes);
hf_allocator shop_allocator(shop *self);
void rules_add_quota(rules *self, uint32_t limit);
void rules_add_tariff(rules *self);
void rules_add_tariff_quota(rules *self, uint32_t quota);
hf_status shop_start(shop *self, const hf_venue *venue, uint64_t at_ms, hf_error *error);

void shop_destroy(shop *self);
size_t shop_bytes(const shop *self);

/* Rests the clock at a time that is before every deadline. */
void shop_rest_at(shop *self, uint64_t at_ms);

/* Keeps `due_ms` true of a hold that has just been granted or restored. */
void shop_note_hold(shop *self, const hf_hold *hold);

hf_status shop_set_limit(shop *self, hf_scope scope, uint32_t id, uint32_t limit);

/* The shop under a key, or NULL. `exists`, which may be NULL, tells other types from no key. */
shop *shop_find(vk_context *context, vk_string *name, int mode, bool *exists);
void shop_store(vk_context *context, vk_string *name, shop *self);

#endif
