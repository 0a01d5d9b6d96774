/* A catalog: sales by name, opened and retired while other threads sell.
 *
 *     hf_catalog_enter(catalog);
 *     const hf_listing *event;
 *     if (hf_catalog_find(catalog, "final", &event) == HF_OK)
 *         status = hf_sale_hold(event->sale, &request, &hold, &why);
 *     hf_catalog_leave(catalog);
 *
 * - Any threads may overlap any calls, except destroy. Threads need no registration.
 * - Enter, find, list, keep and leave never wait, apart from a thread's first enter, which takes a
 *   lock once. Enter, find and leave write nothing that another reader touches.
 * - Whoever finds a listing sees all that its publisher wrote before publishing it.
 * - A name is 1 to HF_CATALOG_MAX_NAME bytes, compared byte for byte.
 * - `error` may be NULL. Any other NULL is HF_INVALID, or is ignored by a call with no status.
 */
#ifndef HOLDFAST_CATALOG_H
#define HOLDFAST_CATALOG_H

#include <holdfast/sale.h>
#include <holdfast/status.h>

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HF_CATALOG_MAX_NAME 255u
#define HF_CATALOG_MAX_EXPECTED 16777216u

typedef struct hf_catalog hf_catalog;

/* A sale under its name, and whatever the host keeps beside it. */
typedef struct hf_listing {
    const char *name;
    hf_sale *sale;
    void *host;
    /* May be NULL. Runs once, just before the sale is destroyed, on the thread that lets go of the
     * listing last: in retire, drop or destroy. It sees all that the listing's users wrote. */
    void (*destroy_host)(void *host);
    /* The sale is someone else's, such as a store's, so the catalog does not destroy it. It must
     * live until destroy_host would run. */
    bool borrowed;
} hf_listing;

/* `expected_sales` sizes the index (0: 1,024). More sales fit, and are slower to find.
 * HF_INVALID or HF_NO_MEMORY. */
hf_status hf_catalog_create(uint32_t expected_sales, hf_catalog **catalog);

/* Retires every sale. No other call on the catalog may overlap it. Kept listings live on until they
 * are dropped. */
void hf_catalog_destroy(hf_catalog *catalog);

/* ---- opening and retiring ---- */

/* Creates a sale and lists it. HF_TAKEN: the name is in use. HF_INVALID or HF_NO_MEMORY. */
hf_status hf_catalog_open(hf_catalog *catalog, const char *name, const hf_sale_options *options,
                          hf_error *error);

/* Lists a sale that the host has created and perhaps restored. The listing and its name are copied.
 * On HF_OK the catalog owns the host pointer, and the sale unless it is borrowed; otherwise they
 * stay the caller's.
 * HF_TAKEN: the name is in use. HF_INVALID or HF_NO_MEMORY. */
hf_status hf_catalog_publish(hf_catalog *catalog, const hf_listing *listing, hf_error *error);

/* Frees the name at once, then WAITS for each thread that is inside any catalog to leave. It
 * destroys the sale, unless that is kept: then the last drop does.
 * HF_NOT_FOUND. HF_INVALID, changing nothing, for an impossible name or a caller inside a catalog.
 */
hf_status hf_catalog_retire(hf_catalog *catalog, const char *name);

/* ---- reading ---- */

/* Between these, on one thread, no listing that the thread finds is freed. They nest. Stay inside
 * briefly, because retire waits; to use a sale for longer or on another thread, keep it. */
void hf_catalog_enter(hf_catalog *catalog);
void hf_catalog_leave(hf_catalog *catalog);

/* The listing lasts until the caller leaves. HF_NOT_FOUND. HF_INVALID if it has not entered. */
hf_status hf_catalog_find(hf_catalog *catalog, const char *name, const hf_listing **listing);

/* Enters, calls `visit` for each listing in no set order until it returns false, and leaves.
 * A sale that is listed throughout is visited exactly once. */
hf_status hf_catalog_list(hf_catalog *catalog,
                          bool (*visit)(void *context, const hf_listing *listing), void *context);

/* Keeps a listing, with its sale and host pointer, alive until a matching drop on any thread, even
 * if it is retired. It must come from find or list, and be still valid or already kept. */
void hf_catalog_keep(const hf_listing *listing);
void hf_catalog_drop(const hf_listing *listing);

/* ---- fork ----
 *
 * A child that will use any catalog needs these around its fork, by hand or by pthread_atfork:
 * once for the process, from a thread that is not inside a catalog. They are liburcu-bp's own
 * hooks, so a host that already calls those skips these. Fork followed by exec needs nothing.
 * In the child, the parent's other threads count as having left, and as stopped for ever inside
 * any sale call that they were making. What they kept or were retiring is never freed there. */
void hf_catalog_before_fork(void);
void hf_catalog_after_fork_in_parent(void);
void hf_catalog_after_fork_in_child(void);

#ifdef __cplusplus
}
#endif
#endif
