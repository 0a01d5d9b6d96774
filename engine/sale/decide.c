/* The calls that take effect at one CAS on a hold's record: renew, confirm, release and cancel. */
#include "sale/body.h"
#include "sale/expiry.h"
#include "sale/finish.h"
#include "sale/inspect.h"

static uint64_t lifetime_end_ms(const hf_sale *sale, const record *r)
{
    if (!sale->max_lifetime_ms)
        return UINT64_MAX;
    const int64_t end_ms = LOAD(&r->body.start_ms, ACQUIRE) + sale->max_lifetime_ms;
    return end_ms > 0 ? (uint64_t)end_ms : 0;
}

hf_status hf_sale_renew(hf_sale *sale, hf_hold_id id, uint32_t ttl_ms, uint32_t *ms_left)
{
    if (!sale || !ttl_ms)
        return HF_INVALID;
    call c = call_begin(sale);
    for (status seen; settle_granted(&c, id, &seen);) {
        if (status_state(seen) == SOLD)
            return HF_ALREADY_SOLD;
        record *r = record_of(sale, id);
        const uint64_t now_ms = call_now_ms(&c), end_ms = lifetime_end_ms(sale, r);
        uint64_t due_ms = now_ms + ttl_ms < end_ms ? now_ms + ttl_ms : end_ms;
        deadline due = deadline_load(r);
        if (!deadline_belongs_to(due, id) || deadline_ms(due) <= now_ms)
            continue;
        if (due_ms >= NEVER_MS)
            return HF_CLOCK_RANGE;
        if (due_ms <= deadline_ms(due))
            due_ms = deadline_ms(due);
        else if (!CAS(&r->deadline, &due.bits, deadline_new(id, due_ms).bits, SEQ_CST, RELAXED))
            continue;
        if (ms_left)
            *ms_left = ms_between(now_ms, due_ms);
        return HF_OK;
    }
    return HF_GONE;
}

ALWAYS_INLINE bool revision_differs(const record *r, status seen, uint32_t revision)
{
    return revision != HF_ANY_REVISION &&
           revision != LOAD(&r->body.revision[status_set(seen)], ACQUIRE);
}

/* The lines are copied first: once it is sold, the hold may be cancelled and its record reused. */
static bool sell(const call *c, record *r, status seen, uint32_t count)
{
    line lines[count];
    body_read_lines(c->sale, &r->body, status_set(seen), lines, count);
    if (!status_swap(r, seen, status_with_state(seen, SOLD)))
        return false;
    hfi_tally_sold(c, lines, count, 1);
    return true;
}

hf_status hf_sale_confirm(hf_sale *sale, hf_hold_id id, uint32_t revision, hf_hold *out)
{
    if (!sale || !revision)
        return HF_INVALID;
    call c = call_begin(sale);
    for (status seen; settle_granted(&c, id, &seen);) {
        record *r = record_of(sale, id);
        const bool repeat = status_state(seen) == SOLD;
        const uint32_t count = body_line_count(&r->body, status_set(seen));
        hf_hold hold = {0};
        if (out)
            hold = hfi_describe(&c, r, status_with_state(seen, SOLD));
        const hf_status answer = repeat                                ? HF_OK
                                 : revision_differs(r, seen, revision) ? HF_CHANGED
                                 : count                               ? HF_OK
                                                                       : HF_INVALID;
        if (answer == HF_OK && !repeat ? !sell(&c, r, seen, count)
                                       : status_load(r).bits != seen.bits)
            continue;
        hold.repeat = repeat;
        if (out && answer == HF_OK)
            *out = hold;
        return answer;
    }
    return HF_GONE;
}

hf_status hfi_give_up(hf_sale *sale, hf_hold_id id, uint32_t revision, record_state from)
{
    if (!sale || !revision)
        return HF_INVALID;
    call c = call_begin(sale);
    for (status seen; settle_granted(&c, id, &seen);) {
        const record *r = record_of(sale, id);
        if (status_state(seen) != from)
            return from == HELD ? HF_ALREADY_SOLD : HF_NOT_SOLD;
        if (revision_differs(r, seen, revision)) {
            if (status_load(r).bits == seen.bits)
                return HF_CHANGED;
        } else if (hfi_end(&c, id, seen, GIVEN_BACK)) {
            return HF_OK;
        }
    }
    return HF_GONE;
}

hf_status hf_sale_cancel(hf_sale *sale, hf_hold_id id, uint32_t revision)
{
    return hfi_give_up(sale, id, revision, SOLD);
}
