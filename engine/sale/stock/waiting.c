#include "sale/stock/waiting.h"

#define LIST_MARKED (UINT64_C(1) << 63)

/* Whether a seated area has a place among those positions, which `on_request` may deny it. */
static bool is_searched(const layout *venue, const layout_area *in, seating_order order,
                        span positions)
{
    if (in->segments.first == in->segments.end)
        return false;
    const uint32_t at = venue->position_of[order][venue->segment_at[BY_AREA][in->segments.first]];
    return at >= positions.first && at < positions.end;
}

bool hfi_line_reaches(const hf_sale *sale, hf_line awaited, uint32_t area)
{
    const layout *venue = sale->layout;
    const layout_area *in = &venue->areas[area];
    if (awaited.id == HF_ANY_AREA)
        return is_searched(venue, in, BY_VENUE, venue->any_area);
    if (awaited.kind == HF_LINE_POOL || awaited.kind == HF_LINE_BEST)
        return awaited.id == area;
    const layout_category *of = &venue->categories[awaited.id];
    if (awaited.kind == HF_LINE_BEST_IN_CATEGORY)
        return is_searched(venue, in, BY_CATEGORY, of->segments);
    /* A pool that its category may choose has a leaf, unless it is the only one. */
    return awaited.id == in->category && in->pooled &&
           (sale->counters[area_scope(area)].pool_leaf ||
            venue->category_pools[of->pools.first] == area);
}

/* ---- searching a list ---- */

static bounds_tree list_tree(const hf_sale *sale, uint32_t list)
{
    bounds_tree t = sale->waiting->first_tree;
    t.nodes += (size_t)list * tree_size(&t);
    return t;
}

static uint64_t turn_bound(uint32_t turn)
{
    return (uint64_t)LAST_OF_ALL + 1 - turn;
}

static uint64_t record_awaited(const record *r)
{
    return LOAD(&r->body.digest, ACQUIRE);
}

static uint32_t record_turn(const record *r, status seen)
{
    return LOAD(&r->body.revision[status_set(seen)], ACQUIRE);
}

typedef struct list_search {
    const hf_sale *sale;
    uint32_t list;
    uint64_t now_ms;
    uint32_t before; /* only earlier turns are of interest */
    waiter first;    /* so far */
    uint32_t count;  /* so far */
} list_search;

/* Also of the parties that are still joining. */
static uint64_t measure_leaf(void *context, uint32_t leaf)
{
    const list_search *s = context;
    const uint64_t awaited = list_awaited(s->sale, s->list);
    uint64_t bound = 0;
    for (span rest = leaf_records(s->sale, leaf); rest.first < rest.end; rest.first++) {
        const record *r = &s->sale->records[rest.first];
        const status seen = status_load(r);
        const bool may_wait = status_state(seen) == PENDING ||
                              (status_state(seen) == HELD && seen.bits & STATUS_WAITING);
        const uint64_t own =
            may_wait && record_awaited(r) == awaited ? turn_bound(record_turn(r, seen)) : 0;
        bound = own > bound ? own : bound;
    }
    return bound;
}

static waiter waiter_at(const list_search *s, uint32_t index)
{
    const record *r = &s->sale->records[index];
    for (;;) {
        const status seen = status_load(r);
        if (status_state(seen) != HELD || !(seen.bits & STATUS_WAITING))
            return (waiter){0};
        const waiter found = {record_id(r, seen, index), record_turn(r, seen)};
        const bool waits =
            record_awaited(r) == list_awaited(s->sale, s->list) &&
            s->now_ms < deadline_ms(deadline_load(r)) &&
            (status_phase(seen) == IDLE || s->now_ms < LOAD(&r->opened_ms, ACQUIRE) + HF_STALL_MS);
        if (status_is_still(r, seen))
            return waits ? found : (waiter){0};
    }
}

/* Returns the bound of the earliest entry so far. */
static uint64_t read_leaf(void *context, uint32_t leaf)
{
    list_search *s = context;
    for (span rest = leaf_records(s->sale, leaf); rest.first < rest.end; rest.first++) {
        const waiter found = waiter_at(s, rest.first);
        s->count += found.id && found.turn < s->before;
        if (found.id && (!s->first.id || found.turn < s->first.turn))
            s->first = found;
    }
    const bounds_tree t = list_tree(s->sale, s->list);
    if (measure_leaf(s, leaf) < tree_leaf_bound(&t, leaf))
        hfi_tree_narrow(&t, leaf, measure_leaf, s);
    return s->first.id ? turn_bound(s->first.turn) : 0;
}

waiter hfi_list_first(const hf_sale *sale, uint32_t list, uint64_t now_ms)
{
    const bounds_tree t = list_tree(sale, list);
    list_search s = {.sale = sale, .list = list, .now_ms = now_ms};
    (void)hfi_tree_find_greatest(&t, 0, tree_leaves(&t), read_leaf, &s);
    return s.first;
}

static bool count_leaf(void *context, uint32_t leaf)
{
    (void)read_leaf(context, leaf);
    return false;
}

uint32_t hfi_list_count_before(const hf_sale *sale, uint32_t list, uint32_t turn, uint64_t now_ms)
{
    const bounds_tree t = list_tree(sale, list);
    list_search s = {.sale = sale, .list = list, .now_ms = now_ms, .before = turn};
    (void)hfi_tree_search(&t, 0, tree_leaves(&t), turn_bound(turn) + 1, count_leaf, &s);
    return s.count;
}

/* ---- finding a list for a line ---- */

#define NO_LIST UINT32_MAX

static uint64_t list_word_after(uint64_t word, uint64_t awaited)
{
    return ((word | AWAITED_MASK) + 1 + awaited) & ~LIST_MARKED;
}

static bool list_is_empty(const hf_sale *sale, uint32_t list)
{
    const bounds_tree t = list_tree(sale, list);
    return !hfi_list_first(sale, list, 0).id && !tree_root_bound(&t);
}

/* A list that has the line, or else one that is new or empty, or NO_LIST. */
static uint32_t choose_list(const hf_sale *sale, uint64_t awaited)
{
    const uint32_t end = lists_end(sale);
    for (uint32_t list = 0; list < end; list++)
        if (list_awaited(sale, list) == awaited)
            return list;
    for (uint32_t list = 0; list < end; list++)
        if (list_is_empty(sale, list))
            return list;
    return end < sale->waiting->capacity ? end : NO_LIST;
}

bool hfi_waiting_has_list(const hf_sale *sale, uint64_t awaited)
{
    return choose_list(sale, awaited) != NO_LIST;
}

static void take_over_list(const hf_sale *sale, uint32_t list, uint64_t word, uint64_t awaited)
{
    waiting_lists *w = sale->waiting;
    const bounds_tree t = list_tree(sale, list);
    uint32_t end = list;
    (void)CAS(&w->end, &end, list + 1, SEQ_CST, RELAXED);
    uint64_t marked = word | LIST_MARKED;
    if (CAS(&w->lines[list], &word, marked, SEQ_CST, RELAXED) && !tree_root_bound(&t))
        (void)CAS(&w->lines[list], &marked, list_word_after(marked, awaited), SEQ_CST, RELAXED);
}

static void count_party(const hf_sale *sale, const record *r, int64_t sign)
{
    ADD(&sale->waiting->units, sign * awaited_line(record_awaited(r)).units, SEQ_CST);
    ADD(&sale->waiting->parties, sign, SEQ_CST);
}

bool hfi_waiting_enter(const hf_sale *sale, uint32_t index)
{
    const record *r = &sale->records[index];
    const uint64_t awaited = record_awaited(r), bound = turn_bound(record_turn(r, (status){0}));
    for (uint32_t list; (list = choose_list(sale, awaited)) != NO_LIST;) {
        _Atomic uint64_t *at = &sale->waiting->lines[list];
        uint64_t word = LOAD(at, SEQ_CST);
        if ((word & AWAITED_MASK) != awaited) {
            take_over_list(sale, list, word, awaited);
            continue;
        }
        const bounds_tree t = list_tree(sale, list);
        tree_widen(&t, TREE_OF_MAXIMA, index / RECORDS_PER_LEAF, bound);
        if (CAS(at, &word, list_word_after(word, awaited), SEQ_CST, RELAXED)) {
            count_party(sale, r, 1);
            return true;
        }
    }
    return false;
}

void hfi_waiting_restore(const hf_sale *sale, uint32_t index)
{
    const uint32_t turn = record_turn(&sale->records[index], (status){0});
    if (turn > LOAD(&sale->waiting->last_turn, RELAXED))
        STORE(&sale->waiting->last_turn, turn, RELAXED);
    (void)hfi_waiting_enter(sale, index);
}

void hfi_waiting_leave(const hf_sale *sale, uint32_t index)
{
    count_party(sale, &sale->records[index], -1);
}

bool hfi_waiting_covers(const hf_sale *sale, uint32_t index)
{
    const record *r = &sale->records[index];
    const uint64_t bound = turn_bound(record_turn(r, status_load(r)));
    for (uint32_t list = 0; list < lists_end(sale); list++) {
        const bounds_tree t = list_tree(sale, list);
        if (list_awaited(sale, list) == record_awaited(r) &&
            hfi_tree_covers(&t, index / RECORDS_PER_LEAF, bound))
            return true;
    }
    return false;
}

/* ---- stock on its way back ----
 *
 * `returning` is since ms:38 | round:10 | count:16. A round starts when the count leaves 0, or when
 * the last one is too old. A return counts only in the round in which it began. */

enum {
    RETURN_COUNT_MASK = (1 << 16) - 1,
    RETURN_ROUND_MASK = (1 << DEADLINE_SHIFT) - 1 - RETURN_COUNT_MASK,
};

static bool round_is_live(uint64_t word, uint64_t now_ms)
{
    return word & RETURN_COUNT_MASK && now_ms < (word >> DEADLINE_SHIFT) + HF_STALL_MS;
}

uint64_t hfi_return_begin(const hf_sale *sale, uint64_t now_ms)
{
    if (!anyone_waits(sale))
        return 0;
    _Atomic uint64_t *at = &sale->waiting->returning;
    uint64_t word = LOAD(at, SEQ_CST), begun;
    do {
        const uint64_t round = ((word | RETURN_COUNT_MASK) + 1) & RETURN_ROUND_MASK;
        begun = (round_is_live(word, now_ms) ? word : now_ms << DEADLINE_SHIFT | round) + 1;
    } while (!CAS(at, &word, begun, SEQ_CST, SEQ_CST));
    ADD(&sale->waiting->returns_begun, 1, SEQ_CST);
    return begun;
}

void hfi_return_end(const hf_sale *sale, uint64_t begun)
{
    _Atomic uint64_t *at = &sale->waiting->returning;
    uint64_t word = LOAD(at, SEQ_CST);
    while ((word ^ begun) <= RETURN_COUNT_MASK && !CAS(at, &word, word - 1, SEQ_CST, SEQ_CST)) {
    }
}

bool hfi_return_is_under_way(const hf_sale *sale, uint64_t now_ms)
{
    return round_is_live(LOAD(&sale->waiting->returning, SEQ_CST), now_ms);
}
