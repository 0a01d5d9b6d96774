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

enum {
    NUMBER_BITS = 32 - SHARD_BITS,
};

typedef struct needed_lock {
    versioned_lock *lock; /* NULL if this one is not needed */
    uint32_t version;     /* as it was when the lock was open */
} needed_lock;

/* HF_OK if all are free, HF_TAKEN if a live hold has one, and HF_GONE if a lapsed hold does. */
static inline hf_status check_seats(claim c, uint64_t now_ms)
{
    for (uint32_t i = 0; i < c.seat_count; i++) {
        const uint32_t seat =
            atomic_load_explicit(stripe_seat(c.stripe, c.offset + i), memory_order_acquire);
        if (seat)
            return seat > now_ms ? HF_TAKEN : HF_GONE;
    }
    return HF_OK;
}

/* One call of hold. */
typedef struct holding {
    shard *home;
    claim claim;
    const draw *draws;
    bucket *bucket;
    uint64_t now_ms;
    uint32_t deadline_ms;
    hf_hold *out;
} holding;

static inline hf_status grant(const holding *h)
{
    shard *home = h->home;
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
    r->claim = h->claim;
    for (uint32_t i = 0; i < h->claim.draw_count; i++) {
        r->draws[i] = h->draws[i];
        home->leased[h->draws[i].counter] -= h->draws[i].units;
    }
    set_seats(h->claim, h->deadline_ms);
    deadlines_add(&home->deadlines, &r->deadline, h->deadline_ms);
    if (h->bucket) {
        r->next = h->bucket->first;
        h->bucket->first = number;
    }
    h->out->id = r->id;
    h->out->repeat = false;
    return HF_OK;
}

/* The caller holds its shard and the claim's locks. `seats` is what check_seats found. */
static inline hf_status decide(const holding *h, hf_status seats)
{
    const sharded_sale *s = h->home->sale;
    uint64_t buyer_has = 0;
    for (uint32_t number = h->bucket ? h->bucket->first : 0; number;
         number = s->records[number].next) {
        const record *r = &s->records[number];
        if (r->claim.buyer != h->claim.buyer)
            continue;
        if (h->claim.key && r->claim.key == h->claim.key) {
            if (r->claim.digest != h->claim.digest)
                return HF_KEY_CONFLICT;
            h->out->id = r->id;
            h->out->repeat = true;
            return HF_OK;
        }
        buyer_has += r->claim.units;
    }
    if (seats != HF_OK)
        return seats;
    if (s->rules.buyer_limit && buyer_has + h->claim.units > s->rules.buyer_limit)
        return HF_OVER_LIMIT;
    for (uint32_t i = 0; i < h->claim.draw_count; i++) {
        const draw needed = h->draws[i];
        if (UNLIKELY(h->home->leased[needed.counter] < needed.units) &&
            !renew_lease(h->home, needed))
            return HF_SOLD_OUT;
    }
    return grant(h);
}

static inline needed_lock note_lock(versioned_lock *lock, bool optimistic)
{
    return (needed_lock){lock,
                         lock && optimistic ? atomic_load_explicit(lock, memory_order_acquire) : 0};
}

/* False only if an optimistic call finds that the lock has been taken since it was noted. */
static inline bool take_needed(needed_lock *needed, bool optimistic)
{
    if (!needed->lock)
        return true;
    if (optimistic)
        return take_if_unchanged(needed->lock, needed->version);
    needed->version = wait_for_lock(needed->lock);
    return true;
}

static inline void release_needed(needed_lock needed, bool was_taken)
{
    if (needed.lock && was_taken)
        release_lock(needed.lock, needed.version);
}

/* HF_BUSY if an optimistic attempt met another call. */
static inline hf_status attempt(const holding *h, bool optimistic)
{
    const claim c = h->claim;
    const bool runs_on = c.offset + c.seat_count > STRIPE_SEATS;
    needed_lock buyer = note_lock(h->bucket ? &h->bucket->lock : NULL, optimistic);
    needed_lock low = note_lock(c.seat_count ? &c.stripe[0].lock : NULL, optimistic);
    needed_lock high = note_lock(runs_on ? &c.stripe[1].lock : NULL, optimistic);
    hf_status seats = optimistic || !c.key ? check_seats(c, h->now_ms) : HF_OK;
    /* A taken seat is refused with no lock at all, unless a key might make the call a repeat. */
    if (seats == HF_TAKEN && !c.key)
        return HF_TAKEN;

    spinlock_acquire(&h->home->lock);
    const bool has_buyer = take_needed(&buyer, optimistic);
    const bool has_low = has_buyer && take_needed(&low, optimistic);
    const bool has_all = has_low && take_needed(&high, optimistic);
    if (!optimistic)
        seats = check_seats(c, h->now_ms);
    const hf_status status = has_all ? decide(h, seats) : HF_BUSY;
    release_needed(high, has_all);
    release_needed(low, has_low);
    release_needed(buyer, has_buyer);
    spinlock_release(&h->home->lock);
    return status;
}

/* Any answer but a new grant or a taken seat may be due to a lapsed hold, or to units that other
 * shards have leased. It stands only once those have been cleared away. */
ALWAYS_INLINE hf_status hold_claim(holding h, bool optimistic)
{
    sharded_sale *s = h.home->sale;
    backoff b = {0};
    for (bool cleared = false;;) {
        const hf_status status = attempt(&h, optimistic);
        if (!UNLIKELY(status != HF_OK || h.out->repeat) || status == HF_TAKEN)
            return status;
        if (status == HF_BUSY) {
            atomic_fetch_add_explicit(&s->retries, 1, memory_order_relaxed);
            backoff_wait(&b);
            continue;
        }
        if (cleared && status != HF_GONE && status != HF_SOLD_OUT)
            return status;
        if (!expire_and_recall(s, h.draws, h.claim.draw_count, h.now_ms) && status == HF_SOLD_OUT)
            return status;
        h.out->repeat = false;
        cleared = true;
    }
}

/* Finds the stripe and the bucket, and starts to fetch them before it reads the clock. */
ALWAYS_INLINE hf_status start_holding(holding *h, const hf_request *request, uint32_t first_seat)
{
    const sharded_sale *s = h->home->sale;
    h->claim.buyer = request->buyer;
    h->claim.key = request->key;
    h->claim.stripe = &s->stripes[first_seat / STRIPE_SEATS];
    h->claim.offset = first_seat % STRIPE_SEATS;
    h->bucket = bucket_of(s, request->buyer, request->key);
    /* Without a key, a refusal only reads the stripe, and must not take it from other readers. */
    if (request->key && h->claim.seat_count)
        prefetch_for_write(h->claim.stripe);
    else
        __builtin_prefetch(h->claim.stripe);
    if (h->bucket)
        prefetch_for_write(h->bucket);
    h->now_ms = clock_now_ms();
    h->deadline_ms = (uint32_t)(h->now_ms + request->ttl_ms);
    return h->now_ms + request->ttl_ms < SEAT_SOLD ? HF_OK : HF_CLOCK_RANGE;
}

ALWAYS_INLINE hf_status hold_engine(shard *home, const hf_request *request, bool optimistic,
                                    hf_hold *out)
{
    cart wanted;
    if (cart_prepare(&home->sale->rules, request, &wanted) != HF_OK)
        return HF_INVALID;
    holding h = {.home = home,
                 .claim = {.digest = wanted.digest,
                           .seat_count = wanted.seat_count,
                           .units = wanted.units,
                           .draw_count = wanted.draw_count},
                 .draws = wanted.draws,
                 .out = out};
    const hf_status status = start_holding(&h, request, wanted.seat_count ? wanted.seats[0] : 0);
    return status == HF_OK ? hold_claim(h, optimistic) : status;
}

/* Takes only the benchmark's carts, as least.c does. */
ALWAYS_INLINE hf_status hold_least_cart(shard *home, const hf_request *request, bool pooled,
                                        uint32_t units, bool optimistic, hf_hold *out)
{
    const sale_rules *rules = &home->sale->rules;
    const uint32_t place = request->lines[0].id;
    draw draws[3];
    holding h = {.home = home,
                 .claim = {.digest = (uint64_t)place << 33 | (uint64_t)pooled << 32 | units,
                           .seat_count = pooled ? 0 : units,
                           .units = units},
                 .draws = draws,
                 .out = out};
    const hf_status status = start_holding(&h, request, pooled ? 0 : place);
    if (pooled)
        draws[h.claim.draw_count++] = (draw){place, units};
    if (rules->sale_counter > rules->area_count)
        draws[h.claim.draw_count++] = (draw){rules->area_count, units};
    if (rules->has_capacity)
        draws[h.claim.draw_count++] = (draw){rules->sale_counter, units};
    return status == HF_OK ? hold_claim(h, optimistic) : status;
}

/* Pools and pairs each get a copy made for them. */
ALWAYS_INLINE hf_status hold_least(shard *home, const hf_request *request, bool optimistic,
                                   hf_hold *out)
{
    if (request->lines[0].kind == HF_LINE_POOL)
        return hold_least_cart(home, request, true, request->lines[0].units, optimistic, out);
    if (request->line_count == 2)
        return hold_least_cart(home, request, false, 2, optimistic, out);
    return hold_least_cart(home, request, false, request->line_count, optimistic, out);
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
    set_seats(r->claim, SEAT_SOLD);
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
        stripe *line = &((const shard *)handle)->sale->stripes[(first + i) / STRIPE_SEATS];
        const uint32_t seat = atomic_load(&line->seats[(first + i) % STRIPE_SEATS]);
        states[i] = seat == SEAT_SOLD ? HF_SEAT_SOLD : seat > now_ms ? HF_SEAT_HELD : HF_SEAT_FREE;
    }
    return HF_OK;
}

static hf_status read_count(hf_sale *handle, hf_scope scope, uint32_t id, hf_count *out)
{
    sharded_sale *s = ((shard *)handle)->sale;
    const uint32_t counter = rules_counter(&s->rules, scope, id);
    expire_and_recall(s, &(draw){.counter = counter}, 1, clock_now_ms());
    *out = (hf_count){.held = s->rules.limits[counter] - s->unleased[counter]};
    return HF_OK;
}

#define DEFINE_SHARDED_SALE(id, hold, optimistic, full_name, about)                                \
    INLINE_CALLEES static hf_status id##_hold(hf_sale *sale, const hf_request *request,            \
                                              hf_hold *out, hf_refusal *why)                       \
    {                                                                                              \
        (void)why;                                                                                 \
        return hold((shard *)sale, request, optimistic, out);                                      \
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

DEFINE_SHARDED_SALE(engine_striped, hold_engine, false, "engine-striped",
                    "a full engine with striped locks and leased counters")
DEFINE_SHARDED_SALE(engine_retry, hold_engine, true, "engine-retry",
                    "a full engine by optimistic retry with back-off")
DEFINE_SHARDED_SALE(least_striped, hold_least, false, "least-striped",
                    "no checks or area counts, with striped locks and leased counters")
DEFINE_SHARDED_SALE(least_retry, hold_least, true, "least-retry",
                    "no checks or area counts, by optimistic retry with back-off")
