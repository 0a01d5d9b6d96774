/* The sequential sale's data. Records and accounts are numbered from 1; 0 is none. */
#ifndef BENCH_SALE_SEQUENTIAL_STATE_H
#define BENCH_SALE_SEQUENTIAL_STATE_H

#include "sale/sequential.h"

enum {
    MAX_TARIFF_QUOTAS = 4
};

typedef struct counter {
    uint32_t limit, held, sold;
} counter;

typedef struct record {
    uint32_t generation;
    hf_seat_state state;
    uint32_t heap_place;
    uint32_t next; /* on the free list, or in its key's bucket */
    uint32_t account;
    uint64_t deadline_ms;
    cart cart;
} record;

/* A buyer who has units. */
typedef struct account {
    uint64_t buyer;
    uint32_t units;
    uint32_t next; /* on the free list, or in its bucket */
} account;

typedef struct tariff {
    uint32_t quota_count;
    uint32_t quotas[MAX_TARIFF_QUOTAS];
} tariff;

struct sequential {
    /* Fixed at creation. Counters are the areas', then the quotas', then the sale's. */
    uint32_t seat_count, area_count, tariff_count, sale_counter;
    uint32_t max_holds, buyer_limit, bucket_mask;
    bool has_capacity;
    uint32_t *seat_areas;
    bool *pooled;
    tariff *tariffs;
    uint32_t *seats; /* the record that has each */
    counter *counters;
    record *records;
    account *accounts;
    uint32_t *key_buckets, *buyer_buckets;
    uint32_t *heap; /* the held records, earliest deadline at place 1 */

    alignas(CACHE_LINE) uint32_t heap_size;
    uint32_t free_record, records_used;
    uint32_t free_account, accounts_used;
};

#endif
