/* liburcu wants its read lock held around each use of a hash table, but does not check. The linker
 * sends the catalog's calls through these wrappers, which do. */
#include "sales.h"

#include <urcu/urcu-bp.h>

#include <urcu/rculfhash.h>

static int checked_calls, destructions;

#define WRAP(result, name, parameters, arguments)                                                  \
    result __real_cds_lfht_##name parameters;                                                      \
    result __wrap_cds_lfht_##name parameters                                                       \
    {                                                                                              \
        CHECK(urcu_bp_read_ongoing());                                                             \
        checked_calls++;                                                                           \
        return __real_cds_lfht_##name arguments;                                                   \
    }

typedef struct cds_lfht hash_table;
typedef struct cds_lfht_iter iterator;
typedef struct cds_lfht_node node;

/* clang-format off */
WRAP(void, first, (hash_table *table, iterator *at), (table, at))
WRAP(void, next, (hash_table *table, iterator *at), (table, at))
WRAP(int, del, (hash_table *table, node *old), (table, old))
WRAP(void, lookup,
     (hash_table *table, unsigned long hash, cds_lfht_match_fct match, const void *key, iterator *at),
     (table, hash, match, key, at))
WRAP(node *, add_unique,
     (hash_table *table, unsigned long hash, cds_lfht_match_fct match, const void *key, node *added),
     (table, hash, match, key, added))
/* clang-format on */

/* A destructor may block, or retire from another catalog, so it must run outside the lock. */
static void destroy_host(void *host)
{
    (void)host;
    CHECK(!urcu_bp_read_ongoing());
    destructions++;
}

static bool go_on(void *context, const hf_listing *listing)
{
    (void)context, (void)listing;
    return true;
}

int main(void)
{
    hf_catalog *catalog;
    CHECK(hf_catalog_create(4, &catalog) == HF_OK);
    const char *const names[] = {"matinee", "evening", "final"};
    for (int i = 0; i < 3; i++) {
        const hf_listing listing = {names[i], new_sale(), NULL, destroy_host};
        CHECK(hf_catalog_publish(catalog, &listing, NULL) == HF_OK);
    }
    CHECK(hf_catalog_list(catalog, go_on, NULL) == HF_OK);
    CHECK(hf_catalog_retire(catalog, "matinee") == HF_OK);
    const int before_destroy = checked_calls;
    hf_catalog_destroy(catalog);
    CHECK(before_destroy > 0 && checked_calls > before_destroy);
    CHECK(destructions == 3 && blocks_in_use == 0);
    return 0;
}
