#include "sale/lifecycle/expiry.h"

#include "sale/lifecycle/commit.h"
#include "sale/lifecycle/joint.h"

/* False if a renewal or the record's next hold got there first. */
static bool seal(record *r, deadline due)
{
    return deadline_ms(due) == 0 ||
           CAS(&r->deadline, &due.bits, deadline_sealed(due).bits, SEQ_CST, RELAXED);
}

status hfi_expire_if_due(call *c, hf_hold_id id)
{
    record *r = record_of(c->sale, id);
    for (;;) {
        const status seen = status_load(r);
        const record_state state = status_state(seen);
        if (state < PENDING || state > SOLD || !status_is_of(r, seen, id))
            return status_new(0, FREE);
        if (seen.bits & STATUS_JOINT && hfi_joint_follow(c, id, seen))
            continue;
        /* A joint has the only say on a member that is pending, or is a part of a bundle. */
        if (state == SOLD || status_is_part(seen) || (seen.bits & STATUS_JOINT && state == PENDING))
            return seen;
        const uint64_t now_ms = call_now_ms(c);
        const deadline due = deadline_load(r);
        if (state == PENDING) {
            /* Until the deadline bears its id, the owner is still filling in the record. An aborted
             * attempt keeps its units: only its owner knows which it has taken. */
            if (!deadline_belongs_to(due, id) || !attempt_is_overdue(r, now_ms))
                return seen;
            (void)commit_state(r, seen, DEAD);
        } else if (deadline_belongs_to(due, id)) {
            if (now_ms < deadline_ms(due))
                return seen;
            if (seal(r, due))
                (void)hfi_end_any(c, id, seen, LAPSED);
        }
    }
}

/* A search of one deadline tree for what is due by `until_ms`. */
typedef struct sweep {
    call *call;
    uint32_t tree;
    uint64_t until_ms;
    size_t stop_at; /* a value of call.expired */
} sweep;

/* When the record is due as far as this tree is concerned, and under what id. */
static uint64_t record_due_ms(const sweep *s, uint32_t index, hf_hold_id *id)
{
    const record *r = &s->call->sale->records[index];
    const status seen = status_load(r);
    if (status_state(seen) != HELD && status_state(seen) != PENDING)
        return NEVER_MS;
    if (s->tree != ALL_HOLDS && !(LOAD(&r->trees, SEQ_CST) >> s->tree & 1))
        return NEVER_MS;
    *id = record_id(r, seen, index);
    const deadline due = deadline_load(r);
    return deadline_belongs_to(due, *id) ? deadline_ms(due) : NEVER_MS;
}

static uint64_t measure_leaf(void *context, uint32_t leaf)
{
    const sweep *s = context;
    const span records = leaf_records(s->call->sale, leaf);
    uint64_t earliest_ms = NEVER_MS;
    for (uint32_t i = records.first; i < records.end; i++) {
        hf_hold_id id;
        const uint64_t due_ms = record_due_ms(s, i, &id);
        earliest_ms = due_ms < earliest_ms ? due_ms : earliest_ms;
    }
    return deadline_bound(earliest_ms);
}

static bool expire_leaf(void *context, uint32_t leaf)
{
    sweep *s = context;
    const span records = leaf_records(s->call->sale, leaf);
    for (uint32_t i = records.first; i < records.end; i++) {
        hf_hold_id id = 0;
        if (record_due_ms(s, i, &id) > s->until_ms)
            continue;
        (void)hfi_expire_if_due(s->call, id);
        if (s->call->expired == s->stop_at)
            return true;
    }
    hfi_tree_narrow(&s->call->sale->deadlines[s->tree], leaf, measure_leaf, s);
    return false;
}

static bool search(sweep *s, tree_visitor *visit)
{
    const bounds_tree *t = &s->call->sale->deadlines[s->tree];
    return hfi_tree_search(t, 0, tree_leaves(t), deadline_bound(s->until_ms), visit, s);
}

size_t hfi_expire_due(call *c, uint32_t tree, size_t most)
{
    const size_t before = c->expired;
    sweep s = {c, tree, call_now_ms(c), before + most};
    (void)search(&s, expire_leaf);
    return c->expired - before;
}

static bool leaf_is_due(void *context, uint32_t leaf)
{
    sweep *s = context;
    if (measure_leaf(s, leaf) >= deadline_bound(s->until_ms))
        return true;
    hfi_tree_narrow(&s->call->sale->deadlines[ALL_HOLDS], leaf, measure_leaf, s);
    return false;
}

/* The root is only a bound, which a search either confirms or narrows. If traffic keeps it from
 * narrowing, the bound is the answer: a timer that fires early does no harm. */
uint64_t hfi_next_deadline_ms(call *c)
{
    const bounds_tree *t = &c->sale->deadlines[ALL_HOLDS];
    for (uint64_t tried = UINT64_MAX;;) {
        const uint64_t bound = tree_root_bound(t);
        sweep s = {c, ALL_HOLDS, NEVER_MS - bound, 0};
        if (!bound || bound >= tried || search(&s, leaf_is_due))
            return s.until_ms;
        tried = bound;
    }
}
