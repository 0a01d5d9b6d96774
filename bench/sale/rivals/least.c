/* The least that a sequential engine must do for a real on-sale: a record for each hold, one hash
 * chain for a buyer's limit and keys, a list of deadlines, and counters for a quota and a capacity.
 *
 * It is a floor and no product. It checks no arguments, keeps no counts by area, and takes only the
 * benchmark's carts: adjacent seats, or units of the venue's one pool. If the sale has a quota,
 * every unit draws on it. */
#include "sale/rivals/cart.h"
#include "sale/rivals/deadlines.h"
#include "sale/rivals/guarded.h"

#include <stdlib.h>

/* What a request asks for. Two requests with one key must agree in all of it. */
typedef struct stock {
    uint32_t place; /* the first seat, or the pool */
    uint32_t units : 31, pooled : 1;
} stock;

/* Records are numbered from 1; 0 is none. */
typedef struct record {
    alignas(64) deadline_entry deadline;
    uint64_t buyer, key;
    stock stock;
    uint32_t generation;
    uint32_t next; /* on the free list, or in its buyer's chain */
    hf_seat_state state;
} record;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): it keeps reads apart from writes */
typedef struct least_sale {
    guard guard;
    deadline_list deadlines;
    uint32_t free_record;
    uint32_t pool_room, quota_room, capacity_room;

    alignas(CACHE_LINE) uint32_t records_used; /* written only while more holds live than ever */
    uint32_t max_holds, buyer_limit, bucket_mask;
    uint32_t pool_limit, quota_limit, capacity_limit;
    record *records;
    uint32_t *seats; /* the record that has each */
    uint32_t *buckets;
} least_sale;

typedef struct hold_call {
    uint64_t buyer, key;
    stock stock;
    uint64_t now_ms;
    uint32_t ttl_ms;
    bool repeat;   /* a result */
    hf_hold_id id; /* a result */
} hold_call;
_Static_assert(sizeof(hold_call) <= MAX_CALL_BYTES, "a call fits in a mailbox");

typedef struct verb_call {
    hf_hold_id id;
    uint64_t now_ms;
    hold_verb verb;
} verb_call;

/* NULL if neither a limit nor a key makes the buyer matter. */
static inline uint32_t *chain_of(const least_sale *s, uint64_t buyer, uint64_t key)
{
    return key || s->buyer_limit ? &s->buckets[buyer_bucket(buyer, s->bucket_mask)] : NULL;
}

static inline void set_seats(least_sale *s, stock taken, uint32_t owner)
{
    for (uint32_t i = 0; i < taken.units; i++)
        s->seats[taken.place + i] = owner;
}

static inline void end_hold(least_sale *s, record *r)
{
    const uint32_t number = (uint32_t)(r - s->records);
    if (r->stock.pooled)
        s->pool_room += r->stock.units;
    else
        set_seats(s, r->stock, 0);
    s->quota_room += r->stock.units;
    s->capacity_room += r->stock.units;
    if (r->state == HF_SEAT_HELD)
        deadlines_remove(&s->deadlines, &r->deadline);
    uint32_t *link = chain_of(s, r->buyer, r->key);
    if (link) {
        while (*link != number)
            link = &s->records[*link].next;
        *link = r->next;
    }
    r->state = HF_SEAT_FREE;
    r->generation++;
    r->next = s->free_record;
    s->free_record = number;
}

/* Every call starts with this, so nothing after it can meet a lapsed hold. */
static inline void expire_due(least_sale *s, uint64_t now_ms)
{
    for (record *r; UNLIKELY(r = deadlines_due(&s->deadlines, now_ms));)
        end_hold(s, r);
}

static inline hf_hold_id id_of(const least_sale *s, uint32_t number)
{
    return (uint64_t)s->records[number].generation << 32 | number;
}

static inline hf_status find_shortage(const least_sale *s, stock wanted, uint32_t buyer_has)
{
    for (uint32_t i = 0; i < (wanted.pooled ? 0 : wanted.units); i++)
        if (s->seats[wanted.place + i])
            return HF_TAKEN;
    if (wanted.units > s->quota_room || wanted.units > s->capacity_room ||
        (wanted.pooled && wanted.units > s->pool_room))
        return HF_SOLD_OUT;
    if (s->buyer_limit && buyer_has + wanted.units > s->buyer_limit)
        return HF_OVER_LIMIT;
    return s->free_record || s->records_used < s->max_holds ? HF_OK : HF_FULL;
}

static inline hf_hold_id grant(least_sale *s, const hold_call *call, uint32_t *chain)
{
    const uint32_t number = s->free_record ? s->free_record : ++s->records_used;
    record *r = &s->records[number];
    s->free_record = r->next;
    r->buyer = call->buyer;
    r->key = call->key;
    r->stock = call->stock;
    r->state = HF_SEAT_HELD;
    if (call->stock.pooled)
        s->pool_room -= call->stock.units;
    else
        set_seats(s, call->stock, number);
    s->quota_room -= call->stock.units;
    s->capacity_room -= call->stock.units;
    deadlines_add(&s->deadlines, &r->deadline, call->now_ms + call->ttl_ms);
    if (chain) {
        r->next = *chain;
        *chain = number;
    }
    return id_of(s, number);
}

static inline hf_status hold_alone(void *store, void *argument)
{
    least_sale *s = store;
    hold_call *call = argument;
    expire_due(s, call->now_ms);
    uint32_t *chain = chain_of(s, call->buyer, call->key), buyer_has = 0;
    for (uint32_t number = chain ? *chain : 0; number; number = s->records[number].next) {
        const record *r = &s->records[number];
        if (r->buyer != call->buyer)
            continue;
        if (call->key && r->key == call->key) {
            call->id = id_of(s, number);
            call->repeat = true;
            return memcmp(&r->stock, &call->stock, sizeof(stock)) ? HF_KEY_CONFLICT : HF_OK;
        }
        buyer_has += r->stock.units;
    }
    const hf_status status = find_shortage(s, call->stock, buyer_has);
    if (status == HF_OK)
        call->id = grant(s, call, chain);
    return status;
}

static inline hf_status apply_verb_alone(void *store, void *argument)
{
    least_sale *s = store;
    const verb_call *call = argument;
    expire_due(s, call->now_ms);
    record *r = &s->records[(uint32_t)call->id];
    if (r->generation != call->id >> 32)
        return HF_GONE;
    if (!verb_applies(call->verb, r->state == HF_SEAT_SOLD))
        return verb_answer_unchanged(call->verb);
    if (call->verb == HOLD_CONFIRM) {
        deadlines_remove(&s->deadlines, &r->deadline);
        r->state = HF_SEAT_SOLD;
    } else {
        end_hold(s, r);
    }
    return HF_OK;
}

/* The cache misses and the clock stay outside the guard. A writer thread needs the lines in its own
 * cache, so its callers fetch none. */
ALWAYS_INLINE hf_status hold(void *handle, guard_kind kind, const hf_request *request, hf_hold *out)
{
    const least_sale *s = guard_store(handle, kind);
    const hf_line *first = request->lines;
    const bool pooled = first->kind == HF_LINE_POOL;
    if (kind != GUARD_WRITER) {
        prefetch_for_write(&s->seats[first->id]);
        if (request->key || s->buyer_limit)
            prefetch_for_write(chain_of(s, request->buyer, request->key));
    }
    hold_call call = {
        .buyer = request->buyer,
        .key = request->key,
        .stock = {first->id, (pooled ? first->units : request->line_count) & INT32_MAX, pooled},
        .now_ms = clock_now_ms(),
        .ttl_ms = request->ttl_ms,
    };
    const hf_status status = guard_run(handle, kind, hold_alone, &call, sizeof call);
    if (status == HF_OK) {
        out->id = call.id;
        out->repeat = call.repeat;
    }
    return status;
}

ALWAYS_INLINE hf_status apply_verb(void *handle, guard_kind kind, hf_hold_id id, uint32_t revision,
                                   hold_verb verb)
{
    (void)revision;
    verb_call call = {id, clock_now_ms(), verb};
    return guard_run(handle, kind, apply_verb_alone, &call, sizeof call);
}

static hf_seat_state seat_state(const void *store, uint32_t seat, uint64_t now_ms)
{
    const least_sale *s = store;
    const record *r = &s->records[s->seats[seat]];
    return r->state == HF_SEAT_HELD && r->deadline.deadline_ms <= now_ms ? HF_SEAT_FREE : r->state;
}

static hf_status read_count(void *store, hf_scope scope, uint32_t id, hf_count *out)
{
    (void)id;
    least_sale *s = store;
    expire_due(s, clock_now_ms());
    *out = (hf_count){.held = scope == HF_SCOPE_AREA    ? s->pool_limit - s->pool_room
                              : scope == HF_SCOPE_QUOTA ? s->quota_limit - s->quota_room
                                                        : s->capacity_limit - s->capacity_room};
    return HF_OK;
}

static void *create(const hf_sale_options *options)
{
    sale_rules rules = rules_create(options);
    least_sale *s = bench_allocate(1, sizeof *s);
    for (uint32_t area = 0; area < rules.area_count; area++)
        if (rules.pooled[area])
            s->pool_room = s->pool_limit = rules.limits[area];
    s->quota_room = s->quota_limit = options->quota_count ? options->quota_limits[0] : HF_NO_LIMIT;
    s->capacity_room = s->capacity_limit = rules.limits[rules.sale_counter];
    s->max_holds = rules.max_holds;
    s->buyer_limit = rules.buyer_limit;
    s->bucket_mask = UINT32_MAX >> __builtin_clz(s->max_holds) >> 1;
    s->buckets = bench_allocate(s->bucket_mask + 1, sizeof *s->buckets);
    s->seats = bench_allocate(rules.seat_count, sizeof *s->seats);
    s->records = bench_reserve(s->max_holds + 1, sizeof *s->records);
    rules_destroy(&rules);
    return s;
}

static void destroy(void *store)
{
    least_sale *s = store;
    bench_unreserve(s->records, s->max_holds + 1, sizeof *s->records);
    free(s->seats);
    free(s->buckets);
    free(s);
}

#define DEFINE_LEAST(suffix, kind, how)                                                            \
    DEFINE_GUARDED_SALE(suffix, kind, "least-" #suffix, "the least that the workload needs, " how, \
                        RIVAL_FEATURES)
FOR_EACH_GUARD(DEFINE_LEAST)
