#include "sale/stock/counter.h"

/* A lease has room for this many units, or for this many requests like the one that asked for it,
 * whichever is more. All leases together take about a quarter of the room at most. */
enum {
    LEASE_UNITS = 64,
    LEASE_REQUESTS = 8,
    ROOM_PER_LEASED_UNIT = 4,
    SMALLEST_LEASE = 8, /* for which a closed counter opens */
};

/* The next epoch of `mode`, with the limit of `limited`. */
static counter_mode mode_next(counter_mode mode, counter_mode limited, bool open)
{
    const uint64_t epoch = (mode.bits + MODE_SWITCH) & (MODE_EPOCH_MASK - MODE_OPEN);
    return (counter_mode){(limited.bits & ~(uint64_t)MODE_EPOCH_MASK) | epoch |
                          (open ? MODE_OPEN | MODE_EVER_OPEN : 0)};
}

static void mode_switch(counter *k, counter_mode from, bool open)
{
    const counter_mode to = mode_next(from, from, open);
    (void)CAS(&k->mode, &from.bits, to.bits, SEQ_CST, RELAXED);
}

/* The gross limit. A sale with no capacity can count more than 32 bits of units, from several
 * pools.
 */
static int64_t limit_in(const hf_sale *sale, uint32_t scope, counter_mode mode)
{
    if (scope == SALE_SCOPE && mode.bits & MODE_NO_LIMIT)
        return INT64_MAX / 2;
    const uint64_t consumed = consumed_load(&sale->counters[scope]);
    return (int64_t)consumed + mode_net(mode, consumed);
}

static uint64_t threads_taken(const hf_sale *sale, uint32_t scope)
{
    return (uint64_t)hfi_threads_sum(sale, &sale->overflow_state->shares[scope].taken);
}

/* The room that is left if every thread uses up its lease. */
static int64_t unleased_room(const counter *k, int64_t limit)
{
    const uint64_t direct = LOAD(&k->direct, SEQ_CST);
    return limit - (int64_t)(direct + LOAD(&k->leased, SEQ_CST));
}

static int64_t exact_room(const hf_sale *sale, uint32_t scope, counter_mode mode, uint64_t direct)
{
    const uint64_t by_threads = mode.bits & MODE_EVER_OPEN ? threads_taken(sale, scope) : 0;
    return limit_in(sale, scope, mode) - (int64_t)(direct + by_threads);
}

int64_t hfi_counter_room(const hf_sale *sale, uint32_t scope, int64_t wanted)
{
    const counter *k = &sale->counters[scope];
    const counter_mode mode = mode_load(k);
    if (mode.bits & MODE_OPEN) {
        const int64_t room = unleased_room(k, limit_in(sale, scope, mode));
        if (room >= wanted)
            return room;
    }
    return exact_room(sale, scope, mode, LOAD(&k->direct, SEQ_CST));
}

int64_t hfi_counter_taken(const hf_sale *sale, uint32_t scope)
{
    const uint64_t consumed = consumed_load(&sale->counters[scope]);
    const uint64_t direct = LOAD(&sale->counters[scope].direct, SEQ_CST);
    return (int64_t)(direct + threads_taken(sale, scope) - consumed);
}

bool hfi_counter_is_empty(const hf_sale *sale, uint32_t scope)
{
    /* In a closed epoch the threads' counts only fall, so they are read before `direct`. */
    const counter *k = &sale->counters[scope];
    const counter_mode mode = mode_load(k);
    const uint64_t consumed = consumed_load(k);
    const uint64_t by_threads = threads_taken(sale, scope);
    const bool none = LOAD(&k->direct, SEQ_CST) + by_threads == consumed;
    return none && !(mode.bits & MODE_OPEN) && mode_load(k).bits == mode.bits;
}

/* The spare units for a new lease. Leases shrink to nothing as the room runs out. */
static int64_t lease_size(const hf_sale *sale, int64_t room, int64_t units)
{
    const int64_t most =
        units * LEASE_REQUESTS > LEASE_UNITS ? units * LEASE_REQUESTS : LEASE_UNITS;
    const int64_t share = room / ((int64_t)ROOM_PER_LEASED_UNIT * threads_end(sale));
    return share < 0 ? 0 : share < most ? share : most;
}

static int64_t spare_units(const counter_share *own)
{
    return (int64_t)(own->ceiling - own_taken(own));
}

/* Puts a private state's ceiling `spare` units above its count. */
static void lease_resize(counter *k, counter_share *own, int64_t spare, int64_t most_spare)
{
    const int64_t change = spare - spare_units(own);
    if (change)
        ADD(&k->leased, (uint64_t)change, SEQ_CST);
    own->ceiling += (uint64_t)change;
    own->most_spare = most_spare < UINT32_MAX ? (uint32_t)most_spare : UINT32_MAX;
}

/* The overflow state has no ceiling. It leases just what it counts, first when the count rises and
 * last when it falls, so that `leased` is never too low. */
static void overflow_add(counter *k, counter_share *own, int64_t units)
{
    ADD(units > 0 ? &k->leased : &own->taken, (uint64_t)units, SEQ_CST);
    ADD(units > 0 ? &own->taken : &k->leased, (uint64_t)units, SEQ_CST);
}

/* False if the leases do not fit under the limit, or the epoch has passed. */
static bool take_while_open(const call *c, uint32_t scope, counter_mode mode, int64_t units)
{
    counter *k = &c->sale->counters[scope];
    counter_share *own = &c->thread->shares[scope];
    const int64_t limit = limit_in(c->sale, scope, mode);
    const int64_t room = unleased_room(k, limit) + (c->is_private ? spare_units(own) : 0) - units;
    if (room < 0)
        return false;
    if (c->is_private) {
        const int64_t spare = lease_size(c->sale, room, units);
        lease_resize(k, own, spare + units, 2 * spare + units);
        ADD(&own->taken, (uint64_t)units, SEQ_CST);
    } else {
        overflow_add(k, own, units);
    }
    const bool valid = unleased_room(k, limit) >= 0 && mode_load(k).bits == mode.bits;
    if (c->is_private && valid) {
        own->epoch = mode_epoch(mode);
    } else if (c->is_private) {
        ADD(&own->taken, (uint64_t)-units, SEQ_CST);
        lease_resize(k, own, 0, 0);
    } else if (!valid) {
        overflow_add(k, own, -units);
    }
    if (!valid)
        pool_index_touch(c->sale, scope);
    return valid;
}

/* HF_OK, HF_SOLD_OUT, or HF_BUSY after a lost race. Only a thread that has got its units opens the
 * counter, so two threads cannot keep each other busy with opening and closing it. */
static hf_status take_while_closed(const call *c, uint32_t scope, counter_mode mode, int64_t units)
{
    counter *k = &c->sale->counters[scope];
    if (c->is_private)
        lease_resize(k, &c->thread->shares[scope], 0, 0);
    uint64_t direct = LOAD(&k->direct, SEQ_CST);
    const int64_t room = exact_room(c->sale, scope, mode, direct) - units;
    if (room < 0)
        return HF_SOLD_OUT;
    /* Acquires the units that hfi_counter_give released. */
    if (!CAS(&k->direct, &direct, direct + (uint64_t)units, SEQ_CST, RELAXED))
        return HF_BUSY;
    if (mode_load(k).bits != mode.bits) {
        SUB(&k->direct, (uint64_t)units, SEQ_CST);
        pool_index_touch(c->sale, scope);
        return HF_BUSY;
    }
    if (room >= (int64_t)2 * ROOM_PER_LEASED_UNIT * SMALLEST_LEASE) {
        const int64_t spare =
            lease_size(c->sale, unleased_room(k, limit_in(c->sale, scope, mode)), units);
        if (spare >= SMALLEST_LEASE && spare >= 2 * units)
            mode_switch(k, mode, true);
    }
    return HF_OK;
}

bool hfi_counter_take(hf_sale *sale, thread_state *thread, uint32_t scope, int64_t units)
{
    const call c = call_on(sale, thread);
    counter *k = &sale->counters[scope];
    for (uint32_t lost = 0;;) {
        const counter_mode mode = mode_load(k);
        if (mode.bits & MODE_OPEN) {
            if (take_while_open(&c, scope, mode, units))
                return true;
            mode_switch(k, mode, false);
            continue;
        }
        const hf_status answer = take_while_closed(&c, scope, mode, units);
        if (answer != HF_BUSY)
            return answer == HF_OK;
        /* Backing off after one lost race measured slower than trying again at once. Losing several
         * means that many threads want this counter. */
        if (++lost > 2)
            back_off(lost - 3);
    }
}

void hfi_counter_give(hf_sale *sale, thread_state *thread, uint32_t scope, int64_t units)
{
    const call c = call_on(sale, thread);
    counter *k = &sale->counters[scope];
    counter_share *own = &thread->shares[scope];
    const counter_mode mode = mode_load(k);
    if (!(mode.bits & MODE_OPEN)) {
        SUB(&k->direct, (uint64_t)units, SEQ_CST);
        if (c.is_private)
            lease_resize(k, own, 0, 0);
    } else if (c.is_private) {
        STORE(&own->taken, own_taken(own) - (uint64_t)units, RELEASE);
        /* The lease only shrinks here, so it needs no new check against the limit. */
        const int64_t wanted =
            lease_size(sale, unleased_room(k, limit_in(sale, scope, mode)), units);
        lease_resize(k, own, wanted < spare_units(own) ? wanted : spare_units(own),
                     2 * wanted + units);
    } else {
        overflow_add(k, own, -units);
    }
}

/* Follows any change of a limit. Whichever thread lists a pool's limit last has read it last. */
static void limit_has_moved(hf_sale *sale, uint32_t scope)
{
    counter *k = &sale->counters[scope];
    pool_index_touch(sale, scope);
    if (scope == SALE_SCOPE || scope >= quota_scope(sale, 0))
        return;
    uint32_t limit;
    do {
        limit = counter_limit(k);
        const uint32_t before = SWAP(&k->listed_limit, limit, SEQ_CST);
        ADD(&sale->area_limits, (uint64_t)limit - before, RELAXED);
    } while (limit != counter_limit(k));
}

static bool replace_limit(hf_sale *sale, uint32_t scope, counter_mode mode, counter_mode limited)
{
    if (!CAS(&sale->counters[scope].mode, &mode.bits, mode_next(mode, limited, false).bits, SEQ_CST,
             RELAXED))
        return false;
    limit_has_moved(sale, scope);
    return true;
}

void hfi_counter_set_limit(hf_sale *sale, uint32_t scope, uint32_t limit)
{
    const counter *k = &sale->counters[scope];
    counter_mode mode;
    do
        mode = mode_load(k);
    while (!replace_limit(sale, scope, mode, mode_new(limit, consumed_load(k))));
}

bool hfi_counter_add_units(hf_sale *sale, uint32_t scope, int32_t units)
{
    const counter *k = &sale->counters[scope];
    for (;;) {
        const counter_mode mode = mode_load(k);
        const uint64_t consumed = consumed_load(k);
        const int64_t limit = (int64_t)mode_limit(mode, consumed) + units;
        if (mode.bits & MODE_NO_LIMIT)
            return true;
        if (limit < 0 || limit >= HF_NO_LIMIT) {
            if (mode_load(k).bits == mode.bits)
                return false;
        } else if (replace_limit(sale, scope, mode, mode_new((uint32_t)limit, consumed))) {
            return true;
        }
    }
}

void hfi_counter_consume(hf_sale *sale, uint32_t scope, int64_t units)
{
    ADD(&sale->counters[scope].consumed, (uint64_t)units, SEQ_CST);
    limit_has_moved(sale, scope);
}
