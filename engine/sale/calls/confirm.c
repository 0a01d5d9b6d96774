/* Renew and confirm. Each takes effect at one CAS on the hold's record, and touches no seat. */
#include "sale/calls/inspect.h"
#include "sale/feed/writer.h"
#include "sale/lifecycle/commit.h"
#include "sale/lifecycle/expiry.h"
#include "sale/state/body.h"
#include "sale/stock/totals.h"

static uint64_t lifetime_end_ms(const hf_sale *sale, const record *r)
{
    if (!sale->max_lifetime_ms)
        return UINT64_MAX;
    const int64_t end_ms = LOAD(&r->body.start_ms, ACQUIRE) + sale->max_lifetime_ms;
    return end_ms > 0 ? (uint64_t)end_ms : 0;
}

static bool move_deadline(hf_sale *sale, hf_hold_id id, deadline from, uint64_t due_ms)
{
    feed_writer *writer = sale->feed ? hfi_feed_announce_record(sale, id) : NULL;
    _Atomic uint64_t *word = &record_of(sale, id)->deadline;
    const bool moved = CAS(word, &from.bits, deadline_new(id, due_ms).bits, SEQ_CST, RELAXED);
    if (writer)
        hfi_feed_report_record(writer, moved);
    return moved;
}

hf_status hf_sale_renew(hf_sale *sale, hf_hold_id id, uint32_t ttl_ms, uint32_t *ms_left)
{
    if (!sale || !ttl_ms)
        return HF_INVALID;
    call c = call_begin(sale);
    for (status seen; find_live_hold(&c, id, &seen);) {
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
        else if (!move_deadline(sale, id, due, due_ms))
            continue;
        if (ms_left)
            *ms_left = ms_between(now_ms, due_ms);
        return HF_OK;
    }
    return HF_GONE;
}

/* The lines are copied first: once it is sold, the hold may be cancelled and its record reused. */
static bool sell(const call *c, hf_hold_id id, status seen, uint32_t count)
{
    record *r = record_of(c->sale, id);
    line lines[count];
    body_read_lines(c->sale, &r->body, status_set(seen), lines, count);
    feed_writer *writer = c->sale->feed ? hfi_feed_announce_record(c->sale, id) : NULL;
    const bool sold = commit_state(r, seen, SOLD);
    if (writer)
        hfi_feed_report_record(writer, sold);
    if (sold)
        hfi_count_sold(c->sale, c->thread, lines, count, 1);
    return sold;
}

hf_status hf_sale_confirm(hf_sale *sale, hf_hold_id id, uint32_t revision, hf_hold *out)
{
    if (!sale || !revision)
        return HF_INVALID;
    call c = call_begin(sale);
    for (status seen; find_live_hold(&c, id, &seen);) {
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
        if (answer == HF_OK && !repeat ? !sell(&c, id, seen, count) : !status_is_still(r, seen))
            continue;
        hold.repeat = repeat;
        if (out && answer == HF_OK)
            *out = hold;
        return answer;
    }
    return HF_GONE;
}
