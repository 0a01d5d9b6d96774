/* Recounting a sale at rest from its holds. */
#include "base/memory.h"
#include "base/status.h"
#include "sale/body.h"
#include "sale/expiry.h"
#include "sale/ranked.h"

#include <inttypes.h>

typedef struct recount {
    int64_t taken, sold, blocked;
} recount;

typedef struct audit {
    const hf_sale *sale;
    hf_error *error;
    recount *scopes;
    uint64_t *entry_values; /* what each directory entry should say */
    bool *offered;          /* for each record, whether a hint or the stack leads to it */
    int64_t holds, seats, chunks;
} audit;

#define MISMATCH(...) hfi_fail(a->error, HF_CORRUPT, __VA_ARGS__)

static void recount_line(audit *a, line l, bool sold)
{
    const hf_sale *sale = a->sale;
    const span quotas = sale->tariffs[line_tariff(l)];
    for (uint32_t i = quotas.first; i < quotas.end + 2; i++) {
        const uint32_t scope = i < quotas.end    ? quota_scope(sale, sale->tariff_quotas[i])
                               : i == quotas.end ? area_scope(line_area(l))
                                                 : SALE_SCOPE;
        a->scopes[scope].taken += line_units(l);
        a->scopes[scope].sold += sold ? line_units(l) : 0;
    }
}

static hf_status check_listings(audit *a, const body *b, hf_hold_id id, const demand *d)
{
    const uint64_t key = LOAD(&b->key, RELAXED);
    if (key) {
        const listing l = listing_find(a->sale, LOAD(&b->buyer, RELAXED), key);
        if (l.value != id)
            return MISMATCH("the key of hold %" PRIu64 " does not lead to it", id);
        a->entry_values[l.item] = id;
    }
    if (d->buyer && d->units) {
        const listing l = listing_find(a->sale, d->buyer, 0);
        if (!l.value)
            return MISMATCH("buyer %" PRIu64 " has holds but no count", d->buyer);
        a->entry_values[l.item] += (uint64_t)d->units;
    }
    return HF_OK;
}

static hf_status check_deadline(audit *a, const record *r, hf_hold_id id, const demand *d)
{
    const deadline due = deadline_load(r);
    const uint32_t trees = trees_of_demand(a->sale, d);
    if (!deadline_belongs_to(due, id) || trees & ~LOAD(&r->trees, RELAXED))
        return MISMATCH("hold %" PRIu64 " has another's deadline", id);
    for (uint32_t i = 0; i < a->sale->deadline_tree_count; i++)
        if ((i == ALL_HOLDS || trees >> i & 1) &&
            !hfi_tree_covers(&a->sale->deadlines[i], word_index(id) / RECORDS_PER_LEAF,
                             urgency(deadline_ms(due))))
            return MISMATCH("deadline tree %u hides hold %" PRIu64, i, id);
    return HF_OK;
}

static hf_status check_hold(audit *a, uint32_t index, status seen)
{
    const hf_sale *sale = a->sale;
    const record *r = &sale->records[index];
    const hf_hold_id id = record_id(r, seen, index);
    const uint32_t set = status_set(seen), count = body_line_count(&r->body, set);
    line lines[count + 1];
    need needs[most_needs(sale, count)];
    demand d;
    body_read_lines(sale, &r->body, set, lines, count);
    demand_start(&d, sale, needs, LOAD(&r->body.buyer, RELAXED), 0);
    demand_add(&d, sale, lines, count, 1);
    a->holds++;
    a->chunks += chunks_for(count - inline_lines(set, count));
    for (uint32_t i = 0; i < count; i++) {
        recount_line(a, lines[i], status_state(seen) == SOLD);
        if (line_is_pool(lines[i]))
            continue;
        a->seats++;
        if (LOAD(&sale->seats[line_seat(lines[i])], RELAXED) != id)
            return MISMATCH("seat %u does not name its hold %" PRIu64, line_seat(lines[i]), id);
    }
    const hf_status answer = status_state(seen) == HELD ? check_deadline(a, r, id, &d) : HF_OK;
    return answer == HF_OK ? check_listings(a, &r->body, id, &d) : answer;
}

static hf_status check_records(audit *a)
{
    const hf_sale *sale = a->sale;
    const slab *stack = &sale->record_slab;
    for (uint32_t item = link_item(LOAD(&stack->top, RELAXED)); item;
         item = LOAD(&stack->below[item], RELAXED))
        a->offered[item - 1] = true;
    for (uint32_t i = 0; i < LOAD(&sale->lanes_used, RELAXED); i++)
        for (uint32_t slot = 0; slot < lane_at(sale, i)->hint_count; slot++)
            a->offered[LOAD(&lane_at(sale, i)->hints[slot], RELAXED) - 1] = true;
    for (uint32_t i = 0, end = records_end(sale); i < end; i++) {
        const status seen = status_load(&sale->records[i]);
        if (status_phase(seen) != IDLE || (status_state(seen) > FREE && !status_is_live(seen)))
            return MISMATCH("record %u is in the middle of a call", i);
        if (status_is_live(seen) && check_hold(a, i, seen) != HF_OK)
            return HF_CORRUPT;
        if (!status_is_live(seen) && !a->offered[i] && i < LOAD(&stack->issued, RELAXED))
            return MISMATCH("free record %u cannot be found", i);
    }
    const int64_t counted = stat_total(sale, STAT_HOLDS) + stat_total(sale, STAT_RESTORED) -
                            stat_total(sale, STAT_ENDED);
    if (counted != a->holds)
        return MISMATCH("%" PRId64 " holds are counted and %" PRId64 " found", counted, a->holds);
    return HF_OK;
}

static bool is_watched(const hf_sale *sale, span seats)
{
    for (uint32_t i = seats.first / SEATS_PER_WATCH; i * SEATS_PER_WATCH < seats.end; i++)
        if (!(LOAD(&sale->watches[i], RELAXED) & WATCHED))
            return false;
    return true;
}

/* Unless its seats are watched, a change would not widen a segment's bounds. */
static bool is_indexed(const hf_sale *sale, seating_order order, uint32_t id)
{
    const segment *in = &sale->layout->segments[id];
    const uint32_t position = sale->layout->position_of[order][id];
    const bool watched = is_watched(sale, in->seats);
    for (uint32_t kept = LOAD(&sale->merits_kept[order], RELAXED); kept; kept &= kept - 1) {
        const uint32_t which = (uint32_t)__builtin_ctz(kept);
        const tree merits = merit_tree(sale, order, which);
        if (!hfi_tree_covers(&merits, position,
                             watched ? hfi_segment_merit(sale, in, which) : BOUND_MASK))
            return false;
    }
    return hfi_tree_covers(&sale->seating[order], position,
                           watched ? hfi_run_lengths(sale, id) : BOUND_MASK);
}

static hf_status check_seats(audit *a)
{
    const hf_sale *sale = a->sale;
    int64_t owned = 0;
    for (uint32_t seat = 0; seat < sale->seat_count; seat++) {
        const uint64_t word = LOAD(&sale->seats[seat], RELAXED);
        a->scopes[area_scope(sale->seat_area[seat])].blocked += word == SEAT_BLOCKED;
        owned += word > SEAT_BLOCKED;
    }
    if (owned != a->seats)
        return MISMATCH("%" PRId64 " seats are taken and holds have %" PRId64, owned, a->seats);
    const uint32_t orders = LOAD(&sale->indexed_orders, RELAXED);
    for (uint32_t i = 0; orders && i < sale->layout->segment_count; i++)
        for (uint32_t order = 0; order < SEATING_ORDERS; order++)
            if (!is_indexed(sale, (seating_order)order, i))
                return MISMATCH("the seating index hides free seats from seat %u on",
                                sale->layout->segments[i].seats.first);
    return HF_OK;
}

static hf_status check_counters(audit *a)
{
    const hf_sale *sale = a->sale;
    uint64_t area_limits = 0;
    for (uint32_t scope = 0; scope < sale->scope_count; scope++) {
        const bool quota = scope >= quota_scope(sale, 0);
        const uint32_t id = quota ? scope - quota_scope(sale, 0) : scope - (scope > 0);
        const layout_area *area = scope && !quota ? &sale->layout->areas[id] : NULL;
        const bool seated = area && !area->pooled;
        const tally *share = &lane_at(sale, SHARED_LANE)->tallies[scope];
        const uint64_t word = LOAD(&sale->gates[scope].word, RELAXED);
        const recount has = {gate_taken(word) + hfi_lanes_sum(sale, &share->taken),
                             hfi_lanes_sum(sale, &share->sold), seated ? gate_limit(word) : 0};
        const recount *want = &a->scopes[scope];
        if (has.taken != want->taken || has.sold != want->sold || has.blocked != want->blocked)
            return MISMATCH("%s %u counts %" PRId64 " taken, %" PRId64 " sold and %" PRId64
                            " blocked; a recount gives %" PRId64 ", %" PRId64 " and %" PRId64,
                            quota  ? "quota"
                            : area ? "area"
                                   : "sale",
                            id, has.taken, has.sold, has.blocked, want->taken, want->sold,
                            want->blocked);
        if (area)
            area_limits += seated ? area->units - gate_limit(word) : gate_limit(word);
    }
    if (area_limits != LOAD(&sale->area_limits, RELAXED))
        return MISMATCH("the sale's limit is not the sum of its areas'");
    return HF_OK;
}

/* Items that are neither on the slab's stack nor on a lane's shelf. */
static int64_t items_out(const hf_sale *sale, const slab *from)
{
    int64_t out = LOAD(&from->issued, RELAXED);
    for (uint32_t item = link_item(LOAD(&from->top, RELAXED)); item;
         item = LOAD(&from->below[item], RELAXED))
        out--;
    for (uint32_t i = 0; i < LOAD(&sale->lanes_used, RELAXED); i++)
        out -= from == &sale->chunk_slab ? lane_at(sale, i)->chunks.count
                                         : lane_at(sale, i)->entries.count;
    return out;
}

static hf_status check_directory(audit *a)
{
    const hf_sale *sale = a->sale;
    int64_t listed = 0;
    for (uint32_t item = 1; item <= LOAD(&sale->entry_slab.issued, RELAXED); item++) {
        const entry *e = &sale->entries[item];
        if (a->entry_values[item] && a->entry_values[item] != LOAD(&e->value, RELAXED))
            return MISMATCH("the count of buyer %" PRIu64 " differs from a recount",
                            LOAD(&e->buyer, RELAXED));
        listed += a->entry_values[item] != 0;
    }
    if (listed != items_out(sale, &sale->entry_slab))
        return MISMATCH("a buyer or key is remembered that has no hold");
    return HF_OK;
}

static hf_status check_chunks(audit *a)
{
    const hf_sale *sale = a->sale;
    uint32_t item = link_item(LOAD(&sale->notice_head, RELAXED));
    while ((item = link_item(LOAD(&sale->notices[item].next, RELAXED)))) {
        const uint32_t set = LOAD(&sale->notices[item].set, RELAXED);
        const uint32_t count = body_line_count(&sale->notices[item].body, set);
        a->chunks += chunks_for(count - inline_lines(set, count));
    }
    if (a->chunks != items_out(sale, &sale->chunk_slab))
        return MISMATCH("space for lines is in use that no hold or notice has");
    return HF_OK;
}

hf_status hf_sale_audit(hf_sale *sale, hf_error *error)
{
    if (!sale)
        return hfi_fail(error, HF_INVALID, "the sale is NULL");
    const size_t entries = (size_t)LOAD(&sale->entry_slab.issued, RELAXED) + 1;
    const size_t size = sale->scope_count * sizeof(recount) + entries * sizeof(uint64_t) +
                        records_end(sale) * sizeof(bool);
    audit a = {.sale = sale, .error = error, .scopes = hfi_allocate(&sale->allocator, size)};
    if (!a.scopes)
        return hfi_fail(error, HF_NO_MEMORY, "no memory for a recount of %zu bytes", size);
    a.entry_values = (uint64_t *)(a.scopes + sale->scope_count);
    a.offered = (bool *)(a.entry_values + entries);
    static hf_status (*const checks[])(audit *) = {check_records, check_seats, check_counters,
                                                   check_directory, check_chunks};
    hf_status answer = HF_OK;
    for (size_t i = 0; answer == HF_OK && i < sizeof checks / sizeof *checks; i++)
        answer = checks[i](&a);
    hfi_release(&sale->allocator, a.scopes, size);
    return answer;
}
