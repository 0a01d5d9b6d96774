/* Ending every hold on one pool. No index leads from a pool to its holds, since keeping one would
 * slow every hold down. So this walks the records, until the pool has no units taken. */
#include "sale/lifecycle/expiry.h"
#include "sale/lifecycle/give_back.h"
#include "sale/lifecycle/joint.h"

static bool has_units_of(const hf_sale *sale, const record *r, status seen, uint32_t area)
{
    const uint32_t count = body_line_count(&r->body, status_set(seen));
    line lines[count + 1];
    body_read_lines(sale, &r->body, status_set(seen), lines, count);
    for (uint32_t i = 0; i < count; i++)
        if (line_area(lines[i]) == area)
            return true;
    return false;
}

/* True if this call ended a hold. An attempt or a change that may have taken units of the pool is
 * made to fail, so that it has to look at the pool's limit again. */
static bool clear_record(call *c, uint32_t index, uint32_t area)
{
    record *r = &c->sale->records[index];
    for (;;) {
        const status first = status_load(r);
        const hf_hold_id id = record_id(r, first, index);
        if (status_state(first) < PENDING || status_state(first) > SOLD)
            return false;
        if (first.bits & STATUS_JOINT && status_phase(first) == OPEN) {
            hfi_joint_abort(c->sale, id, first);
            (void)hfi_joint_follow(c, id, first);
            continue;
        }
        if (status_phase(first) == OPEN) {
            (void)commit_phase(r, first, REVOKED);
            continue;
        }
        if (!has_units_of(c->sale, r, first, area)) {
            if (status_is_still(r, first))
                return false;
        } else if (status_state(first) == PENDING) {
            (void)commit_state(r, first, DEAD);
        } else if (hfi_expire_if_due(c, id).bits == first.bits &&
                   hfi_end_any(c, id, first, status_state(first) == SOLD ? CANCELLED : RELEASED)) {
            return true;
        }
    }
}

hf_status hf_sale_clear_pool(hf_sale *sale, uint32_t area, uint32_t *ended)
{
    if (!sale || area >= sale->layout->area_count || !sale->layout->areas[area].pooled)
        return HF_INVALID;
    call c = call_begin(sale);
    const counter *pool = &sale->counters[area_scope(area)];
    uint32_t count = 0;
    bool empty = hfi_counter_is_empty(sale, area_scope(area));
    for (uint32_t i = 0; !empty && i < records_end(sale); i++) {
        if (!(LOAD(&sale->records[i].trees, SEQ_CST) >> pool->deadline_tree & 1))
            continue;
        if (clear_record(&c, i, area)) {
            count++;
            empty = hfi_counter_is_empty(sale, area_scope(area));
        }
    }
    if (ended)
        *ended = count;
    return HF_OK;
}
