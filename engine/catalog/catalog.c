/* Sales by name, in liburcu's lock-free hash table.
 *
 * The hash table holds one reference to each entry. After an entry is unlinked, that reference is
 * dropped only when an RCU grace period has passed, by when every reader that could have found the
 * entry has left. So a reader needs no reference of its own, and a reader that takes one always
 * finds the count above zero.
 *
 * The hash table has a fixed size, and hf_catalog_retire waits for the grace period itself. Both
 * resizing and call_rcu would start a thread, which a forked child would not have. */
#include "base/atomics.h"
#include "base/hash.h"
#include "base/status.h"

#include <holdfast/catalog.h>

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <urcu/urcu-bp.h>

#include <urcu/rculfhash.h>

/* ThreadSanitizer cannot see the ordering that liburcu gives, so it is told. */
#if defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define THREAD_SANITIZER
#endif
#endif
#if defined(__SANITIZE_THREAD__) || defined(THREAD_SANITIZER)
#include <sanitizer/tsan_interface.h>
#define NOTE_RELEASE(address) __tsan_release(address)
#define NOTE_ACQUIRE(address) __tsan_acquire(address)
#else
#define NOTE_RELEASE(address) ((void)(address))
#define NOTE_ACQUIRE(address) ((void)(address))
#endif

enum {
    DEFAULT_EXPECTED = 1024
};

struct hf_catalog {
    struct cds_lfht *table;
    hash_secret secret;
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): it keeps writers off read lines. */
typedef struct entry {
    hf_listing listing; /* first, so that a pointer to it is a pointer to the entry */
    struct cds_lfht_node node;
    char name[HF_CATALOG_MAX_NAME + 1];
    struct entry *next_unlinked; /* used only by hf_catalog_destroy */
    /* On a cache line of its own, so that keep and drop do not slow the threads that find. */
    alignas(CACHE_PAIR) _Atomic uint64_t references;
} entry;

/* The address by which ThreadSanitizer is told of grace periods, which all catalogs share. */
static char grace_period;

static entry *entry_of(struct cds_lfht_node *node)
{
    entry *e = caa_container_of(node, entry, node);
    NOTE_ACQUIRE(e); /* from publish */
    return e;
}

static int has_name(struct cds_lfht_node *node, const void *name)
{
    return strcmp(entry_of(node)->name, name) == 0;
}

/* 0 for a name that no sale can have. */
static size_t name_length(const char *name)
{
    const size_t length = name ? strnlen(name, HF_CATALOG_MAX_NAME + 1) : 0;
    return length <= HF_CATALOG_MAX_NAME ? length : 0;
}

static unsigned long hash_of(const hf_catalog *catalog, const char *name)
{
    return (unsigned long)hfi_hash_bytes(&catalog->secret, name, name_length(name));
}

static struct cds_lfht_node *look_up(hf_catalog *catalog, const char *name)
{
    struct cds_lfht_iter at;
    cds_lfht_lookup(catalog->table, hash_of(catalog, name), has_name, name, &at);
    return cds_lfht_iter_get_node(&at);
}

hf_status hf_catalog_create(uint32_t expected_sales, hf_catalog **catalog)
{
    if (!catalog || expected_sales > HF_CATALOG_MAX_EXPECTED)
        return HF_INVALID;
    unsigned long buckets = 1;
    while (buckets < (expected_sales ? expected_sales : DEFAULT_EXPECTED))
        buckets *= 2;
    hf_catalog *made = malloc(sizeof *made);
    if (!made)
        return HF_NO_MEMORY;
    made->secret = hfi_hash_secret();
    made->table = cds_lfht_new_flavor(buckets, buckets, buckets, 0, &urcu_bp_flavor, NULL);
    if (!made->table) {
        free(made);
        return HF_NO_MEMORY;
    }
    *catalog = made;
    return HF_OK;
}

void hf_catalog_destroy(hf_catalog *catalog)
{
    if (!catalog)
        return;
    /* liburcu requires the read lock for walking and unlinking. The entries are dropped after it is
     * released, because a host's destructor may block or retire a sale from another catalog. No
     * grace period is needed, since no other thread is using this catalog. */
    entry *unlinked = NULL;
    hf_catalog_enter(catalog);
    struct cds_lfht_iter at;
    cds_lfht_first(catalog->table, &at);
    for (struct cds_lfht_node *node; (node = cds_lfht_iter_get_node(&at));) {
        cds_lfht_next(catalog->table, &at);
        (void)cds_lfht_del(catalog->table, node);
        entry_of(node)->next_unlinked = unlinked;
        unlinked = entry_of(node);
    }
    hf_catalog_leave(catalog);
    while (unlinked) {
        const entry *e = unlinked;
        unlinked = e->next_unlinked;
        hf_catalog_drop(&e->listing);
    }
    (void)cds_lfht_destroy(catalog->table, NULL);
    free(catalog);
}

void hf_catalog_enter(hf_catalog *catalog)
{
    if (catalog)
        urcu_bp_read_lock();
}

void hf_catalog_leave(hf_catalog *catalog)
{
    if (!catalog || !urcu_bp_read_ongoing())
        return;
    NOTE_RELEASE(&grace_period);
    urcu_bp_read_unlock();
}

static hf_status check_name(const hf_catalog *catalog, const char *name, hf_error *error)
{
    if (!catalog)
        return hfi_fail(error, HF_INVALID, "catalog must not be NULL");
    if (!name_length(name))
        return hfi_fail(error, HF_INVALID, "a name is 1 to %u bytes", HF_CATALOG_MAX_NAME);
    return HF_OK;
}

hf_status hf_catalog_publish(hf_catalog *catalog, const hf_listing *listing, hf_error *error)
{
    if (!listing || !listing->sale)
        return hfi_fail(error, HF_INVALID, "a listing needs a sale");
    const hf_status status = check_name(catalog, listing->name, error);
    if (status != HF_OK)
        return status;
    entry *e = aligned_alloc(alignof(entry), sizeof *e);
    if (!e)
        return hfi_fail(error, HF_NO_MEMORY, "no memory for a listing");
    *e = (entry){.listing = *listing, .references = 1};
    e->listing.name = memcpy(e->name, listing->name, name_length(listing->name));
    const unsigned long hash = hash_of(catalog, e->name);

    hf_catalog_enter(catalog);
    NOTE_RELEASE(e);
    const bool added =
        cds_lfht_add_unique(catalog->table, hash, has_name, e->name, &e->node) == &e->node;
    hf_catalog_leave(catalog);
    if (added)
        return HF_OK;
    free(e);
    return hfi_fail(error, HF_TAKEN, "a sale named \"%s\" is already open", listing->name);
}

hf_status hf_catalog_open(hf_catalog *catalog, const char *name, const hf_sale_options *options,
                          hf_error *error)
{
    hf_listing listing = {.name = name};
    hf_status status = check_name(catalog, name, error);
    if (status == HF_OK)
        status = hf_sale_create(options, &listing.sale, error);
    if (status != HF_OK)
        return status;
    status = hf_catalog_publish(catalog, &listing, error);
    if (status != HF_OK)
        hf_sale_destroy(listing.sale);
    return status;
}

hf_status hf_catalog_retire(hf_catalog *catalog, const char *name)
{
    /* A caller between enter and leave would wait for itself. */
    if (!catalog || !name_length(name) || urcu_bp_read_ongoing())
        return HF_INVALID;
    hf_catalog_enter(catalog);
    struct cds_lfht_node *node = look_up(catalog, name);
    const bool unlinked = node && cds_lfht_del(catalog->table, node) == 0;
    hf_catalog_leave(catalog);
    if (!unlinked)
        return HF_NOT_FOUND;
    urcu_bp_synchronize_rcu();
    NOTE_ACQUIRE(&grace_period); /* from each leave */
    hf_catalog_drop(&entry_of(node)->listing);
    return HF_OK;
}

hf_status hf_catalog_find(hf_catalog *catalog, const char *name, const hf_listing **listing)
{
    if (!catalog || !name || !listing || !urcu_bp_read_ongoing())
        return HF_INVALID;
    /* A name that is empty or too long matches nothing. */
    struct cds_lfht_node *node = look_up(catalog, name);
    if (!node)
        return HF_NOT_FOUND;
    *listing = &entry_of(node)->listing;
    return HF_OK;
}

hf_status hf_catalog_list(hf_catalog *catalog,
                          bool (*visit)(void *context, const hf_listing *listing), void *context)
{
    if (!catalog || !visit)
        return HF_INVALID;
    hf_catalog_enter(catalog);
    struct cds_lfht_iter at;
    cds_lfht_first(catalog->table, &at);
    for (struct cds_lfht_node *node;
         (node = cds_lfht_iter_get_node(&at)) && visit(context, &entry_of(node)->listing);)
        cds_lfht_next(catalog->table, &at);
    hf_catalog_leave(catalog);
    return HF_OK;
}

void hf_catalog_keep(const hf_listing *listing)
{
    if (listing)
        (void)ADD(&((entry *)listing)->references, 1, RELAXED);
}

void hf_catalog_drop(const hf_listing *listing)
{
    entry *e = (entry *)listing;
    /* The last drop acquires what each earlier one released. */
    if (!e || SUB(&e->references, 1, ACQ_REL) != 1)
        return;
    if (e->listing.destroy_host)
        e->listing.destroy_host(e->listing.host);
    if (!e->listing.borrowed)
        hf_sale_destroy(e->listing.sale);
    free(e);
}

void hf_catalog_before_fork(void)
{
    urcu_bp_before_fork();
}

void hf_catalog_after_fork_in_parent(void)
{
    urcu_bp_after_fork_parent();
}

void hf_catalog_after_fork_in_child(void)
{
    urcu_bp_after_fork_child();
}
