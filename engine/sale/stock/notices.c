#include "sale/stock/notices.h"

#include "sale/state/body.h"

static void copy_body(body *to, const body *from, uint32_t set)
{
    hf_hold head = {.id = LOAD(&from->id, RELAXED)};
    head.buyer = LOAD(&from->buyer, RELAXED);
    head.key = LOAD(&from->key, RELAXED);
    head.request_digest = LOAD(&from->digest, RELAXED);
    body_write_head(to, &head, LOAD(&from->start_ms, RELAXED));
    const uint32_t count = body_line_count(from, set), chain = body_chain(from, set);
    line kept[INLINE_LINES] = {0};
    for (uint32_t i = 0; i < inline_lines(set, count); i++)
        kept[i].bits = LOAD(&from->lines[i], RELAXED);
    body_write_set(to, set, LOAD(&from->revision[set], RELAXED), kept, count, chain);
}

bool hfi_notice_post(const call *c, const body *from, uint32_t set)
{
    hf_sale *sale = c->sale;
    const uint32_t item = hfi_supply_take(sale, &sale->notice_supply);
    if (!item) {
        call_count(c, STAT_DROPPED);
        return false;
    }
    notice *n = heap_item(sale, item);
    copy_body(&n->body, from, set);
    STORE(&n->set, set, RELEASE);
    hfi_queue_push(&sale->notices, item);
    return true;
}

/* HF_BUSY if another reader was first. */
static hf_status take_front(call *c, queue_front front, hf_hold *out, hf_line *lines, uint32_t room)
{
    hf_sale *sale = c->sale;
    const notice *n = heap_item(sale, front.item);
    const uint32_t set = LOAD(&n->set, ACQUIRE), chain = body_chain(&n->body, set);
    hf_hold hold = hfi_body_describe(c, &n->body, set);
    if (lines && room < hold.line_count) {
        if (!queue_front_is_current(&sale->notices, front))
            return HF_BUSY;
        out->line_count = hold.line_count;
        return HF_NO_ROOM;
    }
    const uint32_t count = lines ? hold.line_count : 0;
    line copy[count + 1];
    body_read_lines(sale, &n->body, set, copy, count);
    const uint32_t dummy = hfi_queue_pop(&sale->notices, front);
    if (!dummy)
        return HF_BUSY;
    hfi_free_list_push(&sale->notice_supply.returned, dummy);
    chain_free(c, chain);
    lines_export(copy, count, lines);
    hold.state = HF_HOLD_EXPIRED;
    *out = hold;
    return HF_OK;
}

hf_status hfi_notice_take(call *c, hf_hold *out, hf_line *lines, uint32_t room)
{
    hf_status answer;
    do {
        const queue_front front = hfi_queue_front(&c->sale->notices);
        answer = front.item ? take_front(c, front, out, lines, room) : HF_NOT_FOUND;
    } while (answer == HF_BUSY);
    return answer;
}
