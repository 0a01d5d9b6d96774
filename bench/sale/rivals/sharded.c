#include "sale/rivals/sharded.h"

#include <stdlib.h>

void *sharded_create(const void *options)
{
    sharded_sale *s = bench_allocate(1, sizeof *s);
    s->rules = rules_create(options);
    const sale_rules *rules = &s->rules;
    const uint32_t counters = rules->sale_counter + 1;
    s->unleased = bench_allocate(counters, sizeof *s->unleased);
    for (uint32_t counter = 0; counter < counters; counter++) {
        /* A seated area is bounded by its seats, so its counter only counts. */
        if (counter < rules->area_count && !rules->pooled[counter])
            rules->limits[counter] = HF_NO_LIMIT;
        s->unleased[counter] = rules->limits[counter];
    }
    for (shard *each = s->shards; each < s->shards + SHARDS; each++) {
        each->sale = s;
        each->leased = bench_allocate(counters, sizeof *each->leased);
    }
    s->stripes = bench_allocate(rules->seat_count / STRIPE_SEATS + 1, sizeof *s->stripes);
    s->bucket_mask = UINT32_MAX >> __builtin_clz(rules->max_holds) >> 1;
    s->buckets = bench_allocate(s->bucket_mask + 1, sizeof *s->buckets);
    s->records = bench_reserve(rules->max_holds + 1, sizeof *s->records);
    return s;
}

void sharded_destroy(void *store)
{
    sharded_sale *s = store;
    for (shard *each = s->shards; each < s->shards + SHARDS; each++)
        free(each->leased);
    bench_unreserve(s->records, s->rules.max_holds + 1, sizeof *s->records);
    free(s->buckets);
    free(s->stripes);
    free(s->unleased);
    rules_destroy(&s->rules);
    free(s);
}

void *sharded_open(void *store)
{
    sharded_sale *s = store;
    return &s->shards[atomic_fetch_add(&s->connections, 1) % SHARDS];
}

uint64_t sharded_retries(void *store)
{
    return atomic_load(&((sharded_sale *)store)->retries);
}

bool expire_and_recall(sharded_sale *s, const draw *draws, uint32_t draw_count, uint64_t now_ms)
{
    for (shard *each = s->shards; each < s->shards + SHARDS; each++) {
        spinlock_acquire(&each->lock);
        for (record *r; (r = deadlines_due(&each->deadlines, now_ms));)
            end_hold(each, r);
    }
    bool has_room = true;
    for (const draw *d = draws; d < draws + draw_count; d++) {
        for (shard *each = s->shards; each < s->shards + SHARDS; each++) {
            s->unleased[d->counter] += each->leased[d->counter];
            each->leased[d->counter] = 0;
        }
        has_room &= s->unleased[d->counter] >= d->units;
    }
    for (shard *each = s->shards; each < s->shards + SHARDS; each++)
        spinlock_release(&each->lock);
    return has_room;
}

bool renew_lease(shard *home, draw needed)
{
    sharded_sale *s = home->sale;
    spinlock_acquire(&s->counters_lock);
    uint32_t *unleased = &s->unleased[needed.counter];
    const bool has_room = *unleased >= needed.units;
    if (has_room) {
        const uint32_t units = needed.units + (*unleased - needed.units) / (2 * SHARDS);
        *unleased -= units;
        home->leased[needed.counter] += units;
    }
    spinlock_release(&s->counters_lock);
    return has_room;
}
