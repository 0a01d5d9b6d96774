/* What a sale consists of. All of it lies in one zeroed block, laid out by create.c. */
#ifndef HOLDFAST_SALE_STATE_H
#define HOLDFAST_SALE_STATE_H

#include "base/hash.h"
#include "sale/slab.h"
#include "sale/tree.h"
#include "sale/words.h"

enum {
    INLINE_LINES = 4,
    CHUNK_LINES = 7,
    RECORDS_PER_LEAF = 8,
    SEATS_PER_WATCH = 16,
    RANKED_SIZES = 16,              /* parties up to this size have trees of merit; see ranked.c */
    MERIT_TREES = 2 * RANKED_SIZES, /* in each seating order */
    WATCHED = 1,                    /* the rest of a watch is its version; see index.c */
    /* Tree 0 covers every hold. Each other covers the holds on some of the pools and quotas. */
    DEADLINE_TREES = 16,
    PRIVATE_LANES = 128,
    SHARED_LANE = 0,
};

/* A hold's data. Writers release each field and readers acquire it, so a reader who meets a later
 * hold's value also sees that the status has moved. A change writes the line set that is not
 * current; only set 0 has lines inline. */
typedef struct body {
    _Atomic uint64_t id;
    _Atomic int64_t start_ms; /* negative if restored from before the sale's creation */
    _Atomic uint64_t buyer, key, digest;
    _Atomic uint32_t revision[2];
    _Atomic uint32_t first_chunk[2];
    _Atomic uint32_t line_count[2];
    _Atomic uint64_t lines[INLINE_LINES];
} body;

typedef struct record {
    _Atomic uint64_t status;
    _Atomic uint64_t deadline;
    _Atomic uint64_t opened_ms; /* when the latest change began */
    _Atomic uint32_t trees;     /* a bit for the deadline tree of each gate that it draws on */
    _Atomic uint32_t stacked;   /* whether it is on the stack of free records */
    body body;
} record;

_Static_assert(sizeof(record) == CACHE_PAIR, "records of different threads share no line");

typedef struct chunk {
    _Atomic uint64_t lines[CHUNK_LINES];
    _Atomic uint32_t next;
} chunk;

typedef struct notice {
    _Atomic uint64_t next; /* a link */
    _Atomic uint32_t set;
    body body;
} notice;

typedef struct entry {
    _Atomic uint64_t buyer, key, value;
    _Atomic uint32_t next;
} entry;

/* Scopes number the sale as 0, then the areas, then the quotas. A gate is taken:32 | limit:32 and
 * admits by CAS. A seated area has no gate; its word counts its blocked seats. */
typedef struct gate {
    _Alignas(CACHE_PAIR) _Atomic uint64_t word;
} gate;

typedef enum capacity_mode {
    NO_CAPACITY,   /* the lanes count the sale's units */
    CAPACITY,      /* gate 0 does */
    LATE_CAPACITY, /* set under traffic: gate 0 admits, allowing for what the lanes still count */
} capacity_mode;

/* Events that lanes count. Below STAT_CHANGES the index is a refusal's status. */
typedef enum statistic {
    STAT_HOLDS = HF_OK,
    STAT_CHANGES = HF_FULL + 1,
    STAT_REPEATS,
    STAT_RETRIES,
    STAT_RESTORED,
    STAT_ENDED,
    STAT_EXPIRIES,
    STAT_DROPPED,
    STATISTICS,
} statistic;

/* One lane's share of a scope's units, modulo 2^64: only the sum over all lanes means anything. */
typedef struct tally {
    _Atomic uint64_t taken; /* unused where a gate counts */
    _Atomic uint64_t sold;
} tally;

typedef enum lane_mode {
    LANE_UNUSED,
    LANE_PRIVATE,
    LANE_SHARED,
} lane_mode;

/* What one thread writes with plain stores, and others only read. */
typedef struct lane {
    lane_mode mode;
    uint32_t hint_count;
    _Atomic uint32_t hints[SHELF_ITEMS]; /* records that were free when last seen, plus 1 */
    _Atomic uint64_t busy;               /* see lane_begin */
    _Atomic uint64_t stats[STATISTICS];
    shelf chunks, entries;
    _Atomic uint64_t key_in_flight; /* see keys.c; away from the statistics that refusals write */
    tally tallies[];
} lane;

/* The padding keeps words that are written apart from those that every call reads. */
struct hf_sale { // NOLINT(clang-analyzer-optin.performance.Padding)
    /* Constant after creation. */
    _Atomic uint64_t *seats;
    record *records;
    const uint32_t *seat_area;
    _Atomic uint32_t *watches;
    uint64_t fingerprint;
    char *lanes;
    size_t lane_size;
    timeline time;
    uint32_t seat_count, tariff_count, quota_count, scope_count;
    uint32_t buyer_limit, max_lifetime_ms, max_holds, max_lines, max_attempts;
    uint32_t longest_ttl_ms;
    uint32_t simple_tariffs; /* how many, from the first, have no quota; 0 with a buyer limit */
    uint32_t most_quotas;    /* of any one tariff */
    uint32_t deadline_tree_count;
    /* Written once or twice in a sale's life. */
    _Atomic uint32_t capacity_mode;
    _Atomic uint32_t indexed_orders; /* a bit for each seating order that has been searched */
    _Atomic uint32_t lanes_used;
    tree deadlines[DEADLINE_TREES];
    tree seating[SEATING_ORDERS];
    const layout *layout;
    gate *gates;
    uint8_t *scope_trees; /* the deadline tree of each scope that has a gate */
    span *tariffs;        /* into tariff_quotas */
    uint32_t *tariff_quotas;
    chunk *chunks;
    entry *entries;
    notice *notices;
    _Atomic uint64_t *buckets; /* links */
    uint64_t bucket_mask;
    pair_secret secret;
    uint64_t serial_seed;
    uint32_t restored_end; /* past the highest record that a restore has used */
    hf_venue *venue;
    hf_allocator allocator;
    _Atomic uint64_t *merit_nodes; /* none unless ranks vary within segments */
    _Atomic uint32_t *merits_kept; /* by order, a bit for each tree that has been searched */
    uint32_t longest_segment;
    void *block;
    size_t block_size;

    slab record_slab, chunk_slab, entry_slab, notice_slab;
    _Alignas(CACHE_PAIR) _Atomic uint64_t notice_head;
    _Atomic uint64_t notice_tail;
    _Atomic uint64_t area_limits; /* their sum */
    _Atomic uint64_t next_repair_ms;
    _Alignas(CACHE_PAIR) _Atomic uint64_t missed_listings; /* see keys.c */
};

#endif
