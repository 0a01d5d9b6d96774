/* The parts of the sequential sale that run under the lock. */
#include "sale/sequential_state.h"

#include <string.h>

static void heap_put(sequential *s, uint32_t place, uint32_t id)
{
    s->heap[place] = id;
    s->records[id].heap_place = place;
}

static uint64_t deadline_at(const sequential *s, uint32_t place)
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
static uint32_t *account_link(sequential *s, const cart *c)
{
    uint32_t *link = &s->buyer_buckets[c->buyer_bucket];
    while (*link && s->accounts[*link].buyer != c->buyer)
        link = &s->accounts[*link].next;
    return link;
}

static uint32_t *key_link(sequential *s, const cart *c)
{
    uint32_t *link = &s->key_buckets[c->key_bucket];
    while (*link &&
           (s->records[*link].cart.key != c->key || s->records[*link].cart.buyer != c->buyer))
        link = &s->records[*link].next;
    return link;
}

static uint32_t charge_account(sequential *s, const cart *c)
{
    uint32_t *link = account_link(s, c);
    if (!*link) {
        *link = s->free_account ? s->free_account : ++s->accounts_used;
        s->free_account = s->accounts[*link].next;
        s->accounts[*link] = (account){.buyer = c->buyer};
    }
    s->accounts[*link].units += c->units;
    return *link;
}

static void credit_account(sequential *s, const record *r)
{
    account *a = &s->accounts[r->account];
    if ((a->units -= r->cart.units))
        return;
    *account_link(s, &r->cart) = a->next;
    a->next = s->free_account;
    s->free_account = r->account;
}

static void end_hold(sequential *s, record *r)
{
    const cart *c = &r->cart;
    for (uint32_t i = 0; i < c->seat_count; i++)
        s->seats[c->seats[i]] = 0;
    for (uint32_t i = 0; i < c->draw_count; i++) {
        counter *count = &s->counters[c->draws[i].counter];
        *(r->state == HF_SEAT_SOLD ? &count->sold : &count->held) -= c->draws[i].units;
    }
    if (r->state == HF_SEAT_HELD)
        heap_remove(s, r);
    if (s->buyer_limit)
        credit_account(s, r);
    if (c->key)
        *key_link(s, c) = r->next;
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

static bool end_earliest_if_lapsed(sequential *s, uint64_t now_ms)
{
    return s->heap_size && end_if_lapsed(s, &s->records[s->heap[1]], now_ms);
}

ALWAYS_INLINE hf_status find_shortage(sequential *s, const cart *c)
{
    for (uint32_t i = 0; i < c->draw_count; i++) {
        const counter *count = &s->counters[c->draws[i].counter];
        if ((uint64_t)count->held + count->sold + c->draws[i].units > count->limit)
            return HF_SOLD_OUT;
    }
    if (s->buyer_limit &&
        (uint64_t)s->accounts[*account_link(s, c)].units + c->units > s->buyer_limit)
        return HF_OVER_LIMIT;
    return s->free_record || s->records_used < s->max_holds ? HF_OK : HF_FULL;
}

ALWAYS_INLINE record *grant(sequential *s, const cart *c, uint64_t deadline_ms)
{
    const uint32_t id = s->free_record ? s->free_record : ++s->records_used;
    record *r = &s->records[id];
    s->free_record = r->next;
    r->generation++;
    r->state = HF_SEAT_HELD;
    r->deadline_ms = deadline_ms;
    memcpy(&r->cart, c, offsetof(cart, draws));
    for (uint32_t i = 0; i < c->seat_count; i++)
        s->seats[c->seats[i]] = id;
    for (uint32_t i = 0; i < c->draw_count; i++) {
        r->cart.draws[i] = c->draws[i];
        s->counters[c->draws[i].counter].held += c->draws[i].units;
    }
    heap_fill(s, ++s->heap_size, id);
    if (s->buyer_limit)
        r->account = charge_account(s, c);
    if (c->key) {
        r->next = s->key_buckets[c->key_bucket];
        s->key_buckets[c->key_bucket] = id;
    }
    return r;
}

ALWAYS_INLINE hf_status describe(const sequential *s, const record *r, bool repeat, hf_hold *out)
{
    out->id = (uint64_t)(r->generation & INT32_MAX) << 32 | (uint64_t)(r - s->records);
    out->state = r->state == HF_SEAT_SOLD ? HF_HOLD_SOLD : HF_HOLD_HELD;
    out->repeat = repeat;
    return HF_OK;
}

hf_status sequential_hold(sequential *s, const cart *wanted, uint32_t ttl_ms, uint64_t now_ms,
                          hf_hold *out)
{
    const uint32_t duplicate = wanted->key ? *key_link(s, wanted) : 0;
    if (duplicate && !end_if_lapsed(s, &s->records[duplicate], now_ms))
        return s->records[duplicate].cart.digest == wanted->digest
                   ? describe(s, &s->records[duplicate], true, out)
                   : HF_KEY_CONFLICT;
    for (uint32_t i = 0; i < wanted->seat_count; i++) {
        const uint32_t owner = s->seats[wanted->seats[i]];
        if (owner && !end_if_lapsed(s, &s->records[owner], now_ms))
            return HF_TAKEN;
    }
    for (hf_status shortage; (shortage = find_shortage(s, wanted)) != HF_OK;)
        if (!end_earliest_if_lapsed(s, now_ms))
            return shortage;
    return describe(s, grant(s, wanted, now_ms + ttl_ms), false, out);
}

ALWAYS_INLINE record *find_live(sequential *s, hf_hold_id id, uint64_t now_ms)
{
    if ((uint32_t)id > s->records_used)
        return NULL;
    record *r = &s->records[(uint32_t)id];
    const bool current = r->state != HF_SEAT_FREE && (r->generation & INT32_MAX) == id >> 32;
    return current && !end_if_lapsed(s, r, now_ms) ? r : NULL;
}

hf_status sequential_confirm(sequential *s, hf_hold_id id, uint64_t now_ms)
{
    record *r = find_live(s, id, now_ms);
    if (!r || r->state == HF_SEAT_SOLD)
        return r ? HF_OK : HF_GONE;
    for (const draw *d = r->cart.draws; d < r->cart.draws + r->cart.draw_count; d++) {
        s->counters[d->counter].held -= d->units;
        s->counters[d->counter].sold += d->units;
    }
    heap_remove(s, r);
    r->state = HF_SEAT_SOLD;
    return HF_OK;
}

hf_status sequential_release(sequential *s, hf_hold_id id, uint64_t now_ms)
{
    record *r = find_live(s, id, now_ms);
    if (!r || r->state == HF_SEAT_SOLD)
        return r ? HF_ALREADY_SOLD : HF_GONE;
    end_hold(s, r);
    return HF_OK;
}

hf_status sequential_cancel(sequential *s, hf_hold_id id, uint64_t now_ms)
{
    record *r = find_live(s, id, now_ms);
    if (!r || r->state == HF_SEAT_HELD)
        return r ? HF_NOT_SOLD : HF_GONE;
    end_hold(s, r);
    return HF_OK;
}

hf_count sequential_count(sequential *s, hf_scope scope, uint32_t id, uint64_t now_ms)
{
    while (end_earliest_if_lapsed(s, now_ms)) {
    }
    const counter count = s->counters[scope == HF_SCOPE_SALE    ? s->sale_counter
                                      : scope == HF_SCOPE_QUOTA ? s->area_count + id
                                                                : id];
    return (hf_count){count.limit, count.limit - count.held - count.sold, count.held, count.sold};
}

hf_seat_state sequential_seat_state(const sequential *s, uint32_t seat, uint64_t now_ms)
{
    const record *r = &s->records[s->seats[seat]];
    return r->state == HF_SEAT_HELD && r->deadline_ms <= now_ms ? HF_SEAT_FREE : r->state;
}
