#include "sale/lifecycle/give_back.h"

bool hfi_end_hold(call *c, hf_hold_id id, status seen, ending how)
{
    /* If the commit from `seen` succeeds, this count was the hold's. */
    const uint32_t count = body_line_count(&record_of(c->sale, id)->body, status_set(seen));
    line lines[count + 1];
    need needs[most_needs(c->sale, count)];
    return end_hold(c, id, seen, how, (workspace){count, lines, needs}, GENERAL);
}

void hfi_consume_stock(hf_sale *sale, hf_hold_id id, const line *lines, uint32_t count, demand *had)
{
    FOR_EACH_NEED(n, had, hfi_counter_consume(sale, n->scope, n->units));
    for (const line *l = lines; l < lines + count; l++)
        if (!line_is_pool(*l))
            block_consumed_seat(sale, line_seat(*l), id);
}

/* A rival may still commit the record from PENDING to DEAD. Freeing it overwrites that. */
void hfi_undo_attempt(hf_sale *sale, thread_state *thread, hf_hold_id id, progress so_far)
{
    const call c = call_on(sale, thread);
    const uint32_t count = body_line_count(&record_of(sale, id)->body, 0);
    line lines[count + 1];
    need needs[most_needs(sale, count)];
    const status pending = status_pending(id);
    (void)give_back(&c, id, pending, so_far, NOT_ENDED, (workspace){count, lines, needs}, GENERAL);
    record_free(&c, word_index(id), pending);
}

void hfi_change_close(const call *c, uint32_t index)
{
    record *r = &c->sale->records[index];
    status seen = status_load(r);
    for (; status_state(seen) != FINISHED; seen = status_load(r))
        if (commit_phase(r, seen, IDLE))
            return;
    leave_last(c, index, seen, GENERAL);
}
