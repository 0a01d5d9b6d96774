/* Recounting a sale at rest from its holds. */
#include "base/memory.h"
#include "base/status.h"
#include "sale/buyers/buyers.h"
#include "sale/feed/log.h"
#include "sale/seating/ranked.h"
#include "sale/state/body.h"
#include "sale/state/joint.h"
#include "sale/stock/deadlines.h"
#include "sale/stock/seats.h"
#include "sale/stock/waiting.h"

#include <inttypes.h>

typedef struct recount {
    int64_t taken, sold, blocked;
} recount;

typedef struct audit {
    const hf_sale *sale;
    hf_error *error;
    recount *scopes;
    entry_value *entries; /* by heap item: what each entry of the buyer index should say */
    bool *offered;        /* for each record, whether a hint or the free list leads to it */
    int64_t holds, seats, chunks, parts, parties, awaited_units;
} audit;

#define MISMATCH(...) hfi_fail(a->error, HF_CORRUPT, __VA_ARGS__)

static void recount_line(audit *a, line l, bool sold)
{
    const hf_sale *sale = a->sale;
    const span quotas = sale->tariffs[line_tariff(l)];
    for (uint32_t i = quotas.first; i < quotas.end + 2; i++) {
        const uint32_t scope = i < quotas.end    ? sale->tariff_scopes[i]
                               : i == quotas.end ? area_scope(line_area(l))
                                                 : SALE_SCOPE;
        a->scopes[scope].taken += line_units(l);
        a->scopes[scope].sold += sold ? line_units(l) : 0;
    }
}

/* What an entry should say. Heap item 0 collects the claims on entries that are missing. */
static entry_value *expected(audit *a, lookup found)
{
    return &a->entries[found.item];
}

static hf_status check_buyer(audit *a, const body *b, hf_hold_id id, const line *lines,
                             uint32_t count)
{
    const hf_sale *sale = a->sale;
    const uint64_t buyer = LOAD(&b->buyer, RELAXED), key = LOAD(&b->key, RELAXED);
    if (!is_indexed(sale, key))
        return HF_OK;
    buyer_lookup l;
    buyer_lookup_start(sale, buyer, key, &l);
    hfi_buyer_lookup_read(sale, &l);
    if (key && l.key_id != id)
        return MISMATCH("the key of hold %" PRIu64 " does not lead to it", id);
    const bool at_home = l.home.value.id == id;
    if (at_home || key)
        expected(a, at_home ? l.home : hfi_lookup(sale, buyer, key))->id = id;
    for (uint32_t level = 0; !at_home && level < trie_levels(sale); level++)
        expected(a, trie_node(sale, buyer, level, word_index(id)))->units |=
            trie_bit(level, word_index(id));
    if (sale->by_buyer)
        expected(a, l.home)->keyed_holds += key != 0;
    for (uint32_t i = 0; sale->by_buyer && i < count; i++) {
        const uint32_t tariff = line_tariff(lines[i]);
        expected(a, l.home)->units += line_units(lines[i]);
        if (sale->tariff_rules[tariff].buyer_limit)
            expected(a, hfi_lookup(sale, buyer, name_of_tariff(tariff)))->units +=
                line_units(lines[i]);
    }
    if (!value_is_empty(a->entries[0]))
        return MISMATCH("buyer %" PRIu64 " has holds but no count, or no list of them", buyer);
    return HF_OK;
}

static hf_status check_entry(audit *a, uint32_t index, hf_hold_id id)
{
    a->parties++;
    a->awaited_units += awaited_line(LOAD(&a->sale->records[index].body.digest, RELAXED)).units;
    if (!hfi_waiting_covers(a->sale, index))
        return MISMATCH("no waiting list leads to entry %" PRIu64, id);
    return HF_OK;
}

static hf_status check_part(audit *a, uint32_t index, status seen, hf_hold_id id)
{
    const record *r = &a->sale->records[index];
    joint_reading now;
    bool is_listed = false;
    (void)joint_read(a->sale, index, seen, &now);
    for (pinned at = {0}; !is_listed && next_pinned(now.joint, &at);)
        is_listed = at.record == r;
    a->parts++;
    if (!is_listed || decision_verdict(now.decision) != BUNDLE_HELD ||
        reading_ms(&now) != deadline_ms(deadline_load(r)))
        return MISMATCH("hold %" PRIu64 " differs from its bundle", id);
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
                             deadline_bound(deadline_ms(due))))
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
    demand d = demand_new(needs);
    body_read_lines(sale, &r->body, set, lines, count);
    demand_add(&d, sale, lines, count, 1, GENERAL);
    a->holds++;
    a->chunks += body_chunk_count(&r->body, set);
    for (uint32_t i = 0; i < count; i++) {
        recount_line(a, lines[i], status_state(seen) == SOLD);
        if (line_is_pool(lines[i]))
            continue;
        a->seats++;
        if (LOAD(&sale->seats[line_seat(lines[i])], RELAXED) != id)
            return MISMATCH("seat %u does not name its hold %" PRIu64, line_seat(lines[i]), id);
    }
    const hf_status answer = status_state(seen) == HELD ? check_deadline(a, r, id, &d) : HF_OK;
    if (answer != HF_OK || (seen.bits & STATUS_WAITING && check_entry(a, index, id) != HF_OK) ||
        (status_is_part(seen) && check_part(a, index, seen, id) != HF_OK))
        return HF_CORRUPT;
    return check_buyer(a, &r->body, id, lines, count);
}

static hf_status check_records(audit *a)
{
    const hf_sale *sale = a->sale;
    const item_supply *supply = &sale->record_supply;
    for (uint32_t item = link_item(LOAD(&supply->returned.top, RELAXED)); item;
         item = LOAD(free_list_next(&supply->returned, item), RELAXED))
        a->offered[item - 1] = true;
    for (uint32_t i = 0; i < threads_end(sale); i++) {
        const thread_state *thread = thread_at(sale, i);
        for (uint32_t slot = 0; thread && slot < thread->hint_count; slot++)
            a->offered[LOAD(&thread->hints[slot], RELAXED) - 1] = true;
    }
    for (uint32_t i = 0, end = records_end(sale); i < end; i++) {
        const status seen = status_load(&sale->records[i]);
        if (LOAD(&sale->records[i].feed_marks, RELAXED) & MARK_LEFT)
            continue;
        if ((status_phase(seen) != IDLE && !status_is_part(seen)) ||
            (status_state(seen) > FREE && !status_is_live(seen)))
            return MISMATCH("record %u is in the middle of a call", i);
        if (status_is_live(seen) && check_hold(a, i, seen) != HF_OK)
            return HF_CORRUPT;
        if (!status_is_live(seen) && !a->offered[i] && i < LOAD(&supply->issued, RELAXED))
            return MISMATCH("free record %u cannot be found", i);
    }
    const int64_t counted = holds_counted(sale);
    if (counted != a->holds)
        return MISMATCH("%" PRId64 " holds are counted and %" PRId64 " found", counted, a->holds);
    if (stat_total(sale, STAT_PARTS) != a->parts)
        return MISMATCH("the count of bundles' parts differs from a recount");
    if (sale->waiting && (LOAD(&sale->waiting->parties, RELAXED) != a->parties ||
                          LOAD(&sale->waiting->units, RELAXED) != a->awaited_units))
        return MISMATCH("the counts of the waiting lists differ from a recount");
    return HF_OK;
}

static bool is_flagged(const hf_sale *sale, span seats)
{
    for (uint32_t i = seats.first / SEATS_PER_GROUP; i * SEATS_PER_GROUP < seats.end; i++)
        if (!(LOAD(&sale->seat_groups[i], RELAXED) & GROUP_NARROWED))
            return false;
    return true;
}

/* Unless its seats are flagged as narrowed, a change would not widen a segment's bounds, so they
 * must allow everything. */
static bool segment_is_covered(const hf_sale *sale, uint32_t index, uint32_t id)
{
    const uint32_t order = index % SEATING_ORDERS;
    const seat_filter audience = hfi_audience_filter(sale, index / SEATING_ORDERS);
    const bounds_tree lengths = run_tree(sale, index);
    const segment *in = &sale->layout->segments[id];
    const uint32_t position = sale->layout->position_of[order][id];
    const bool flagged = is_flagged(sale, in->seats);
    for (uint32_t kept = LOAD(&sale->score_trees_kept[order], RELAXED); kept; kept &= kept - 1) {
        const uint32_t which = (uint32_t)__builtin_ctz(kept);
        const bounds_tree scores = score_tree(sale, index, which);
        if (!hfi_tree_covers(&scores, position,
                             flagged ? hfi_segment_score(&audience, in, which) : BOUND_MASK))
            return false;
    }
    return hfi_tree_covers(&lengths, position,
                           flagged ? lengths_of(runs_as_written(&audience, in)) : BOUND_MASK);
}

static bool merges_are_indexed(const hf_sale *sale)
{
    const uint32_t indexed = LOAD(&sale->channels->indexed, RELAXED);
    for (uint32_t channel = 0; channel < HF_SALE_CHANNELS; channel++)
        if (merge_load(sale, channel).bits & MERGE_SEALED && !(indexed >> channel & 1))
            return false;
    return true;
}

static hf_status check_seats(audit *a)
{
    const hf_sale *sale = a->sale;
    int64_t owned = 0;
    for (uint32_t seat = 0; seat < sale->seat_count; seat++) {
        const uint64_t word = LOAD(&sale->seats[seat], RELAXED);
        a->scopes[area_scope(seat_area(sale, seat))].blocked += word_is_blocked(word);
        owned += word_kind(word) != UNOWNED;
    }
    if (owned != a->seats)
        return MISMATCH("%" PRId64 " seats are taken and holds have %" PRId64, owned, a->seats);
    /* The next search widens the indexes for a merge that they do not yet allow for. */
    const uint32_t indexes = merges_are_indexed(sale) ? indexes_kept(sale) : 0;
    for (uint32_t i = 0; indexes && i < sale->layout->segment_count; i++)
        for (uint32_t rest = indexes; rest; rest &= rest - 1)
            if (!segment_is_covered(sale, (uint32_t)__builtin_ctz(rest), i))
                return MISMATCH("the seating index hides free seats from seat %u on",
                                sale->layout->segments[i].seats.first);
    return HF_OK;
}

static bool leases_add_up(const hf_sale *sale, uint32_t scope)
{
    uint64_t leased = own_taken(&sale->overflow_state->shares[scope]);
    for (uint32_t i = 1; i < threads_end(sale); i++) {
        const thread_state *thread = thread_at(sale, i);
        const counter_share *share = thread ? &thread->shares[scope] : NULL;
        if (share && (int64_t)(share->ceiling - own_taken(share)) < 0)
            return false;
        leased += share ? share->ceiling : 0;
    }
    return leased == LOAD(&sale->counters[scope].leased, RELAXED);
}

static bool pool_is_covered(const hf_sale *sale, uint32_t leaf, int64_t room)
{
    const bounds_tree small = small_room_tree(sale), large = large_room_tree(sale);
    return hfi_tree_covers(&sale->pool_room, leaf, (uint64_t)room) &&
           hfi_tree_covers(&small, leaf, small_room_bit(room)) &&
           hfi_tree_covers(&large, leaf, large_room_tightness(room));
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
        const counter *k = &sale->counters[scope];
        const recount has = {hfi_counter_taken(sale, scope),
                             hfi_threads_sum(sale, &sale->overflow_state->shares[scope].sold),
                             LOAD(&k->blocked, RELAXED)};
        const recount *want = &a->scopes[scope];
        if (has.taken != want->taken || has.sold != want->sold || has.blocked != want->blocked)
            return MISMATCH("%s %u counts %" PRId64 " taken, %" PRId64 " sold and %" PRId64
                            " blocked; a recount gives %" PRId64 ", %" PRId64 " and %" PRId64,
                            quota  ? "quota"
                            : area ? "area"
                                   : "sale",
                            id, has.taken, has.sold, has.blocked, want->taken, want->sold,
                            want->blocked);
        if (!seated && !leases_add_up(sale, scope))
            return MISMATCH("the leases of scope %u do not add up", scope);
        const int64_t room = counter_limit(k) - has.taken;
        if (k->pool_leaf && room > 0 && !pool_is_covered(sale, k->pool_leaf - 1, room))
            return MISMATCH("the index of pools hides the room in area %u", id);
        if (area)
            area_limits += seated ? area->units - (uint64_t)has.blocked : counter_limit(k);
    }
    if (area_limits != LOAD(&sale->area_limits, RELAXED))
        return MISMATCH("the sale's limit is not the sum of its areas'");
    return HF_OK;
}

/* Items that are neither on the supply's free list nor in a thread's cache. */
static int64_t items_in_use(const hf_sale *sale, const item_supply *supply)
{
    int64_t in_use = LOAD(&supply->issued, RELAXED);
    for (uint32_t item = link_item(LOAD(&supply->returned.top, RELAXED)); item;
         item = LOAD(free_list_next(&supply->returned, item), RELAXED))
        in_use--;
    for (uint32_t i = 0; i < threads_end(sale); i++) {
        const thread_state *thread = thread_at(sale, i);
        if (thread)
            in_use -= supply == &sale->chunk_supply ? thread->chunks.count : thread->entries.count;
    }
    return in_use;
}

static hf_status check_entries(audit *a)
{
    const hf_sale *sale = a->sale;
    int64_t needed = 0;
    for (uint32_t item = 1, last = LOAD(&sale->heap_cells, RELAXED); item <= last; item++) {
        const entry_value want = a->entries[item];
        if (value_is_empty(want))
            continue;
        const entry *e = heap_item(sale, item);
        const entry_value has = entry_load(e);
        if (has.id != want.id || has.units != want.units || has.keyed_holds != want.keyed_holds)
            return MISMATCH("the count of buyer %" PRIu64 " differs from a recount",
                            LOAD(&e->buyer, RELAXED));
        needed++;
    }
    if (needed != items_in_use(sale, &sale->entry_supply))
        return MISMATCH("a buyer or key is remembered that has no hold");
    return HF_OK;
}

static hf_status check_chunks(audit *a)
{
    const hf_sale *sale = a->sale;
    uint32_t item = link_item(LOAD(&sale->notices.head, RELAXED));
    while ((item = link_item(LOAD(queue_next(&sale->notices, item), RELAXED)))) {
        const notice *n = heap_item(sale, item);
        a->chunks += body_chunk_count(&n->body, LOAD(&n->set, RELAXED));
    }
    if (a->chunks != items_in_use(sale, &sale->chunk_supply))
        return MISMATCH("space for lines is in use that no hold or notice has");
    return HF_OK;
}

hf_status hf_sale_audit(hf_sale *sale, hf_error *error)
{
    if (!sale)
        return hfi_fail(error, HF_INVALID, "the sale is NULL");
    const size_t items = (size_t)LOAD(&sale->heap_cells, RELAXED) + 1;
    const size_t size = sale->scope_count * sizeof(recount) + items * sizeof(entry_value) +
                        records_end(sale) * sizeof(bool);
    audit a = {.sale = sale, .error = error, .scopes = hfi_allocate(&sale->allocator, size)};
    if (!a.scopes)
        return hfi_fail(error, HF_NO_MEMORY, "no memory for a recount of %zu bytes", size);
    a.entries = (entry_value *)(a.scopes + sale->scope_count);
    a.offered = (bool *)(a.entries + items);
    static hf_status (*const checks[])(audit *) = {check_records, check_seats, check_counters,
                                                   check_entries, check_chunks};
    hf_status answer = HF_OK;
    for (size_t i = 0; answer == HF_OK && i < sizeof checks / sizeof *checks; i++)
        answer = checks[i](&a);
    hfi_release(&sale->allocator, a.scopes, size);
    return answer;
}
