#include "sale/rivals/sequential.h"

#include <stdlib.h>

sequential *sequential_create(const hf_sale_options *options)
{
    sequential *s = bench_allocate(1, sizeof *s);
    s->rules = rules_create(options);
    s->seats = bench_allocate(s->rules.seat_count, sizeof *s->seats);
    s->counters = bench_allocate(s->rules.sale_counter + 1, sizeof *s->counters);
    for (uint32_t id = 0; id <= s->rules.sale_counter; id++)
        s->counters[id].limit = s->rules.limits[id];
    s->bucket_mask = UINT32_MAX >> __builtin_clz(s->rules.max_holds);
    s->key_buckets = bench_allocate(s->bucket_mask + 1, sizeof *s->key_buckets);
    s->buyer_buckets = bench_allocate(s->bucket_mask + 1, sizeof *s->buyer_buckets);
    s->heap = bench_reserve(s->rules.max_holds + 1, sizeof *s->heap);
    s->accounts = bench_reserve(s->rules.max_holds + 1, sizeof *s->accounts);
    s->records = bench_reserve(s->rules.max_holds + 1, sizeof *s->records);
    return s;
}

void sequential_destroy(sequential *s)
{
    bench_unreserve(s->heap, s->rules.max_holds + 1, sizeof *s->heap);
    bench_unreserve(s->accounts, s->rules.max_holds + 1, sizeof *s->accounts);
    bench_unreserve(s->records, s->rules.max_holds + 1, sizeof *s->records);
    free(s->seats);
    free(s->counters);
    free(s->key_buckets);
    free(s->buyer_buckets);
    rules_destroy(&s->rules);
    free(s);
}

hf_count sequential_count(sequential *s, hf_scope scope, uint32_t id, uint64_t now_ms)
{
    while (end_earliest_if_lapsed(s, now_ms)) {
    }
    const counter count = s->counters[rules_counter(&s->rules, scope, id)];
    return (hf_count){count.limit, count.limit - count.held - count.sold, count.held, count.sold};
}

hf_seat_state sequential_seat_state(const sequential *s, uint32_t seat, uint64_t now_ms)
{
    const record *r = &s->records[s->seats[seat]];
    return r->state == HF_SEAT_HELD && r->deadline_ms <= now_ms ? HF_SEAT_FREE : r->state;
}
