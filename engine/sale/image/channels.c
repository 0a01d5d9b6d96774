/* The section for the seats' channels and the merges. */
#include "sale/stock/channels.h"

#include "sale/image/sections.h"

enum {
    ASSIGNMENT_BYTES = 5
};

/* A sale with rules has the section even if nothing is in it, so that it takes the same paths
 * through its calls after a load. */
void hfi_save_channels(call *c, writer *to)
{
    const hf_sale *sale = c->sale;
    if (!has_rules(sale))
        return;
    uint32_t count = 0;
    for (uint32_t seat = 0; seat < sale->seat_count; seat++)
        count += assigned_channel(sale, seat) != 0;
    put(to, 4, count);
    for (uint32_t seat = 0; seat < sale->seat_count; seat++) {
        if (assigned_channel(sale, seat)) {
            put(to, 4, seat);
            put(to, 1, assigned_channel(sale, seat));
        }
    }
    for (uint32_t channel = 0; channel < HF_SALE_CHANNELS; channel++) {
        const merge asked = merge_load(sale, channel);
        if (asked.bits) {
            put(to, 1, channel);
            put(to, 1, merge_into(asked));
            put(to, 4, ms_between(call_now_ms(c), merge_due_ms(asked)));
        }
    }
}

static hf_status load_assignment(loading *job, reader *from)
{
    const uint32_t old = get_u32(from), channel = (uint32_t)get(from, 1);
    uint32_t seat;
    if (!hfi_renumber(&job->numbers, false, old, &seat))
        return DAMAGED(job, "seat %u has a channel, but is not in its venue", old);
    if (seat == AMBIGUOUS)
        return hfi_refuse_unmatched(&job->numbers, false, old, "has a channel", job->error);
    if (seat == HF_NO_NUMBER)
        job->numbers.shown.dropped_channels++;
    else if (hf_sale_assign(job->call.sale, seat, channel) != HF_OK)
        return DAMAGED(job, "seat %u is in channel %u", old, channel);
    return HF_OK;
}

static hf_status load_merge(loading *job, reader *from)
{
    const uint32_t channel = (uint32_t)get(from, 1), into = (uint32_t)get(from, 1);
    const uint64_t saved_ms = get_u32(from), downtime_ms = job->options->downtime_ms;
    const uint32_t in_ms = (uint32_t)(saved_ms > downtime_ms ? saved_ms - downtime_ms : 0);
    if (hf_sale_restore_merge(job->call.sale, channel, into, in_ms) != HF_OK)
        return DAMAGED(job, "channel %u cannot pass to channel %u", channel, into);
    return HF_OK;
}

hf_status hfi_load_channels(loading *job, reader *from)
{
    if (!bytes_left(from))
        return HF_OK;
    rules_begin(job->call.sale);
    hf_status answer = HF_OK;
    for (uint32_t left = get_count(from, ASSIGNMENT_BYTES); answer == HF_OK && left; left--)
        answer = load_assignment(job, from);
    while (answer == HF_OK && bytes_left(from))
        answer = load_merge(job, from);
    return answer;
}
