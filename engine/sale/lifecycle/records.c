#include "sale/lifecycle/records.h"

#include "sale/feed/log.h"

void hfi_record_list_as_free(hf_sale *sale, uint32_t index)
{
    /* A record that was taken through a hint may still be on the free list. Then this swap releases
     * its FREE status to take_listed, which tries the record only after it has cleared the flag. */
    if (!SWAP(&sale->records[index].on_free_list, true, ACQ_REL))
        hfi_free_list_push(&sale->record_supply.returned, index + 1);
}

static hf_hold_id take_listed(hf_sale *sale)
{
    for (uint32_t item; (item = hfi_free_list_pop(&sale->record_supply.returned));) {
        (void)SWAP(&sale->records[item - 1].on_free_list, false, ACQ_REL);
        const hf_hold_id id = record_try(sale, item - 1);
        if (id)
            return id;
    }
    return 0;
}

/* A thread with a private state takes several at once. It shows them as hints first, so that they
 * stay within reach if it stops. */
static hf_hold_id take_unused(const call *c)
{
    hf_sale *sale = c->sale;
    thread_state *own = c->thread;
    const uint32_t batch = c->is_private ? RECORD_HINTS : 1;
    uint32_t first = LOAD(&sale->record_supply.issued, ACQUIRE);
    while (first < sale->max_holds) {
        const uint32_t count = sale->max_holds - first < batch ? sale->max_holds - first : batch;
        for (uint32_t i = 0; i + 1 < count; i++)
            STORE(&own->hints[i], first + count - i, RELAXED);
        if (!CAS(&sale->record_supply.issued, &first, first + count, ACQ_REL, ACQUIRE))
            continue;
        if (count > 1)
            own->hint_count = count - 1;
        hf_hold_id id = record_try(sale, first);
        if (id || (id = record_take_hinted(c)))
            return id;
        first += count;
    }
    return 0;
}

static hf_hold_id take_from_other_threads(hf_sale *sale)
{
    for (uint32_t i = 1, end = threads_end(sale); i < end; i++) {
        const thread_state *other = thread_at(sale, i);
        for (uint32_t slot = 0; other && slot < RECORD_HINTS; slot++) {
            const uint32_t hint = LOAD(&other->hints[slot], ACQUIRE);
            if (!hint)
                break;
            const hf_hold_id id = record_try(sale, hint - 1);
            if (id)
                return id;
        }
    }
    return 0;
}

hf_hold_id hfi_record_find(hf_sale *sale, thread_state *thread)
{
    const call c = call_on(sale, thread);
    hf_hold_id id = take_listed(sale);
    if (!id)
        id = take_unused(&c);
    return id ? id : take_from_other_threads(sale);
}

/* The reader and the record's last call each change the marks once, and the second one frees it. */
bool hfi_record_leave_to_reader(record *r)
{
    uint8_t marks = LOAD(&r->feed_marks, SEQ_CST);
    while (marks & MARK_KEPT)
        if (CAS(&r->feed_marks, &marks, (uint8_t)(marks | MARK_LEFT), SEQ_CST, SEQ_CST))
            return true;
    return false;
}

void hfi_record_stop_keeping(hf_sale *sale, uint32_t index)
{
    record *r = &sale->records[index];
    const uint8_t marks = marks_change(r, MARK_KEPT | MARK_LEFT | MARK_NO_NOTICE, 0);
    if (marks & MARK_LEFT) {
        const status last = status_load(r);
        (void)commit(r, last, status_new(status_generation(last), FREE), UNCONTESTED);
        hfi_record_list_as_free(sale, index);
    }
    if (marks & MARK_KEPT)
        SUB(&sale->kept_records, 1, SEQ_CST);
}

hf_status hfi_free_kept_records(hf_sale *sale)
{
    /* The count is below 0 for a moment if a record is freed before it has been counted. */
    if (!sale->feed || (int32_t)LOAD(&sale->kept_records, SEQ_CST) <= 0)
        return HF_FULL;
    if (!LOAD(&sale->feed->stopped, SEQ_CST))
        return HF_BEHIND;
    hf_status answer = HF_FULL;
    for (uint32_t i = 0, end = records_end(sale); i < end; i++)
        if (LOAD(&sale->records[i].feed_marks, SEQ_CST) & MARK_KEPT) {
            hfi_record_stop_keeping(sale, i);
            answer = HF_OK;
        }
    return answer;
}
