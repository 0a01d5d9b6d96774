/* Which holds were made as one bundle. The engine forgets that when they lapse, and a late payment
 * must still buy all of them or none. Call these inside a transaction. */
#ifndef SERVER_STORAGE_BUNDLES_H
#define SERVER_STORAGE_BUNDLES_H

#include "storage/tables/orders.h"

#include <holdfast/group.h>

struct bundle_part {
    char event_name[MAX_EVENT_NAME + 1];
    struct sale_event *event; /* NULL unless it is open */
    struct lines asked;
    struct order order; /* a cart, until it is sold */
};

struct bundle {
    uint32_t count;
    struct bundle_part parts[];
};

/* With zeroed parts. The caller frees a bundle. */
struct bundle *bundle_allocate(uint32_t count);

/* hf_group_hold, with the terms of `terms` and each part's `asked`. It sets the hold and the lines
 * of each part's order. After a refusal `refused` is the part that `why` is about. */
hf_status bundle_hold(const struct server *server, struct bundle *bundle, hf_bundle terms,
                      const struct bundle_part **refused, hf_refusal *why);

/* It also forgets the bundles that are a month old. */
void bundle_insert(const struct server *server, const struct bundle *bundle);

/* The name that all the parts of the hold's bundle share; empty if there is none. */
struct name bundle_name(const struct server *server, const char *event, hf_hold_id id);

/* The bundle that the hold was made in, or NULL. Its parts have their events and their orders' ids.
 */
struct bundle *bundle_load(const struct server *server, const char *event, hf_hold_id id);

/* Releases the held bundles that have a part in a sale which is going away. With `as_lapsed` each
 * part gets a notice, so that a payment can still buy them. */
void bundles_release(const struct server *server, hf_sale *sale, bool as_lapsed);

#endif
