/* Michael and Scott's queue, on tagged links. The head is a spent notice. A notice is complete
 * before one CAS links it in, and anyone moves a lagging tail, so nobody waits for a stopped
 * poster. A reader copies the first notice and then claims it by moving the head. */
#include "sale/notices.h"

#include "sale/body.h"
#include "sale/expiry.h"

static void advance(_Atomic uint64_t *end, uint64_t seen, uint64_t next)
{
    (void)CAS(end, &seen, link_after(seen, link_item(next)), SEQ_CST, RELAXED);
}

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
    const uint32_t item = hfi_slab_take(&sale->notice_slab);
    if (!item) {
        call_count(c, STAT_DROPPED);
        return false;
    }
    notice *n = &sale->notices[item];
    copy_body(&n->body, from, set);
    STORE(&n->set, set, RELEASE);
    const uint64_t stale = LOAD(&n->next, RELAXED);
    STORE(&n->next, link_after(stale, 0), RELEASE);
    for (;;) {
        const uint64_t tail = LOAD(&sale->notice_tail, SEQ_CST);
        _Atomic uint64_t *last = &sale->notices[link_item(tail)].next;
        uint64_t next = LOAD(last, SEQ_CST);
        if (LOAD(&sale->notice_tail, SEQ_CST) != tail)
            continue;
        if (link_item(next)) {
            advance(&sale->notice_tail, tail, next);
        } else if (CAS(last, &next, link_after(next, item), SEQ_CST, RELAXED)) {
            advance(&sale->notice_tail, tail, item);
            return true;
        }
    }
}

/* HF_BUSY if another reader was first. */
static hf_status take_after(call *c, uint64_t head, uint32_t item, hf_hold *out, hf_line *lines,
                            uint32_t room)
{
    hf_sale *sale = c->sale;
    const notice *n = &sale->notices[item];
    const uint32_t set = LOAD(&n->set, ACQUIRE), chain = body_chain(&n->body, set);
    hf_hold hold = hfi_body_describe(c, &n->body, set);
    if (lines && room < hold.line_count) {
        if (LOAD(&sale->notice_head, SEQ_CST) != head)
            return HF_BUSY;
        out->line_count = hold.line_count;
        return HF_NO_ROOM;
    }
    const uint32_t count = lines ? hold.line_count : 0;
    line copy[count + 1];
    body_read_lines(sale, &n->body, set, copy, count);
    uint64_t expected = head;
    if (!CAS(&sale->notice_head, &expected, link_after(head, item), SEQ_CST, RELAXED))
        return HF_BUSY;
    hfi_slab_give(&sale->notice_slab, link_item(head));
    chain_free(c, chain);
    lines_export(copy, count, lines);
    hold.state = HF_HOLD_EXPIRED;
    *out = hold;
    return HF_OK;
}

hf_status hf_sale_take_expired(hf_sale *sale, hf_hold *out, hf_line *lines, uint32_t room)
{
    if (!sale || !out)
        return HF_INVALID;
    call c = call_begin(sale);
    for (bool none_due = false;;) {
        const uint64_t head = LOAD(&sale->notice_head, SEQ_CST);
        const uint64_t tail = LOAD(&sale->notice_tail, SEQ_CST);
        const uint64_t next = LOAD(&sale->notices[link_item(head)].next, SEQ_CST);
        if (LOAD(&sale->notice_head, SEQ_CST) != head)
            continue;
        if (!link_item(next)) {
            if (none_due)
                return HF_NOT_FOUND;
            /* One at a time, so that this call causes no notice to be dropped. */
            none_due = !retire_due(&c, ALL_HOLDS, 1);
        } else if (link_item(head) == link_item(tail)) {
            advance(&sale->notice_tail, tail, next);
        } else {
            const hf_status answer = take_after(&c, head, link_item(next), out, lines, room);
            if (answer != HF_BUSY)
                return answer;
        }
    }
}
