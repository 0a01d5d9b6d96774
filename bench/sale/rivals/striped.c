/* The calls of a sale with many small locks (see sharded.h), in two styles:
 *
 * - Striped: a hold waits for the locks of its buyer and its seats, and checks under them.
 * - Optimistic: a hold notes the locks' versions, checks its seats, and takes each lock only if its
 *   version is unchanged. Otherwise it lets go of everything, backs off and starts again.
 *
 * Each comes as `engine`, which checks a request and counts it by area as the sequential engine
 * does, and as `least`, which does neither. A shard keeps the records that it has freed, so HF_FULL
 * can come early. */
#include "driver/clock.h"
#include "sale/rivals/sharded.h"
#include "sale/rivals/verbs.h"

#include <string.h>

enum {
    NUMBER_BITS = 32 - SHARD_BITS,
    LOCKS_A_HOLD = 3, /* a bucket and two stripes, in the order in which they are taken */
};

typedef struct needed_lock {
    versioned_lock *lock; /* NULL if this one is not needed */
    uint32_t version;     /* as it was when the lock was open */
} needed_lock;

static inline bool take_if_unchanged(versioned_lock *lock, uint32_t version)
{
    return version % 2 == 0 &&
           atomic_compare_exchange_strong_explicit(lock, &version, version + 1,
                                                   memory_order_acquire, memory_order_relaxed);
}

/* Returns the version for release_lock. */
static inline uint32_t wait_for_lock(versioned_lock *lock)
{
    for (backoff b = {0};; backoff_wait(&b)) {
        const uint32_t version = atomic_load_explicit(lock, memory_order_relaxed);
        if (take_if_unchanged(lock, version))
            return version;
    }
}

static inline void release_lock(versioned_lock *lock, uint32_t version)
{
    atomic_store_explicit(lock, version + 2, memory_order_release);
}

/* NULL if neither a limit nor a key makes the buyer matter. */
static inline bucket *bucket_of(const sharded_sale *s, uint64_t buyer, uint64_t key)
{
    return key || s->rules.buyer_limit ? &s->buckets[buyer_bucket(buyer, s->bucket_mask)] : NULL;
}

static inline void set_seats(const sharded_sale *s, const cart *c, uint32_t value)
{
    stripe *stripes = s->stripes;
    for (const uint32_t *seat = c->seats, *end = seat + c->seat_count; seat < end; seat++)
        atomic_store_explicit(stripe_seat(stripes, *seat), value, memory_order_release);
}

/* The caller holds the lock of `home`, which made the record. */
static inline void end_hold(shard *home, record *r)
{
    const sharded_sale *s = home->sale;
    const uint32_t number = (uint32_t)(r - s->records);
    bucket *b = bucket_of(s, r->cart.buyer, r->cart.key);
    if (b) {
        const uint32_t version = wait_for_lock(&b->lock);
        uint32_t *link = &b->first;
        while (*link != number)
            link = &s->records[*link].next;
        *link = r->next;
        release_lock(&b->lock, version);
    }
    set_seats(s, &r->cart, 0);
    for (uint32_t i = 0; i < r->cart.draw_count; i++)
        home->leased[r->cart.draws[i].counter] += r->cart.draws[i].units;
    if (r->state == HF_SEAT_HELD)
        deadlines_remove(&home->deadlines, &r->deadline);
    r->state = HF_SEAT_FREE;
    r->id += UINT64_C(1) << 32;
    r->next = home->free_record;
    home->free_record = number;
}

/* With every shard locked: ends the lapsed holds, and takes back the leases on the cart's counters.
 * Returns whether those counters then have room for the cart, which is exact. */
__attribute__((noinline)) static bool expire_and_recall(sharded_sale *s, cart wanted,
                                                        uint64_t now_ms)
{
    for (shard *each = s->shards; each < s->shards + SHARDS; each++) {
        spinlock_acquire(&each->lock);
        for (record *r; (r = deadlines_due(&each->deadlines, now_ms));)
            end_hold(each, r);
    }
    bool has_room = true;
    for (const draw *d = wanted.draws; d < wanted.draws + wanted.draw_count; d++) {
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

/* Leases what is needed and a share of the rest, so leases shrink as a counter runs out. */
__attribute__((noinline)) static bool renew_lease(shard *home, draw needed)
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

/* HF_OK if all are free, HF_TAKEN if a live hold has one, and HF_GONE if a lapsed hold does. */
static inline hf_status check_seats(const sharded_sale *s, const cart *c, uint64_t now_ms)
{
    for (uint32_t i = 0; i < c->seat_count; i++) {
        const uint32_t seat =
            atomic_load_explicit(stripe_seat(s->stripes, c->seats[i]), memory_order_acquire);
        if (seat)
            return seat > now_ms ? HF_TAKEN : HF_GONE;
    }
    return HF_OK;
}

static inline hf_status grant(shard *home, const cart *c, bucket *b, uint32_t deadline_ms,
                              hf_hold *out)
{
    sharded_sale *s = home->sale;
    uint32_t number = home->free_record;
    if (UNLIKELY(!number)) {
        number = atomic_fetch_add(&s->records_used, 1) + 1;
        if (number > s->rules.max_holds)
            return HF_FULL;
        s->records[number].id = (uint64_t)(home - s->shards) << NUMBER_BITS | number;
    }
    record *r = &s->records[number];
    home->free_record = r->next;
    r->state = HF_SEAT_HELD;
    memcpy(&r->cart, c, offsetof(cart, draws));
    for (uint32_t i = 0; i < c->draw_count; i++) {
        r->cart.draws[i] = c->draws[i];
        home->leased[c->draws[i].counter] -= c->draws[i].units;
    }
    set_seats(s, c, deadline_ms);
    deadlines_add(&home->deadlines, &r->deadline, deadline_ms);
    if (b) {
        r->next = b->first;
        b->first = number;
    }
    out->id = r->id;
    out->repeat = false;
    return HF_OK;
}

/* The caller holds its shard and the cart's locks. `seats` is what check_seats found. */
static inline hf_status decide(shard *home, const cart *c, bucket *b, hf_status seats,
                               uint32_t deadline_ms, hf_hold *out)
{
    const sharded_sale *s = home->sale;
    uint64_t buyer_has = 0;
    for (uint32_t number = b ? b->first : 0; number; number = s->records[number].next) {
        const record *r = &s->records[number];
        if (r->cart.buyer != c->buyer)
            continue;
        if (c->key && r->cart.key == c->key) {
            if (r->cart.digest != c->digest)
                return HF_KEY_CONFLICT;
            out->id = r->id;
            out->repeat = true;
            return HF_OK;
        }
        buyer_has += r->cart.units;
    }
    if (seats != HF_OK)
        return seats;
    if (s->rules.buyer_limit && buyer_has + c->units > s->rules.buyer_limit)
        return HF_OVER_LIMIT;
    for (const draw *d = c->draws; d < c->draws + c->draw_count; d++)
        if (UNLIKELY(home->leased[d->counter] < d->units) && !renew_lease(home, *d))
            return HF_SOLD_OUT;
    return grant(home, c, b, deadline_ms, out);
}

/* A cart's seats are adjacent, so they lie in one stripe or in two. */
static inline void list_locks(const sharded_sale *s, const cart *c, bucket *b,
                              needed_lock out[LOCKS_A_HOLD])
{
    out[0].lock = b ? &b->lock : NULL;
    out[1].lock = out[2].lock = NULL;
    if (!c->seat_count)
        return;
    stripe *low = &s->stripes[c->seats[0] / STRIPE_SEATS];
    stripe *high = &s->stripes[c->seats[c->seat_count - 1] / STRIPE_SEATS];
    out[1].lock = &low->lock;
    out[2].lock = high == low ? NULL : &high->lock;
}

/* HF_BUSY if an optimistic attempt met another call. */
ALWAYS_INLINE hf_status attempt(shard *home, const cart *c, uint64_t now_ms, uint32_t deadline_ms,
                                bool optimistic, hf_hold *out)
{
    const sharded_sale *s = home->sale;
    bucket *b = bucket_of(s, c->buyer, c->key);
    needed_lock locks[LOCKS_A_HOLD] = {0};
    list_locks(s, c, b, locks);
    for (uint32_t i = 0; i < LOCKS_A_HOLD && optimistic; i++)
        if (locks[i].lock)
            locks[i].version = atomic_load_explicit(locks[i].lock, memory_order_acquire);
    hf_status seats = optimistic || !c->key ? check_seats(s, c, now_ms) : HF_OK;
    /* A taken seat is refused with no lock at all, unless a key might make the call a repeat. */
    if (seats == HF_TAKEN && !c->key)
        return HF_TAKEN;

    spinlock_acquire(&home->lock);
    bool has_all = true;
    for (uint32_t i = 0; i < LOCKS_A_HOLD; i++) {
        if (!locks[i].lock)
            continue;
        if (!optimistic) {
            locks[i].version = wait_for_lock(locks[i].lock);
        } else if (!has_all || !take_if_unchanged(locks[i].lock, locks[i].version)) {
            has_all = false;
            locks[i].lock = NULL;
        }
    }
    if (!optimistic)
        seats = check_seats(s, c, now_ms);
    const hf_status status = has_all ? decide(home, c, b, seats, deadline_ms, out) : HF_BUSY;
    for (uint32_t i = 0; i < LOCKS_A_HOLD; i++)
        if (locks[i].lock)
            release_lock(locks[i].lock, locks[i].version);
    spinlock_release(&home->lock);
    return status;
}

/* Any answer but a new grant or a taken seat may be due to a lapsed hold, or to units that other
 * shards have leased. It stands only once those have been cleared away. */
ALWAYS_INLINE hf_status hold_cart(shard *home, const cart *c, uint32_t ttl_ms, bool optimistic,
                                  hf_hold *out)
{
    const uint64_t now_ms = clock_now_ms(), deadline_ms = now_ms + ttl_ms;
    if (deadline_ms >= SEAT_SOLD)
        return HF_CLOCK_RANGE;
    backoff b = {0};
    for (bool cleared = false;;) {
        const hf_status status = attempt(home, c, now_ms, (uint32_t)deadline_ms, optimistic, out);
        if ((status == HF_OK && !out->repeat) || status == HF_TAKEN)
            return status;
        if (status == HF_BUSY) {
            atomic_fetch_add_explicit(&home->sale->retries, 1, memory_order_relaxed);
            backoff_wait(&b);
            continue;
        }
        if (cleared && status != HF_GONE && status != HF_SOLD_OUT)
            return status;
        if (!expire_and_recall(home->sale, *c, now_ms) && status == HF_SOLD_OUT)
            return status;
        out->repeat = false;
        cleared = true;
    }
}

/* Takes only the benchmark's carts, as least.c does. */
ALWAYS_INLINE void prepare_least(const sale_rules *rules, const hf_request *request, bool pooled,
                                 uint32_t units, cart *out)
{
    const hf_line *first = request->lines;
    out->buyer = request->buyer;
    out->key = request->key;
    out->digest = (uint64_t)first->id << 33 | (uint64_t)pooled << 32 | units;
    out->units = units;
    out->seat_count = pooled ? 0 : (uint16_t)units;
    for (uint32_t i = 0; i < out->seat_count; i++)
        out->seats[i] = request->lines[i].id;
    out->draw_count = 0;
    if (pooled)
        out->draws[out->draw_count++] = (draw){first->id, units};
    if (rules->sale_counter > rules->area_count)
        out->draws[out->draw_count++] = (draw){rules->area_count, units};
    if (rules->has_capacity)
        out->draws[out->draw_count++] = (draw){rules->sale_counter, units};
}

ALWAYS_INLINE hf_status hold(shard *home, const hf_request *request, bool least, bool optimistic,
                             hf_hold *out)
{
    const sharded_sale *s = home->sale;
    if (least || (request->line_count && request->lines[0].id < s->rules.seat_count)) {
        /* Without a key, a refusal only reads the stripe, and must not take it from other readers.
         */
        const stripe *first = &s->stripes[request->lines[0].id / STRIPE_SEATS];
        if (request->key)
            prefetch_for_write(first);
        else
            __builtin_prefetch(first);
    }
    if (request->key || s->rules.buyer_limit)
        prefetch_for_write(bucket_of(s, request->buyer, request->key));
    cart wanted;
    const bool pooled = least && request->lines[0].kind == HF_LINE_POOL;
    if (least && !pooled && request->line_count == 2) {
        /* Pairs get a copy of their own, with its loops unrolled. */
        prepare_least(&s->rules, request, false, 2, &wanted);
        return hold_cart(home, &wanted, request->ttl_ms, optimistic, out);
    }
    if (least)
        prepare_least(&s->rules, request, pooled,
                      pooled ? request->lines[0].units : request->line_count, &wanted);
    else if (cart_prepare(&s->rules, request, &wanted) != HF_OK)
        return HF_INVALID;
    return hold_cart(home, &wanted, request->ttl_ms, optimistic, out);
}

static inline hf_status apply_verb_locked(shard *home, record *r, hf_hold_id id, hold_verb verb,
                                          uint64_t now_ms)
{
    if (r->id != id || r->state == HF_SEAT_FREE)
        return HF_GONE;
    const bool lapsed = r->state == HF_SEAT_HELD && r->deadline.deadline_ms <= now_ms;
    if (!lapsed && !verb_applies(verb, r->state == HF_SEAT_SOLD))
        return verb_answer_unchanged(verb);
    if (lapsed || verb != HOLD_CONFIRM) {
        end_hold(home, r);
        return lapsed ? HF_GONE : HF_OK;
    }
    deadlines_remove(&home->deadlines, &r->deadline);
    set_seats(home->sale, &r->cart, SEAT_SOLD);
    r->state = HF_SEAT_SOLD;
    return HF_OK;
}

static inline hf_status apply_verb(void *handle, hf_hold_id id, uint32_t revision, hold_verb verb)
{
    sharded_sale *s = ((shard *)handle)->sale;
    const uint32_t number = (uint32_t)id % (1U << NUMBER_BITS);
    if (check_revision(revision) != HF_OK)
        return check_revision(revision);
    if (number > s->rules.max_holds)
        return HF_GONE;
    shard *home = &s->shards[(uint32_t)id >> NUMBER_BITS];
    const uint64_t now_ms = clock_now_ms();
    spinlock_acquire(&home->lock);
    const hf_status status = apply_verb_locked(home, &s->records[number], id, verb, now_ms);
    spinlock_release(&home->lock);
    return status;
}

DEFINE_HOLD_VERBS(striped, apply_verb)

static hf_status seat_states(const hf_sale *handle, uint32_t first, uint32_t count, uint8_t *states)
{
    const uint64_t now_ms = clock_now_ms();
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t seat =
            atomic_load(stripe_seat(((const shard *)handle)->sale->stripes, first + i));
        states[i] = seat == SEAT_SOLD ? HF_SEAT_SOLD : seat > now_ms ? HF_SEAT_HELD : HF_SEAT_FREE;
    }
    return HF_OK;
}

static hf_status read_count(hf_sale *handle, hf_scope scope, uint32_t id, hf_count *out)
{
    sharded_sale *s = ((shard *)handle)->sale;
    const uint32_t counter = rules_counter(&s->rules, scope, id);
    expire_and_recall(s, (cart){.draw_count = 1, .draws = {{.counter = counter}}}, clock_now_ms());
    *out = (hf_count){.held = s->rules.limits[counter] - s->unleased[counter]};
    return HF_OK;
}

#define DEFINE_SHARDED_SALE(id, least, optimistic, full_name, about)                               \
    INLINE_CALLEES static hf_status id##_hold(hf_sale *sale, const hf_request *request,            \
                                              hf_hold *out, hf_refusal *why)                       \
    {                                                                                              \
        (void)why;                                                                                 \
        return hold((shard *)sale, request, least, optimistic, out);                               \
    }                                                                                              \
    static const variant id##_variant = {                                                          \
        .name = (full_name),                                                                       \
        .summary = (about),                                                                        \
        .family = FAMILY_SALE,                                                                     \
        .calls = &(const sale_calls){id##_hold, striped_confirm, striped_release, striped_cancel,  \
                                     seat_states, read_count, NULL},                               \
        .features = RIVAL_FEATURES,                                                                \
        .create = sharded_create,                                                                  \
        .destroy = sharded_destroy,                                                                \
        .open = sharded_open,                                                                      \
        .retries = sharded_retries,                                                                \
    };                                                                                             \
    REGISTER_VARIANT(id##_variant)

DEFINE_SHARDED_SALE(engine_striped, false, false, "engine-striped",
                    "a full engine with striped locks and leased counters")
DEFINE_SHARDED_SALE(engine_retry, false, true, "engine-retry",
                    "a full engine by optimistic retry with back-off")
DEFINE_SHARDED_SALE(least_striped, true, false, "least-striped",
                    "no checks or area counts, with striped locks and leased counters")
DEFINE_SHARDED_SALE(least_retry, true, true, "least-retry",
                    "no checks or area counts, by optimistic retry with back-off")
