#include "sale/lifecycle/keep.h"

#include "sale/feed/writer.h"
#include "sale/lifecycle/commit.h"
#include "sale/state/body.h"
#include "sale/stock/totals.h"

bool hfi_move_deadline(hf_sale *sale, hf_hold_id id, deadline from, uint64_t due_ms)
{
    feed_writer *writer = sale->feed ? hfi_feed_announce_record(sale, id) : NULL;
    _Atomic uint64_t *word = &record_of(sale, id)->deadline;
    const bool moved = CAS(word, &from.bits, deadline_with_ms(from, due_ms).bits, SEQ_CST, RELAXED);
    if (writer)
        hfi_feed_report_record(writer, moved);
    return moved;
}

/* The lines are copied first: once it is sold, the hold may be cancelled and its record reused. */
bool hfi_sell(const call *c, hf_hold_id id, status seen)
{
    record *r = record_of(c->sale, id);
    const uint32_t count = body_line_count(&r->body, status_set(seen));
    line lines[count + 1];
    body_read_lines(c->sale, &r->body, status_set(seen), lines, count);
    feed_writer *writer = c->sale->feed ? hfi_feed_announce_record(c->sale, id) : NULL;
    const bool sold =
        commit(r, seen, status_with_state(status_without_joint(seen), SOLD), CONTESTED);
    if (writer)
        hfi_feed_report_record(writer, sold);
    if (sold)
        hfi_count_sold(c->sale, c->thread, lines, count, 1);
    return sold;
}
