/* Bounds what one browser may have in carts in one event. The engine's buyer limit cannot do this:
 * it would bind the back end too, and it does not count carts that are empty.
 *
 * The table lists the ids of each browser's holds, and asks the engine what they contain now. To
 * make a check and a change one step, a caller holds the browser's lock across both. */
#ifndef SERVER_BROWSER_CARTS_H
#define SERVER_BROWSER_CARTS_H

#include "base/support.h"

#include <holdfast/sale.h>

/* 0 means no limit. */
struct browser_limits {
    uint32_t units, carts;
};

struct cart_usage {
    uint64_t units;
    uint32_t carts;
    bool has_excepted; /* the cart that was left out of the count is live */
    uint64_t excepted_units;
};

struct browser_carts *browser_carts_create(hf_sale *sale, struct browser_limits limits);
void browser_carts_destroy(struct browser_carts *table); /* NULL is ignored */

void browser_carts_lock(struct browser_carts *table, uint64_t guest);
void browser_carts_unlock(struct browser_carts *table, uint64_t guest);

/* The next two need the lock, unless no other thread knows the table yet. */

/* Counts the browser's live carts, except the one with this id or this key. 0 matches none. */
struct cart_usage browser_carts_count(struct browser_carts *table, uint64_t guest,
                                      hf_hold_id except_id, uint64_t except_key);

/* Lists a hold, unless it is listed already. */
void browser_carts_add(struct browser_carts *table, uint64_t guest, hf_hold_id id);

#endif
