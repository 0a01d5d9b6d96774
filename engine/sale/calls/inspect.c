#include "sale/calls/inspect.h"

#include "sale/lifecycle/expiry.h"
#include "sale/state/body.h"

hf_hold hfi_describe(call *c, const record *r, status seen)
{
    hf_hold hold = hfi_body_describe(c, &r->body, status_set(seen));
    hold.state = status_state(seen) == SOLD   ? HF_HOLD_SOLD
                 : seen.bits & STATUS_WAITING ? HF_HOLD_WAITING
                                              : HF_HOLD_HELD;
    if (hold.state != HF_HOLD_SOLD)
        hold.ms_left = ms_between(call_now_ms(c), deadline_ms(deadline_load(r)));
    return hold;
}

hf_status hfi_inspect(call *c, hf_hold_id id, hf_hold *out, hf_line *lines, uint32_t room)
{
    for (status seen; find_live_hold(c, id, &seen);) {
        const record *r = record_of(c->sale, id);
        const hf_hold hold = hfi_describe(c, r, seen);
        const bool too_short = lines && room < hold.line_count;
        const uint32_t count = lines && !too_short ? hold.line_count : 0;
        line copy[count + 1];
        body_read_lines(c->sale, &r->body, status_set(seen), copy, count);
        if (!status_is_still(r, seen) || (hold.state != HF_HOLD_SOLD && !hold.ms_left))
            continue;
        if (too_short) {
            out->line_count = hold.line_count;
            return HF_NO_ROOM;
        }
        lines_export(copy, count, lines);
        *out = hold;
        return HF_OK;
    }
    return HF_GONE;
}

hf_status hf_sale_inspect(hf_sale *sale, hf_hold_id id, hf_hold *out, hf_line *lines, uint32_t room)
{
    if (!sale || !out)
        return HF_INVALID;
    call c = call_begin(sale);
    return hfi_inspect(&c, id, out, lines, room);
}
