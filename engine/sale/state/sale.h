/* What a sale consists of. All of it lies in one zeroed block, laid out by admin/create.c:
 *
 *     <- heap (heap.h) | hf_sale | counters, seats, trees, buckets | records -> | the rest
 *
 * The heap and the records are used from the middle outwards, so that a sale with few holds touches
 * few pages. The rest is what most sales never write to: channels, joints and waiting lists. */
#ifndef HOLDFAST_SALE_STATE_SALE_H
#define HOLDFAST_SALE_STATE_SALE_H

#include "base/hash.h"
#include "lockfree/bounds_tree.h"
#include "lockfree/free_list.h"
#include "lockfree/queue.h"
#include "sale/state/thread_number.h"
#include "sale/state/words.h"
#include "venue/layout.h"

enum {
    CELL_BYTES = 64, /* the heap's unit: one cache line */
    INLINE_LINES = 4,
    CHUNK_LINES = 7,
    RECORDS_PER_LEAF = 8, /* of a deadline tree */
    MOST_DEADLINE_TREES = 16,
    SEATS_PER_GROUP = 16, /* that share one word of `seat_groups` */
    LARGEST_SCORED_PARTY = 16,
    SCORE_TREES = 2 * LARGEST_SCORED_PARTY, /* in each seating order; see seating/ranked.h */
    RECORD_HINTS = 8,
    MOST_AUDIENCES = 10, /* see stock/channels.h */
};

/* A hold's data. Writers release each field and readers acquire it, so a reader that meets a value
 * of the record's next hold also sees that the status has moved. There are two sets of lines, and a
 * change writes the one that is not current. Only set 0 keeps its first lines inline. */
typedef struct body {
    _Atomic uint64_t id;
    _Atomic int64_t start_ms; /* negative if restored from before the sale's creation */
    _Atomic uint64_t buyer, key, digest;
    _Atomic uint32_t revision[2];
    _Atomic uint32_t first_chunk[2];
    _Atomic uint32_t line_count[2];
    _Atomic uint64_t lines[INLINE_LINES];
} body;

/* One hold, or one attempt at a hold. */
typedef struct record {
    _Atomic uint64_t status;
    _Atomic uint64_t deadline;
    _Atomic uint64_t opened_ms; /* when the latest change began */
    _Atomic uint32_t next_free;
    _Atomic uint16_t
        trees; /* a bit for the deadline tree of each pool and quota that it draws on */
    _Atomic bool on_free_list;
    _Atomic uint8_t feed_marks; /* see feed/log.h */
    body body;
} record;

_Static_assert(sizeof(record) == CACHE_PAIR, "records of different threads share no line");

/* ---- items of the heap: each starts with its link in a free list ---- */

/* Lines that do not fit in a body. */
typedef struct chunk {
    _Atomic uint32_t next_free, next;
    _Atomic uint64_t lines[CHUNK_LINES];
} chunk;

/* An entry of the buyer index; see buyers/entries.h. */
typedef struct entry {
    _Atomic uint32_t next_free, next;
    _Atomic uint64_t buyer, name;
    _Atomic uint64_t key, id, units;
    _Atomic uint32_t keyed_holds;
    _Atomic bool spilled;
} entry;

/* The copy of a lapsed hold that waits for hf_sale_take_expired. */
typedef struct notice {
    _Atomic uint32_t next_free, set;
    _Atomic uint64_t next; /* a link */
    body body;
} notice;

/* Hands out up to `capacity` items of one type. Returned items are reused before new ones, so
 * resident memory follows the peak in use. */
typedef struct item_supply {
    _Alignas(CELL_BYTES) free_list returned;
    _Atomic uint32_t issued; /* how many have ever been handed out */
    uint32_t capacity;
    uint32_t cells; /* of the heap, for each */
} item_supply;

/* ---- counting ---- */

/* The part of a scope's count that all threads share; see stock/counter.h. Scopes are numbered: the
 * sale is 0, then come the areas, then the quotas. */
typedef struct counter {
    _Alignas(CACHE_PAIR) _Atomic uint64_t mode;
    _Atomic uint64_t direct, leased;
    _Atomic uint64_t consumed;
    _Atomic int64_t blocked;       /* seats, in a seated area */
    _Atomic uint32_t listed_limit; /* of a pool: what `area_limits` counts for it */
    uint32_t pool_leaf; /* its leaf in `pool_room`, plus 1; 0 if that leaf is never narrowed */
    uint32_t deadline_tree;
} counter;

/* One thread's part of a scope's count, modulo 2^64. A thread may give back what another took, so
 * only the sum over all threads means anything. */
typedef struct counter_share {
    _Atomic uint64_t taken, sold;
    uint64_t ceiling;    /* the lease: `taken` may rise to here */
    uint32_t epoch;      /* of the counter, in which the lease is valid */
    uint32_t most_spare; /* the thread keeps no more unused units than this under its ceiling */
} counter_share;

typedef enum statistic {
    STAT_HOLDS,
    STAT_TAKEN,
    STAT_SOLD_OUT,
    STAT_NO_RUN,
    STAT_OVER_LIMIT,
    STAT_KEY_CONFLICT,
    STAT_BUSY,
    STAT_FULL,
    STAT_CHANGES,
    STAT_REPEATS,
    STAT_RETRIES,
    STAT_ENDED,
    STAT_EXPIRIES,
    STAT_DROPPED,
    STAT_GENERAL_PATH,
    STAT_RESTRICTED,
    STAT_PARTS, /* records that a bundle has pinned; while there are any, the sale is not freed */
    STATISTICS,
} statistic;

/* Free items that one thread keeps to itself, linked as in a free list. */
typedef struct thread_cache {
    uint32_t first, count;
} thread_cache;

/* What one thread writes with plain stores, and others only read; see thread.h. */
typedef struct thread_state {
    _Atomic uint64_t stats[STATISTICS];
    uint32_t hint_count;
    /* Refusals write nothing from here to `shares`, so other threads can read it cheaply. */
    _Alignas(CELL_BYTES) _Atomic uint32_t hints[RECORD_HINTS]; /* records last seen free, plus 1 */
    thread_cache chunks, entries;
    _Atomic uint64_t seat_work;     /* see seat_work_begin */
    _Atomic uint64_t key_in_flight; /* see buyers/duplicates.h */
    counter_share shares[];         /* by scope */
} thread_state;

/* What a tariff has beside its quotas. It is all zero for most. */
typedef struct tariff_rules {
    uint32_t buyer_limit, channels; /* as in hf_tariff */
    uint32_t audience;
} tariff_rules;

/* `seat_watch` has a bit for each seating index (stock/seats.h) that has been searched, and this
 * one if the sale has rules: channels, tariffs with a buyer limit, or a waiting list. A call that
 * has taken a seat needs one load to see that there is nothing more to do. */
enum {
    WATCH_RULES_BIT = MOST_AUDIENCES * SEATING_ORDERS
};

/* The padding keeps words that are written apart from those that every call reads. */
struct hf_sale { // NOLINT(clang-analyzer-optin.performance.Padding)
    /* Constant after creation. */
    _Atomic uint64_t *seats;
    record *records;
    const uint32_t *group_area; /* the layout's */
    counter *counters;
    struct feed *feed; /* NULL: none. It is set when the sale joins a group, like `member`. */
    struct waiting_lists *waiting; /* NULL: none */
    uint64_t fingerprint;
    timeline time;
    uint32_t seat_count, tariff_count, quota_count, scope_count;
    uint32_t buyer_limit, max_lifetime_ms, max_holds, max_lines, max_attempts;
    uint32_t longest_ttl_ms;
    /* How many, from the first, have no quota. It is 0 with a buyer index, a feed or rules. */
    _Atomic uint32_t plain_tariffs;
    bool by_buyer;    /* the buyer index has an entry for each buyer */
    bool needs_buyer; /* there is some buyer limit */
    bool has_tariff_limits;
    uint32_t most_quotas;  /* of any one tariff */
    uint32_t cached_items; /* the most in a thread_cache */
    uint32_t deadline_tree_count, longest_segment, thread_cells;
    span *tariffs;             /* into tariff_scopes */
    uint32_t *tariff_scopes;   /* of each tariff's quotas */
    _Atomic uint64_t *buckets; /* of the buyer index: links */
    uint64_t bucket_mask;
    pair_secret secret;
    uint64_t generation_seed;
    const layout *layout;
    thread_state *overflow_state;
    _Atomic uint32_t *seat_groups;   /* see stock/seats.c */
    _Atomic uint64_t *score_nodes;   /* none unless ranks vary within segments */
    bounds_tree run_lengths;         /* of the first seating index; see stock/seats.h */
    bounds_tree pool_room;           /* over the layout's category_pools */
    _Atomic uint64_t *packing_nodes; /* see stock/pool_index.h */
    tariff_rules *tariff_rules;
    struct channel_table *channels;
    struct joint_member *joint_members; /* by record */
    struct joint_pool *bundles;         /* the group's */
    struct member *member;              /* NULL outside a group */
    hf_venue *venue;
    hf_allocator allocator;
    void *block;
    size_t block_size;
    uint64_t seed;
    uint32_t audience_count;
    bool max_holds_is_default, index_buyers;

    /* Written a few times in a sale's life. */
    _Atomic bool packs_pools;
    _Atomic uint32_t seat_watch;
    _Atomic uint32_t score_trees_kept[SEATING_ORDERS]; /* a bit for each that has been searched */
    _Atomic uint32_t threads_end;                      /* past the highest thread that has called */
    _Atomic(thread_state *) threads[PRIVATE_THREADS + 1]; /* by number: in the heap, or NULL */

    /* Written by restore, which has the sale to itself. */
    uint32_t restored_end; /* past the highest record that it has used */
    uint64_t restored_holds;

    /* Written under traffic. */
    item_supply record_supply, chunk_supply, entry_supply, notice_supply;
    _Alignas(CELL_BYTES) linked_queue notices;
    _Atomic uint64_t area_limits; /* their sum */
    _Atomic uint64_t next_repair_ms;
    _Atomic uint32_t heap_cells;                      /* in use */
    _Alignas(CELL_BYTES) _Atomic uint64_t key_misses; /* see buyers/duplicates.h */
    _Atomic uint64_t feed_calls;                      /* see feed_call_number */
    _Atomic uint32_t kept_records;                    /* for the feed's reader; see feed/log.h */
    _Atomic bool has_unreported;                      /* records; likewise */

    /* Constant. Tree 0 covers every hold, and each other the holds on some pools and quotas. */
    _Alignas(CELL_BYTES) bounds_tree deadlines[];
};

enum {
    SALE_SCOPE = 0
};

static inline uint32_t area_scope(uint32_t area)
{
    return 1 + area;
}

ALWAYS_INLINE uint32_t seat_area(const hf_sale *sale, uint32_t seat)
{
    const uint32_t area = sale->group_area[seat / SEATS_PER_AREA_GROUP];
    return LIKELY(area != SEVERAL_AREAS) ? area : sale->layout->seat_area[seat];
}

static inline uint32_t quota_scope(const hf_sale *sale, uint32_t quota)
{
    return sale->scope_count - sale->quota_count + quota;
}

/* A scope as callers name it. */
static inline hf_scope public_scope(const hf_sale *sale, uint32_t scope, uint32_t *id)
{
    const bool quota = scope >= quota_scope(sale, 0);
    *id = quota ? scope - quota_scope(sale, 0) : scope ? scope - area_scope(0) : 0;
    return quota ? HF_SCOPE_QUOTA : scope ? HF_SCOPE_AREA : HF_SCOPE_SALE;
}

static inline bool is_seated_area(const hf_sale *sale, uint32_t scope)
{
    uint32_t id;
    return public_scope(sale, scope, &id) == HF_SCOPE_AREA && !sale->layout->areas[id].pooled;
}

ALWAYS_INLINE bool has_rules(const hf_sale *sale)
{
    return UNLIKELY(LOAD(&sale->seat_watch, SEQ_CST) & 1U << WATCH_RULES_BIT);
}

/* Whether max_expired is above 0. */
static inline bool keeps_notices(const hf_sale *sale)
{
    return sale->notice_supply.capacity > 1;
}

/* Gives back the sale's block, and its share of the venue. */
void hfi_sale_free(hf_sale *sale);

#endif
