/* A sale for one thread at a time, written for speed: the engine that goes under a guard.
 *
 * It gives Holdfast's answers for hold, confirm, release, cancel and count: all or nothing over
 * seats, pools, quotas and the capacity, with a counter for each scope, lazy expiry, a buyer limit
 * and idempotency keys. It allocates only at creation. A hold has at most MAX_CART lines. */
#ifndef BENCH_SALE_RIVALS_SEQUENTIAL_H
#define BENCH_SALE_RIVALS_SEQUENTIAL_H

#include "sale/rivals/cart.h"
#include "sale/rivals/verbs.h"

#include <string.h>

typedef struct sequential sequential;

/* A request, checked, summed and hashed. */
typedef struct sequential_request {
    uint32_t buyer_bucket, key_bucket;
    uint32_t ttl_ms;
    cart cart;
} sequential_request;

typedef struct sequential_grant {
    hf_hold_id id;
    hf_hold_state state;
    bool repeat;
} sequential_grant;

typedef struct counter {
    uint32_t limit, held, sold;
} counter;

/* Records and accounts are numbered from 1; 0 is none. */
typedef struct record {
    uint32_t generation;
    hf_seat_state state;
    uint32_t heap_place;
    uint32_t next; /* on the free list, or in its key's bucket */
    uint32_t account;
    uint64_t deadline_ms;
    sequential_request request;
} record;

/* A buyer who has units. */
typedef struct account {
    uint64_t buyer;
    uint32_t units;
    uint32_t next; /* on the free list, or in its bucket */
} account;

struct sequential {
    sale_rules rules;
    uint32_t bucket_mask;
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

sequential *sequential_create(const hf_sale_options *options);
void sequential_destroy(sequential *s);

/* Of an area, a quota, or a sale that has a capacity. */
hf_count sequential_count(sequential *s, hf_scope scope, uint32_t id, uint64_t now_ms);
hf_seat_state sequential_seat_state(const sequential *s, uint32_t seat, uint64_t now_ms);

/* The timed calls are inline, so that each guard gets a copy made for it. */

/* Reads only what never changes, so it needs no guard. With `prefetch`, it starts to fetch the
 * cache lines that the hold will write. */
static inline hf_status sequential_prepare(const sequential *s, const hf_request *request,
                                           bool prefetch, sequential_request *out)
{
    out->ttl_ms = request->ttl_ms;
    out->key_bucket = out->buyer_bucket = 0;
    if (prefetch && request->line_count && request->lines[0].id < s->rules.seat_count)
        prefetch_for_write(&s->seats[request->lines[0].id]);
    if (request->key) {
        out->key_bucket =
            (uint32_t)random_mix(random_mix(request->buyer) ^ request->key) & s->bucket_mask;
        if (prefetch)
            prefetch_for_write(&s->key_buckets[out->key_bucket]);
    }
    if (s->rules.buyer_limit) {
        out->buyer_bucket = buyer_bucket(request->buyer, s->bucket_mask);
        if (prefetch)
            prefetch_for_write(&s->buyer_buckets[out->buyer_bucket]);
    }
    return cart_prepare(&s->rules, request, &out->cart);
}

static inline void heap_put(sequential *s, uint32_t place, uint32_t id)
{
    s->heap[place] = id;
    s->records[id].heap_place = place;
}

static inline uint64_t deadline_at(const sequential *s, uint32_t place)
{
    return s->records[s->heap[place]].deadline_ms;
}

/* Fills the hole at `place` with a record, moving the hole up or down to where that belongs. */
ALWAYS_INLINE void heap_fill(sequential *s, uint32_t place, uint32_t id)
{
    const uint64_t deadline_ms = s->records[id].deadline_ms;
    for (; place > 1 && deadline_at(s, place / 2) > deadline_ms; place /= 2)
        heap_put(s, place, s->heap[place / 2]);
    for (uint32_t child; (child = 2 * place) <= s->heap_size; place = child) {
        child += child < s->heap_size && deadline_at(s, child + 1) < deadline_at(s, child);
        if (deadline_at(s, child) >= deadline_ms)
            break;
        heap_put(s, place, s->heap[child]);
    }
    heap_put(s, place, id);
}

ALWAYS_INLINE void heap_remove(sequential *s, const record *r)
{
    const uint32_t last = s->heap[s->heap_size--];
    if (r->heap_place <= s->heap_size)
        heap_fill(s, r->heap_place, last);
}

/* The link that names the buyer's account, or the empty one at the end of its bucket. */
static inline uint32_t *account_link(sequential *s, const sequential_request *request)
{
    const cart *c = &request->cart;
    uint32_t *link = &s->buyer_buckets[request->buyer_bucket];
    while (*link && s->accounts[*link].buyer != c->buyer)
        link = &s->accounts[*link].next;
    return link;
}

static inline uint32_t *key_link(sequential *s, const sequential_request *request)
{
    const cart *c = &request->cart;
    uint32_t *link = &s->key_buckets[request->key_bucket];
    while (*link && (s->records[*link].request.cart.key != c->key ||
                     s->records[*link].request.cart.buyer != c->buyer))
        link = &s->records[*link].next;
    return link;
}

static inline uint32_t charge_account(sequential *s, const sequential_request *request)
{
    const cart *c = &request->cart;
    uint32_t *link = account_link(s, request);
    if (!*link) {
        *link = s->free_account ? s->free_account : ++s->accounts_used;
        s->free_account = s->accounts[*link].next;
        s->accounts[*link] = (account){.buyer = c->buyer};
    }
    s->accounts[*link].units += c->units;
    return *link;
}

static inline void credit_account(sequential *s, const record *r)
{
    account *a = &s->accounts[r->account];
    if ((a->units -= r->request.cart.units))
        return;
    *account_link(s, &r->request) = a->next;
    a->next = s->free_account;
    s->free_account = r->account;
}

static inline void end_hold(sequential *s, record *r)
{
    const cart *c = &r->request.cart;
    for (uint32_t i = 0; i < c->seat_count; i++)
        s->seats[c->seats[i]] = 0;
    for (uint32_t i = 0; i < c->draw_count; i++) {
        counter *count = &s->counters[c->draws[i].counter];
        *(r->state == HF_SEAT_SOLD ? &count->sold : &count->held) -= c->draws[i].units;
    }
    if (r->state == HF_SEAT_HELD)
        heap_remove(s, r);
    if (s->rules.buyer_limit)
        credit_account(s, r);
    if (c->key)
        *key_link(s, &r->request) = r->next;
    r->state = HF_SEAT_FREE;
    r->next = s->free_record;
    s->free_record = (uint32_t)(r - s->records);
}

ALWAYS_INLINE bool end_if_lapsed(sequential *s, record *r, uint64_t now_ms)
{
    if (r->state != HF_SEAT_HELD || r->deadline_ms > now_ms)
        return false;
    end_hold(s, r);
    return true;
}

static inline bool end_earliest_if_lapsed(sequential *s, uint64_t now_ms)
{
    return s->heap_size && end_if_lapsed(s, &s->records[s->heap[1]], now_ms);
}

ALWAYS_INLINE hf_status find_shortage(sequential *s, const sequential_request *request)
{
    const cart *c = &request->cart;
    for (uint32_t i = 0; i < c->draw_count; i++) {
        const counter *count = &s->counters[c->draws[i].counter];
        if ((uint64_t)count->held + count->sold + c->draws[i].units > count->limit)
            return HF_SOLD_OUT;
    }
    if (s->rules.buyer_limit &&
        (uint64_t)s->accounts[*account_link(s, request)].units + c->units > s->rules.buyer_limit)
        return HF_OVER_LIMIT;
    return s->free_record || s->records_used < s->rules.max_holds ? HF_OK : HF_FULL;
}

ALWAYS_INLINE record *grant(sequential *s, const sequential_request *request, uint64_t deadline_ms)
{
    const cart *c = &request->cart;
    const uint32_t id = s->free_record ? s->free_record : ++s->records_used;
    record *r = &s->records[id];
    s->free_record = r->next;
    r->generation++;
    r->state = HF_SEAT_HELD;
    r->deadline_ms = deadline_ms;
    memcpy(&r->request, request, offsetof(sequential_request, cart.draws));
    for (uint32_t i = 0; i < c->seat_count; i++)
        s->seats[c->seats[i]] = id;
    for (uint32_t i = 0; i < c->draw_count; i++) {
        r->request.cart.draws[i] = c->draws[i];
        s->counters[c->draws[i].counter].held += c->draws[i].units;
    }
    heap_fill(s, ++s->heap_size, id);
    if (s->rules.buyer_limit)
        r->account = charge_account(s, request);
    if (c->key) {
        r->next = s->key_buckets[request->key_bucket];
        s->key_buckets[request->key_bucket] = id;
    }
    return r;
}

ALWAYS_INLINE hf_status describe(const sequential *s, const record *r, bool repeat,
                                 sequential_grant *out)
{
    out->id = (uint64_t)(r->generation & INT32_MAX) << 32 | (uint64_t)(r - s->records);
    out->state = r->state == HF_SEAT_SOLD ? HF_HOLD_SOLD : HF_HOLD_HELD;
    out->repeat = repeat;
    return HF_OK;
}

static inline hf_status sequential_hold(sequential *s, const sequential_request *request,
                                        uint64_t now_ms, sequential_grant *out)
{
    const cart *wanted = &request->cart;
    const uint32_t duplicate = wanted->key ? *key_link(s, request) : 0;
    if (duplicate && !end_if_lapsed(s, &s->records[duplicate], now_ms))
        return s->records[duplicate].request.cart.digest == wanted->digest
                   ? describe(s, &s->records[duplicate], true, out)
                   : HF_KEY_CONFLICT;
    for (uint32_t i = 0; i < wanted->seat_count; i++) {
        const uint32_t owner = s->seats[wanted->seats[i]];
        if (owner && !end_if_lapsed(s, &s->records[owner], now_ms))
            return HF_TAKEN;
    }
    for (hf_status shortage; (shortage = find_shortage(s, request)) != HF_OK;)
        if (!end_earliest_if_lapsed(s, now_ms))
            return shortage;
    return describe(s, grant(s, request, now_ms + request->ttl_ms), false, out);
}

ALWAYS_INLINE record *find_live(sequential *s, hf_hold_id id, uint64_t now_ms)
{
    if ((uint32_t)id > s->records_used)
        return NULL;
    record *r = &s->records[(uint32_t)id];
    const bool current = r->state != HF_SEAT_FREE && (r->generation & INT32_MAX) == id >> 32;
    return current && !end_if_lapsed(s, r, now_ms) ? r : NULL;
}

static inline void sell(sequential *s, record *r)
{
    const cart *c = &r->request.cart;
    for (const draw *d = c->draws; d < c->draws + c->draw_count; d++) {
        s->counters[d->counter].held -= d->units;
        s->counters[d->counter].sold += d->units;
    }
    heap_remove(s, r);
    r->state = HF_SEAT_SOLD;
}

static inline hf_status sequential_apply_verb(sequential *s, hf_hold_id id, hold_verb verb,
                                              uint64_t now_ms)
{
    record *r = find_live(s, id, now_ms);
    if (!r)
        return HF_GONE;
    if (!verb_applies(verb, r->state == HF_SEAT_SOLD))
        return verb_answer_unchanged(verb);
    if (verb == HOLD_CONFIRM)
        sell(s, r);
    else
        end_hold(s, r);
    return HF_OK;
}

#endif
