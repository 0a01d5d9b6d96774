#include "sale/inspect.h"

#include "sale/body.h"
#include "sale/expiry.h"

hf_hold hfi_describe(call *c, const record *r, status seen)
{
    hf_hold hold = hfi_body_describe(c, &r->body, status_set(seen));
    hold.state = status_state(seen) == SOLD ? HF_HOLD_SOLD : HF_HOLD_HELD;
    if (hold.state == HF_HOLD_HELD)
        hold.ms_left = ms_between(call_now_ms(c), deadline_ms(deadline_load(r)));
    return hold;
}

hf_status hfi_inspect(call *c, hf_hold_id id, hf_hold *out, hf_line *lines, uint32_t room)
{
    for (status seen; settle_granted(c, id, &seen);) {
        const record *r = record_of(c->sale, id);
        const hf_hold hold = hfi_describe(c, r, seen);
        const bool too_short = lines && room < hold.line_count;
        const uint32_t count = lines && !too_short ? hold.line_count : 0;
        line copy[count + 1];
        body_read_lines(c->sale, &r->body, status_set(seen), copy, count);
        if (status_load(r).bits != seen.bits || (hold.state == HF_HOLD_HELD && !hold.ms_left))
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

hf_status hf_sale_next_hold(hf_sale *sale, uint64_t *cursor, hf_hold_id *id)
{
    if (!sale || !cursor || !id)
        return HF_INVALID;
    call c = call_begin(sale);
    for (uint64_t i = *cursor, end = records_end(sale); i < end; i++) {
        const record *r = &sale->records[i];
        const status seen = status_load(r);
        if (!status_is_live(seen))
            continue;
        const hf_hold_id found = record_id(r, seen, (uint32_t)i);
        if (status_is_live(settle(&c, found))) {
            *id = found;
            *cursor = i + 1;
            return HF_OK;
        }
    }
    return HF_NOT_FOUND;
}

hf_status hf_sale_get_stats(hf_sale *sale, hf_sale_stats *out)
{
    if (!sale || !out)
        return HF_INVALID;
    uint64_t total[STATISTICS];
    for (uint32_t i = 0; i < STATISTICS; i++)
        total[i] = (uint64_t)stat_total(sale, (statistic)i);
    const int64_t in_use = (int64_t)(total[STAT_HOLDS] + total[STAT_RESTORED] - total[STAT_ENDED]);
    call c = call_begin(sale);
    const uint64_t due_ms = hfi_next_deadline_ms(&c);
    const uint32_t wait_ms = ms_between(call_now_ms(&c), due_ms);
    *out = (hf_sale_stats){
        .grants = total[STAT_HOLDS] + total[STAT_CHANGES],
        .repeats = total[STAT_REPEATS],
        .retries = total[STAT_RETRIES],
        .refused_taken = total[HF_TAKEN],
        .refused_sold_out = total[HF_SOLD_OUT],
        .refused_no_run = total[HF_NO_RUN],
        .refused_over_limit = total[HF_OVER_LIMIT],
        .refused_key_conflict = total[HF_KEY_CONFLICT],
        .refused_busy = total[HF_BUSY],
        .refused_full = total[HF_FULL],
        .expiries = total[STAT_EXPIRIES],
        .dropped_notices = total[STAT_DROPPED],
        .records_in_use = in_use < 0                 ? 0
                          : in_use < sale->max_holds ? (uint32_t)in_use
                                                     : sale->max_holds,
        .max_holds = sale->max_holds,
        .next_deadline_ms = due_ms == NEVER_MS ? UINT32_MAX : wait_ms - (wait_ms == UINT32_MAX),
        .bytes_reserved = sale->block_size,
    };
    return HF_OK;
}
