/* Renew and confirm. Each takes effect at one CAS, on the hold's record or its bundle's joint. */
#include "sale/calls/inspect.h"
#include "sale/lifecycle/expiry.h"
#include "sale/lifecycle/joint.h"
#include "sale/lifecycle/keep.h"
#include "sale/state/body.h"

/* What a renewal goes by. */
typedef struct term {
    uint64_t due_ms;
    uint32_t lifetime_ms; /* 0: none */
    deadline own;
    joint_reading bundle; /* of a part */
} term;

/* False if the hold has moved on, or has yet to follow its bundle. */
static bool read_term(const hf_sale *sale, hf_hold_id id, status seen, term *out)
{
    out->own = deadline_load(record_of(sale, id));
    out->due_ms = deadline_ms(out->own);
    out->lifetime_ms = seen.bits & STATUS_WAITING ? 0 : sale->max_lifetime_ms;
    if (!status_is_part(seen))
        return deadline_belongs_to(out->own, id);
    if (!joint_read(sale, word_index(id), seen, &out->bundle))
        return false;
    out->due_ms = reading_ms(&out->bundle);
    out->lifetime_ms = out->bundle.lifetime_ms;
    /* The feed learns of a bundle's deadline from a part, so no caller is told of it earlier. */
    return decision_verdict(out->bundle.decision) == BUNDLE_HELD &&
           out->due_ms <= deadline_ms(out->own);
}

static uint64_t lifetime_end_ms(const record *r, uint32_t lifetime_ms)
{
    if (!lifetime_ms)
        return UINT64_MAX;
    const int64_t end_ms = LOAD(&r->body.start_ms, ACQUIRE) + lifetime_ms;
    return end_ms > 0 ? (uint64_t)end_ms : 0;
}

hf_status hf_sale_renew(hf_sale *sale, hf_hold_id id, uint32_t ttl_ms, uint32_t *ms_left)
{
    if (!sale || !ttl_ms)
        return HF_INVALID;
    call c = call_begin(sale);
    for (status seen; find_live_hold(&c, id, &seen);) {
        if (status_state(seen) == SOLD)
            return HF_ALREADY_SOLD;
        const uint64_t now_ms = call_now_ms(&c);
        term now;
        if (!read_term(sale, id, seen, &now) || now.due_ms <= now_ms)
            continue;
        const uint64_t end_ms = lifetime_end_ms(record_of(sale, id), now.lifetime_ms);
        uint64_t due_ms = now_ms + ttl_ms < end_ms ? now_ms + ttl_ms : end_ms;
        if (due_ms >= NEVER_MS)
            return HF_CLOCK_RANGE;
        if (due_ms <= now.due_ms)
            due_ms = now.due_ms;
        else if (status_is_part(seen) ? !hfi_bundle_renew(&c, &now.bundle, due_ms)
                                      : !hfi_move_deadline(sale, id, now.own, due_ms))
            continue;
        if (ms_left)
            *ms_left = ms_between(now_ms, due_ms);
        return HF_OK;
    }
    return HF_GONE;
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
        if (answer == HF_OK && !repeat ? !hfi_sell_any(&c, id, seen) : !status_is_still(r, seen))
            continue;
        hold.repeat = repeat;
        if (out && answer == HF_OK)
            *out = hold;
        return answer;
    }
    return HF_GONE;
}
