/* Putting a stored hold or notice back. The caller has the sale to itself. Every check comes before
 * any change, so that a refusal changes nothing. */
#include "sale/admin/restore.h"

#include "base/status.h"
#include "sale/lifecycle/expiry.h"
#include "sale/lifecycle/give_back.h"
#include "sale/lifecycle/joint.h"

#include <inttypes.h>

typedef struct restoration {
    call call;
    const hf_hold *hold;
    cart cart;
    hf_error *error;
} restoration;

bool hfi_entry_is_possible(const hf_sale *sale, const hf_hold *hold)
{
    return !hold->line_count && hold->buyer && hold->request_digest <= AWAITED_MASK &&
           hfi_can_be_awaited(sale, awaited_line(hold->request_digest));
}

/* Says why head_is_possible is false. */
static hf_status refuse_head(const hf_sale *sale, const hf_hold *hold, hf_error *error)
{
    if (word_kind(hold->id) != PLAIN)
        return hfi_fail(error, HF_INVALID, "%" PRIu64 " is not a hold's id", hold->id);
    if (!id_is_possible(sale, hold->id))
        return hfi_fail(error, HF_INVALID, "the hold needs a max_holds of %u or more, not %u",
                        word_index(hold->id) + 1, sale->max_holds);
    if (!hold->revision || hold->revision == HF_ANY_REVISION)
        return hfi_fail(error, HF_INVALID, "%u is not a revision", hold->revision);
    if (hold->age_ms > OLDEST_MS)
        return hfi_fail(error, HF_INVALID, "the hold's age is out of range");
    return hfi_fail(error, HF_INVALID, "buyer 0 cannot have a key or a buyer limit");
}

static hf_status refuse_lines(const hf_sale *sale, hf_error *error)
{
    return hfi_fail(error, HF_INVALID,
                    "the lines must be at most %u seats and pools, on tariffs of this sale",
                    sale->max_lines);
}

/* What a hold and a notice have in common, but for what each line says. */
ALWAYS_INLINE hf_status check_stored(const hf_sale *sale, const hf_hold *hold, const hf_line *lines,
                                     hf_error *error)
{
    if (UNLIKELY(!sale || !hold))
        return hfi_fail(error, HF_INVALID, "the sale or the hold is NULL");
    if (UNLIKELY(sale->feed))
        return hfi_fail(error, HF_INVALID, "the sale has a feed; restore it before hf_group_add");
    if (UNLIKELY(hold->venue_fingerprint != sale->fingerprint))
        return hfi_fail(error, HF_INVALID,
                        "the hold was made on another seat map (venue fingerprint %016" PRIx64
                        ", here %016" PRIx64 ")",
                        hold->venue_fingerprint, sale->fingerprint);
    if (UNLIKELY(!head_is_possible(sale, hold)))
        return refuse_head(sale, hold, error);
    if (UNLIKELY(hold->line_count > sale->max_lines || (hold->line_count && !lines)))
        return refuse_lines(sale, error);
    return HF_OK;
}

ALWAYS_INLINE bool pack_lines(const hf_sale *sale, const hf_line *lines, uint32_t count,
                              line *packed)
{
    for (uint32_t i = 0; i < count; i++)
        if (UNLIKELY(!line_pack(sale, lines[i], &packed[i])))
            return false;
    return true;
}

/* ---- a hold that others may stand in the way of ---- */

static buyer_lookup look_up_buyer(const hf_sale *sale, const hf_hold *hold)
{
    buyer_lookup l;
    buyer_lookup_start(sale, hold->buyer, hold->key, &l);
    hfi_buyer_lookup_read(sale, &l);
    return l;
}

/* The hold needs its seats, then its key, then its record. This gives the hold that has the i-th of
 * those, or 0, or the word of a block. */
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
        if (word_is_blocked(rival))
            return hfi_fail(job->error, HF_TAKEN, "seat %u is blocked", seats->items[i]);
        if (!rival)
            continue;
        const record *r = record_of(job->call.sale, rival);
        const status seen = status_load(r);
        const bool sold = status_state(seen) == SOLD;
        if (rival == hold->id) {
            if (hold->revision < LOAD(&r->body.revision[status_set(seen)], RELAXED) ||
                (sold && hold->state != HF_HOLD_SOLD))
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

/* Once the hold in its record has ended. */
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
    return demand_fits(sale, &net);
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
            (void)hfi_end_any(&job->call, rival, seen,
                              status_state(seen) == SOLD ? CANCELLED : RELEASED);
    }
}

/* Ends the holds that keep this one from being restored, if then it can be. Its lines are valid. */
static hf_status make_way(call *c, const hf_hold *hold, const hf_line *lines, hf_error *error)
{
    line packed[hold->line_count + 1];
    uint32_t seats[hold->line_count + 1];
    restoration job = {.call = *c, .hold = hold, .error = error};
    (void)hfi_cart_measure(c->sale, lines, hold->line_count, &job.cart);
    job.cart.lines = packed;
    job.cart.seats.items = seats;
    if (!hfi_cart_name(c->sale, &job.cart))
        return hfi_fail(error, HF_INVALID, "the hold names a seat twice");
    const hf_status answer = check_rivals(&job);
    if (answer != HF_OK)
        return answer;
    if (!fits_the_counters(&job))
        return hfi_fail(error, HF_INVALID, "a counter would pass %u units", UINT32_MAX);
    if (!lines_fit(&job))
        return hfi_fail(error, HF_FULL, "the sale has no room for more lines");
    if (hold->state == HF_HOLD_WAITING && !hfi_waiting_has_list(c->sale, hold->request_digest))
        return hfi_fail(error, HF_FULL, "the sale's max_waiting_lists are all in use");
    end_rivals(&job);
    return HF_OK;
}

ALWAYS_INLINE hf_status try_restore(hf_sale *sale, const hf_hold *hold, const hf_line *lines,
                                    uint32_t count, line *packed, need *needs)
{
    call c = call_begin(sale);
    return pack_lines(sale, lines, count, packed)
               ? restore_unopposed(&c, hold, packed, count, needs)
               : HF_INVALID;
}

static NEVER_INLINE hf_status restore_any(hf_sale *sale, const hf_hold *hold, const hf_line *lines,
                                          hf_error *error)
{
    const uint32_t count = hold->line_count;
    line packed[count + 1];
    need needs[most_needs(sale, count)];
    if (!pack_lines(sale, lines, count, packed))
        return refuse_lines(sale, error);
    call c = call_begin(sale);
    for (bool way_is_made = false;; way_is_made = true) {
        hf_status answer = restore_unopposed(&c, hold, packed, count, needs);
        if (answer == HF_OK)
            return HF_OK;
        if (answer == HF_CLOCK_RANGE)
            return hfi_fail(error, answer, "the deadline is past the sale's clock range");
        if (way_is_made)
            return hfi_fail(error, answer, "another call overlapped the restore");
        if ((answer = make_way(&c, hold, lines, error)) != HF_OK)
            return answer;
    }
}

hf_status hf_sale_restore(hf_sale *sale, const hf_hold *hold, const hf_line *lines, hf_error *error)
{
    const hf_status answer = check_stored(sale, hold, lines, error);
    if (UNLIKELY(answer != HF_OK))
        return answer;
    if (UNLIKELY(!state_is_possible(sale, hold)))
        return hfi_fail(error, HF_INVALID,
                        hold->state == HF_HOLD_SOLD      ? "a sold hold needs at least one line"
                        : hold->state == HF_HOLD_WAITING ? "no party can wait for that in this sale"
                                                         : "the hold is neither held nor sold");
    line packed[2];
    need needs[FAST_NEEDS];
    if (most_needs(sale, 2) <= FAST_NEEDS &&
        ((hold->line_count == 1 && try_restore(sale, hold, lines, 1, packed, needs) == HF_OK) ||
         (hold->line_count == 2 && try_restore(sale, hold, lines, 2, packed, needs) == HF_OK)))
        return HF_OK;
    return restore_any(sale, hold, lines, error);
}

/* ---- a notice ---- */

bool hfi_notice_has_room(const hf_sale *sale)
{
    const item_supply *supply = &sale->notice_supply;
    return link_item(LOAD(&supply->returned.top, RELAXED)) ||
           LOAD(&supply->issued, RELAXED) < supply->capacity;
}

bool hfi_notice_put_back(call *c, const hf_hold *hold, const line *lines)
{
    uint32_t chain;
    if (!chain_make(c, 0, lines, hold->line_count, &chain))
        return false;
    body lapsed = {0};
    body_write_head(&lapsed, hold, (int64_t)call_now_ms(c) - (int64_t)hold->age_ms);
    body_write_set(&lapsed, 0, hold->revision, lines, hold->line_count, chain);
    return hfi_notice_post(c, &lapsed, 0);
}

/* Keeps the record's later ids from repeating this one, as they soon would under the same seed. */
static void step_past(hf_sale *sale, hf_hold_id id)
{
    record *r = record_of(sale, id);
    const status seen = status_load(r);
    const uint64_t generation = generation_after(sale, seen, id);
    const status live = {status_new(generation, FRESH).bits |
                         (seen.bits & INDEX_MASK & ~(uint64_t)SHAPE_MASK) | STATUS_CHANGED};
    (void)commit(r, seen, status_is_live(seen) ? live : status_new(generation, FREE), UNCONTESTED);
    note_record_used(sale, id);
}

hf_status hf_sale_restore_notice(hf_sale *sale, const hf_hold *hold, const hf_line *lines,
                                 hf_error *error)
{
    const hf_status answer = check_stored(sale, hold, lines, error);
    if (answer != HF_OK)
        return answer;
    line packed[hold->line_count + 1];
    if (!pack_lines(sale, lines, hold->line_count, packed))
        return refuse_lines(sale, error);
    if (!hfi_notice_has_room(sale))
        return hfi_fail(error, HF_FULL, "the sale has its max_expired of %u notices already",
                        sale->notice_supply.capacity - 1);
    call c = call_begin(sale);
    if (!hfi_notice_put_back(&c, hold, packed))
        return hfi_fail(error, HF_FULL, "the sale has no room for more lines");
    step_past(sale, hold->id);
    return HF_OK;
}
