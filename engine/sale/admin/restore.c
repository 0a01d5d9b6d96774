/* Putting a stored hold back. The caller has the sale to itself. Every check comes before any
 * change, so that a refusal changes nothing. */
#include "base/status.h"
#include "sale/lifecycle/expiry.h"
#include "sale/lifecycle/give_back.h"
#include "sale/lifecycle/occupancy.h"
#include "sale/seating/cart.h"
#include "sale/stock/deadlines.h"

#include <inttypes.h>

typedef struct restoration {
    call call;
    const hf_hold *hold;
    cart cart;
    demand demand;
    hf_error *error;
} restoration;

static hf_status check_hold(const hf_sale *sale, const hf_hold *hold, hf_error *error)
{
    if (hold->venue_fingerprint != sale->fingerprint)
        return hfi_fail(error, HF_INVALID,
                        "the hold was made on another seat map (venue fingerprint %016" PRIx64
                        ", here %016" PRIx64 ")",
                        hold->venue_fingerprint, sale->fingerprint);
    if (word_kind(hold->id) != PLAIN)
        return hfi_fail(error, HF_INVALID, "%" PRIu64 " is not a hold's id", hold->id);
    if (!id_is_possible(sale, hold->id))
        return hfi_fail(error, HF_INVALID, "the hold needs a max_holds of %u or more, not %u",
                        word_index(hold->id) + 1, sale->max_holds);
    if (hold->state != HF_HOLD_HELD && hold->state != HF_HOLD_SOLD)
        return hfi_fail(error, HF_INVALID, "the hold is neither held nor sold");
    if (hold->state == HF_HOLD_SOLD && !hold->line_count)
        return hfi_fail(error, HF_INVALID, "a sold hold needs at least one line");
    if (!hold->revision || hold->revision == HF_ANY_REVISION)
        return hfi_fail(error, HF_INVALID, "%u is not a revision", hold->revision);
    if (!hold->buyer && (hold->key || sale->buyer_limit))
        return hfi_fail(error, HF_INVALID, "buyer 0 cannot have a key or a buyer limit");
    if (hold->age_ms > INT64_MAX / 2)
        return hfi_fail(error, HF_INVALID, "the hold's age is out of range");
    return HF_OK;
}

static buyer_lookup look_up_buyer(const hf_sale *sale, const hf_hold *hold)
{
    buyer_lookup l;
    buyer_lookup_start(sale, hold->buyer, hold->key, &l);
    hfi_buyer_lookup_read(sale, &l);
    return l;
}

/* The hold needs its seats, then its key, then its record. This gives the hold that has the i-th of
 * those, or 0, or SEAT_BLOCKED. */
static uint64_t rival_at(const restoration *job, uint32_t i)
{
    const hf_sale *sale = job->call.sale;
    const hf_hold *hold = job->hold;
    const sorted_list *seats = &job->cart.seats;
    if (i < seats->count)
        return LOAD(&sale->seats[seats->items[i]], RELAXED);
    if (i == seats->count)
        return hold->key ? look_up_buyer(sale, hold).key_id : 0;
    const record *r = record_of(sale, hold->id);
    const status seen = status_load(r);
    return status_is_live(seen) ? record_id(r, seen, word_index(hold->id)) : 0;
}

static hf_status check_rivals(const restoration *job)
{
    const hf_hold *hold = job->hold;
    const sorted_list *seats = &job->cart.seats;
    for (uint32_t i = seats->count + 2; i-- > 0;) {
        const uint64_t rival = rival_at(job, i);
        if (rival == SEAT_BLOCKED)
            return hfi_fail(job->error, HF_TAKEN, "seat %u is blocked", seats->items[i]);
        if (!rival)
            continue;
        const record *r = record_of(job->call.sale, rival);
        const status seen = status_load(r);
        const bool sold = status_state(seen) == SOLD;
        if (rival == hold->id) {
            if (hold->revision < LOAD(&r->body.revision[status_set(seen)], RELAXED) ||
                (sold && hold->state == HF_HOLD_HELD))
                return hfi_fail(job->error, HF_CHANGED, "a later state of the hold is in place");
        } else if (sold && i < seats->count) {
            return hfi_fail(job->error, HF_TAKEN, "seat %u is sold to hold %" PRIu64,
                            seats->items[i], rival);
        } else if (sold) {
            return hfi_fail(job->error, HF_TAKEN, "sold hold %" PRIu64 " has the same %s", rival,
                            i == seats->count ? "buyer and key" : "record");
        }
    }
    return HF_OK;
}

/* Limits are ignored, but a count that has a limit must still fit in 32 bits. */
static bool fits_the_counters(const restoration *job)
{
    const hf_sale *sale = job->call.sale;
    const record *r = record_of(sale, job->hold->id);
    const status seen = status_load(r);
    const uint32_t count = status_is_live(seen) ? body_line_count(&r->body, status_set(seen)) : 0;
    line replaced[count + 1];
    need needs[most_needs(sale, count + job->cart.count) + 1];
    demand net = demand_new(needs);
    body_read_lines(sale, &r->body, status_set(seen), replaced, count);
    demand_add(&net, sale, replaced, count, -1, GENERAL);
    demand_add(&net, sale, job->cart.lines, job->cart.count, 1, GENERAL);
    if (mode_limit(mode_load(&sale->counters[SALE_SCOPE])) != HF_NO_LIMIT)
        needs[net.count++] = net.total;
    for (uint32_t i = 0; i < net.count; i++)
        if (hfi_counter_taken(sale, needs[i].scope) + needs[i].units > UINT32_MAX)
            return false;
    return true;
}

/* The chunks that come free if the rival ends. A lapsed one passes its chunks to its notice. */
static uint32_t chunks_freed_by(restoration *job, hf_hold_id rival)
{
    const record *r = record_of(job->call.sale, rival);
    const status seen = status_load(r);
    if (rival != job->hold->id && keeps_notices(job->call.sale) &&
        deadline_ms(deadline_load(r)) <= call_now_ms(&job->call))
        return 0;
    return body_chunk_count(&r->body, status_set(seen));
}

/* Whether the lines fit once the rivals have ended, so that replacing a hold takes no more room
 * than the result does. */
static bool lines_fit(restoration *job)
{
    const uint32_t count = job->cart.count;
    uint32_t chain;
    if (chain_make(&job->call, 0, job->cart.lines, count, &chain)) {
        chain_free(&job->call, chain);
        return true;
    }
    uint64_t freed_lines = 0;
    for (uint32_t i = 0; i < job->cart.seats.count + 2; i++) {
        const uint64_t rival = rival_at(job, i);
        uint32_t first = 0;
        while (rival && rival_at(job, first) != rival)
            first++;
        if (rival && first == i)
            freed_lines += (uint64_t)CHUNK_LINES * chunks_freed_by(job, rival);
    }
    const uint32_t rest = freed_lines < count ? count - (uint32_t)freed_lines : 0;
    const bool fits = chain_make(&job->call, 0, job->cart.lines, rest, &chain);
    chain_free(&job->call, chain);
    return fits;
}

static void end_rivals(restoration *job)
{
    for (uint32_t i = 0; i < job->cart.seats.count + 2; i++) {
        const uint64_t rival = rival_at(job, i);
        if (!rival)
            continue;
        /* Another's hold that has lapsed still leaves its notice. */
        const status seen = rival == job->hold->id ? status_load(record_of(job->call.sale, rival))
                                                   : hfi_expire_if_due(&job->call, rival);
        if (status_is_live(seen))
            (void)hfi_end_hold(&job->call, rival, seen,
                               status_state(seen) == SOLD ? CANCELLED : RELEASED);
    }
}

/* The generation for the restored hold's status, from which the record's later ids count on. It is
 * the record's own random one, because the ids just after the restored one may have been handed out
 * by the process that made it. If counting on would soon reach the restored id, it jumps past that.
 */
static uint64_t generation_after(const hf_sale *sale, hf_hold_id id)
{
    const uint64_t generation =
        record_generation(sale, status_load(record_of(sale, id)), word_index(id));
    if (((word_generation(id) - generation) & GENERATION_MASK) > GENERATION_MASK / 4)
        return generation + 1;
    return word_generation(id) + 1 + (hash_mix(sale->generation_seed ^ id) & GENERATION_MASK / 4);
}

static void install(restoration *job, uint32_t chain, uint64_t due_ms)
{
    call *c = &job->call;
    hf_sale *sale = c->sale;
    const hf_hold *hold = job->hold;
    const cart *lines = &job->cart;
    const bool sold = hold->state == HF_HOLD_SOLD;
    record *r = record_of(sale, hold->id);
    const status restored = status_new(generation_after(sale, hold->id), sold ? SOLD : HELD);
    record_fill(r, hold, (int64_t)call_now_ms(c) - (int64_t)hold->age_ms, lines->lines, chain,
                trees_of_demand(sale, &job->demand), due_ms);
    (void)commit(r, status_load(r), (status){restored.bits | STATUS_CHANGED}, UNCONTESTED);

    (void)take_seats(c, lines->seats.items, lines->seats.count, hold->id, GENERAL);
    FOR_EACH_NEED(n, &job->demand, hfi_counter_force(sale, n->scope, n->units));
    count_seats(c, lines->lines, lines->count, 1, GENERAL);
    if (sold)
        hfi_count_sold(sale, c->thread, lines->lines, lines->count, 1);
    else
        deadline_enter(sale, hold->id, trees_of_demand(sale, &job->demand), due_ms);
    if (is_indexed(sale, hold->key)) {
        const buyer_lookup buyer = look_up_buyer(sale, hold);
        (void)buyer_enter(c, &buyer, hold->id, job->demand.total.units);
    }
    if (word_index(hold->id) >= sale->restored_end)
        sale->restored_end = word_index(hold->id) + 1;
    sale->restored_holds++;
}

hf_status hf_sale_restore(hf_sale *sale, const hf_hold *hold, const hf_line *lines, hf_error *error)
{
    if (!sale || !hold)
        return hfi_fail(error, HF_INVALID, "the sale or the hold is NULL");
    if (sale->feed)
        return hfi_fail(error, HF_INVALID, "the sale has a feed; restore it before hf_group_add");
    hf_status answer = check_hold(sale, hold, error);
    if (answer != HF_OK)
        return answer;
    restoration job = {.call = call_begin(sale), .hold = hold, .error = error};
    cart *stored = &job.cart;
    if (!hfi_cart_measure(sale, lines, hold->line_count, stored) || stored->chooses)
        return hfi_fail(error, HF_INVALID,
                        "the lines must be at most %u seats and pools, on tariffs of this sale",
                        sale->max_lines);
    line packed[stored->count + 1];
    uint32_t seats[stored->count + 1], chain;
    need needs[most_needs(sale, stored->count)];
    stored->lines = packed;
    stored->seats.items = seats;
    if (!hfi_cart_name(sale, stored))
        return hfi_fail(error, HF_INVALID, "the hold names a seat twice");
    const bool held = hold->state == HF_HOLD_HELD;
    const uint64_t due_ms = held ? call_now_ms(&job.call) + hold->ms_left : NEVER_MS;
    if (held && due_ms >= NEVER_MS)
        return hfi_fail(error, HF_CLOCK_RANGE, "the deadline is past the sale's clock range");
    if ((answer = check_rivals(&job)) != HF_OK)
        return answer;
    if (!fits_the_counters(&job))
        return hfi_fail(error, HF_INVALID, "a counter would pass %u units", UINT32_MAX);
    if (!lines_fit(&job))
        return hfi_fail(error, HF_FULL, "the sale has no room for more lines");

    end_rivals(&job);
    (void)chain_make(&job.call, 0, packed, stored->count, &chain);
    job.demand = demand_new(needs);
    demand_add(&job.demand, sale, packed, stored->count, 1, GENERAL);
    install(&job, chain, due_ms);
    return HF_OK;
}
