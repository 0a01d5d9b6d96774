/* The section from which the later ids of a seeded sale follow, and the order of its notices: each
 * record's generation, and the order in which the saving thread would take free records
 * (lifecycle/records.h). It also has the deadline trees that lead to each held hold. An amended
 * hold stays in those of pools and quotas that it has left, which bears on when it is found lapsed.
 */
#include "sale/image/sections.h"
#include "sale/lifecycle/records.h"
#include "sale/stock/deadlines.h"

enum {
    GENERATION_BYTES = 5,
    TREES_BYTES = 2,
    INDEX_BYTES = 4,
};

void hfi_save_next_ids(call *c, writer *to)
{
    const hf_sale *sale = c->sale;
    const item_supply *supply = &sale->record_supply;
    if (!sale->seed)
        return;
    const uint32_t end = records_end(sale);
    put(to, 4, end);
    for (uint32_t i = 0; i < end; i++) {
        const record *r = &sale->records[i];
        const status seen = status_load(r);
        put(to, GENERATION_BYTES, record_generation(sale, seen, i) & GENERATION_MASK);
        put(to, TREES_BYTES, status_state(seen) == HELD ? LOAD(&r->trees, RELAXED) : 0);
    }
    put(to, 4, LOAD(&supply->issued, RELAXED));
    put(to, 4, c->thread->hint_count);
    for (uint32_t i = c->thread->hint_count; i-- > 0;)
        put(to, INDEX_BYTES, LOAD(&c->thread->hints[i], RELAXED) - 1);
    for (uint32_t item = link_item(LOAD(&supply->returned.top, RELAXED)); item;
         item = LOAD(free_list_next(&supply->returned, item), RELAXED))
        put(to, INDEX_BYTES, item - 1);
}

static void set_generation(record *r, uint64_t generation)
{
    const status seen = status_load(r);
    status to = status_new(generation, status_is_live(seen) ? status_state(seen) : FREE);
    to.bits |= status_is_live(seen) ? seen.bits & STATUS_WAITING : 0;
    if (status_is_live(seen) &&
        status_generation(to) != word_generation(LOAD(&r->body.id, RELAXED)))
        to.bits |= STATUS_CHANGED;
    (void)commit(r, seen, to, UNCONTESTED);
}

static void enter_in_trees(const hf_sale *sale, record *r, uint32_t trees)
{
    if (status_state(status_load(r)) != HELD)
        return;
    trees &= (1U << sale->deadline_tree_count) - 2;
    STORE(&r->trees, (uint16_t)(LOAD(&r->trees, RELAXED) | trees), RELAXED);
    deadline_enter(sale, LOAD(&r->body.id, RELAXED), trees, deadline_ms(deadline_load(r)));
}

/* Records in the order in which they are tried. */
typedef struct record_list {
    const uint8_t *bytes;
    uint32_t count;
} record_list;

static uint32_t list_item(record_list list, uint32_t position)
{
    return (uint32_t)number_at(list.bytes + (size_t)position * INDEX_BYTES, INDEX_BYTES);
}

static record_list get_list(reader *from, uint32_t count, uint32_t end)
{
    const uint8_t *bytes = get_bytes(from, (uint64_t)count * INDEX_BYTES);
    const record_list list = {bytes, bytes ? count : 0};
    for (uint32_t i = 0; i < list.count; i++)
        if (list_item(list, i) >= end)
            reader_fail(from);
    return list;
}

/* Free records that only other threads knew of go to the bottom of the free list. */
static void list_the_rest(hf_sale *sale, record_list hinted, record_list listed)
{
    const record_list known[] = {hinted, listed};
    for (size_t i = 0; i < 2; i++)
        for (uint32_t at = 0; at < known[i].count; at++)
            STORE(&sale->records[list_item(known[i], at)].on_free_list, true, RELAXED);
    for (uint32_t i = LOAD(&sale->record_supply.issued, RELAXED); i-- > 0;)
        if (!status_is_live(status_load(&sale->records[i])))
            hfi_record_list_as_free(sale, i);
    for (size_t i = 0; i < 2; i++)
        for (uint32_t at = 0; at < known[i].count; at++)
            STORE(&sale->records[list_item(known[i], at)].on_free_list, false, RELAXED);
}

static void offer_records(const call *c, record_list hinted, record_list listed)
{
    list_the_rest(c->sale, hinted, listed);
    for (uint32_t i = listed.count; i-- > 0;)
        hfi_record_list_as_free(c->sale, list_item(listed, i));
    for (uint32_t i = hinted.count; i-- > 0;) {
        if (c->is_private && i < RECORD_HINTS)
            STORE(&c->thread->hints[c->thread->hint_count++], list_item(hinted, i) + 1, RELAXED);
        else
            hfi_record_list_as_free(c->sale, list_item(hinted, i));
    }
}

hf_status hfi_load_next_ids(loading *job, reader *from)
{
    hf_sale *sale = job->call.sale;
    if (!sale->seed) {
        (void)get_bytes(from, bytes_left(from));
        return HF_OK;
    }
    const uint32_t end = get_count(from, GENERATION_BYTES + TREES_BYTES);
    if (end > sale->max_holds || end < sale->restored_end)
        return DAMAGED(job, "the sale cannot have used %u records", end);
    for (uint32_t i = 0; i < end; i++) {
        set_generation(&sale->records[i], get(from, GENERATION_BYTES));
        enter_in_trees(sale, &sale->records[i], (uint32_t)get(from, TREES_BYTES));
    }
    const uint32_t issued = get_u32(from);
    const record_list hinted = get_list(from, get_count(from, INDEX_BYTES), end);
    const record_list listed = get_list(from, (uint32_t)(bytes_left(from) / INDEX_BYTES), end);
    if (from->failed || issued > end)
        return DAMAGED(job, "%u of %u records cannot have been handed out", issued, end);
    sale->restored_end = end;
    STORE(&sale->record_supply.issued, issued, RELAXED);
    offer_records(&job->call, hinted, listed);
    return HF_OK;
}
