/* Laying a sale out in one block, most of which stays untouched. state/sale.h has the picture. */
#include "base/bump.h"
#include "base/memory.h"
#include "base/status.h"
#include "sale/admin/options.h"
#include "sale/buyers/buyer_holds.h"
#include "sale/group/group.h"
#include "sale/state/body.h"
#include "sale/state/joint.h"
#include "sale/stock/channels.h"
#include "sale/stock/counter.h"
#include "sale/stock/waiting.h"

#include <string.h>

enum {
    DEFAULT_LINES = 256,
    DEFAULT_ATTEMPTS = 64,
    MOST_CHUNKS = 1 << 24,
    CHANGES_IN_FLIGHT = 16, /* that have lines ready and then lose the race to open */
    /* For the copies that calls in flight make. Only a call that has a record makes any. */
    SPARE_ENTRIES_PER_HOLD = 4,
    FEWEST_SPARE_ENTRIES = 64,
    MOST_SPARE_ENTRIES = 4096,
    HOLDS_PER_CACHED_ITEM = 32,
    MOST_CACHED_ITEMS = 8,
    /* So much of the heap shares a page with the hf_sale, if the block starts on a page. */
    HEAP_ON_FIRST_PAGE = 640,
    PAGE_BYTES = 4096,
};

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* What the venue has to sell. */
typedef struct inventory {
    uint64_t units;
    uint32_t pools;
} inventory;

static inventory inventory_of(const layout *venue)
{
    inventory all = {0};
    for (uint32_t i = 0; i < venue->area_count; i++) {
        all.units += venue->areas[i].units;
        all.pools += venue->areas[i].pooled;
    }
    return all;
}

/* Stored sales may have used all this room, so no release reserves less where it can run out. */
static uint32_t chunks_needed(const hf_sale *s, inventory all, uint32_t notices)
{
    const uint64_t per_set = chunks_for(s->max_lines);
    const uint64_t for_all_records =
        2 * per_set * s->max_holds + (uint64_t)PRIVATE_THREADS * s->cached_items;
    /* Each unit can be a line, in both sets of a hold, and each set can waste most of a chunk.
     * Pools can be raised until every record is in use. */
    const uint64_t holds = all.pools ? s->max_holds : least(all.units, s->max_holds);
    const uint64_t for_all_units = 2 * (all.units / CHUNK_LINES + holds) +
                                   (all.pools ? SPARE_HOLDS * per_set : 0) +
                                   (uint64_t)PRIVATE_THREADS * MOST_CACHED_ITEMS;
    const uint64_t in_transit = (notices + CHANGES_IN_FLIGHT) * per_set;
    return (uint32_t)least(least(for_all_records, for_all_units) + in_transit, MOST_CHUNKS);
}

/* By buyer, a hold can have a buyer's entry, a spilled key and a path in the buyer's set. Each
 * line, in either of its sets, can have a count for its tariff. */
static uint64_t entries_needed(const hf_sale *s, const hf_sale_options *o)
{
    uint64_t limited = 0;
    for (uint32_t i = 0; i < o->tariff_count; i++)
        limited += o->tariffs[i].buyer_limit != 0;
    const uint64_t holds = s->max_holds;
    const uint64_t lines = holds * INLINE_LINES + (uint64_t)s->chunk_supply.capacity * CHUNK_LINES;
    const uint64_t spare = FEWEST_SPARE_ENTRIES + SPARE_ENTRIES_PER_HOLD * holds;
    return (s->by_buyer ? 2 + trie_levels(s) : 1) * holds + least(2 * limited * holds, lines) +
           (uint64_t)PRIVATE_THREADS * s->cached_items + least(spare, MOST_SPARE_ENTRIES);
}

/* Gives each tariff the audience with its channels, and returns how many audiences there are. The
 * first is always that of channel 0. `rules` may be NULL. */
static uint32_t find_audiences(const hf_sale_options *o, uint32_t *audiences, tariff_rules *rules)
{
    uint32_t count = 1;
    for (uint32_t i = 0; i < o->tariff_count; i++) {
        const hf_tariff *tariff = &o->tariffs[i];
        uint32_t at = 0;
        while (at < count &&
               channels_or_default(audiences[at]) != channels_or_default(tariff->channels))
            at++;
        if (at == MOST_AUDIENCES)
            audiences[--at] = ALL_CHANNELS;
        else if (at == count)
            audiences[count++] = tariff->channels;
        if (rules && (tariff->buyer_limit || tariff->channels))
            rules[i] = (tariff_rules){tariff->buyer_limit, tariff->channels, at};
    }
    return count;
}

static void copy_settings(hf_sale *s, const hf_sale_options *o, const layout *venue, inventory all)
{
    s->layout = venue;
    s->group_area = venue->group_area;
    s->fingerprint = venue->fingerprint;
    s->seat_count = venue->seat_count;
    s->tariff_count = o->tariff_count ? o->tariff_count : 1;
    s->quota_count = o->quota_count;
    s->scope_count = 1 + venue->area_count + o->quota_count;
    s->buyer_limit = o->buyer_limit;
    for (uint32_t i = 0; i < o->tariff_count; i++)
        s->has_tariff_limits |= o->tariffs[i].buyer_limit != 0;
    s->needs_buyer = o->buyer_limit || s->has_tariff_limits;
    s->index_buyers = o->index_buyers;
    s->by_buyer = s->needs_buyer || o->index_buyers;
    s->max_lifetime_ms = o->max_lifetime_ms;
    s->longest_ttl_ms = o->max_lifetime_ms ? o->max_lifetime_ms : UINT32_MAX;
    s->max_holds = o->max_holds ? o->max_holds : default_max_holds(all.units);
    s->max_holds_is_default = !o->max_holds;
    s->seed = o->seed;
    s->max_lines = o->max_lines ? o->max_lines : DEFAULT_LINES;
    s->max_attempts = o->max_attempts ? o->max_attempts : DEFAULT_ATTEMPTS;
    s->venue = (hf_venue *)o->venue;
    s->allocator = o->allocator;
}

/* Every count and size that follows from the settings. */
static void size_up(hf_sale *s, const hf_sale_options *o, inventory all)
{
    for (uint32_t i = 0; i < s->layout->segment_count; i++) {
        const span seats = s->layout->segments[i].seats;
        if (seats.end - seats.first > s->longest_segment)
            s->longest_segment = seats.end - seats.first;
    }
    for (uint32_t i = 0; i < o->tariff_count; i++)
        if (o->tariffs[i].quota_count > s->most_quotas)
            s->most_quotas = o->tariffs[i].quota_count;
    uint32_t plain = 0;
    while (!s->by_buyer && plain < s->tariff_count &&
           (!o->tariff_count || !o->tariffs[plain].quota_count))
        plain++;
    atomic_init(&s->plain_tariffs, plain);
    s->audience_count = find_audiences(o, (uint32_t[MOST_AUDIENCES]){0}, NULL);
    s->deadline_tree_count = (uint32_t)least(1 + all.pools + o->quota_count, MOST_DEADLINE_TREES);
    while (s->bucket_mask < s->max_holds / (s->has_tariff_limits ? 1 : 3))
        s->bucket_mask = 2 * s->bucket_mask + 1;

    const size_t state_bytes = sizeof(thread_state) + s->scope_count * sizeof(counter_share);
    s->thread_cells = (uint32_t)CELLS_FOR(state_bytes) + 1;
    s->cached_items = (uint32_t)least(s->max_holds / HOLDS_PER_CACHED_ITEM, MOST_CACHED_ITEMS);
    s->record_supply.capacity = s->max_holds;
    s->chunk_supply.capacity = chunks_needed(s, all, o->max_expired);
    s->chunk_supply.cells = CELLS_FOR(sizeof(chunk));
    s->entry_supply.capacity = (uint32_t)least(entries_needed(s, o), LINK_ITEM_MASK);
    s->entry_supply.cells = CELLS_FOR(sizeof(entry));
    s->notice_supply.capacity = o->max_expired + 1; /* one is the queue's dummy */
    s->notice_supply.cells = CELLS_FOR(sizeof(notice));
}

/* The overflow state lies at the far end of the heap, since few sales ever write to it. */
static uint64_t heap_bytes(const hf_sale *s)
{
    uint64_t cells = (uint64_t)(PRIVATE_THREADS + 1) * s->thread_cells;
    const item_supply *supplies[] = {&s->chunk_supply, &s->entry_supply, &s->notice_supply};
    for (size_t i = 0; i < sizeof supplies / sizeof(item_supply *); i++)
        cells += (uint64_t)supplies[i]->capacity * supplies[i]->cells;
    const uint64_t bytes = cells * CELL_BYTES;
    return bytes + (HEAP_ON_FIRST_PAGE - bytes) % PAGE_BYTES;
}

/* Gives `count` trees of one shape their nodes. */
static void take_trees(bump_allocator *from, bounds_tree *trees, uint32_t count, tree_kind kind,
                       uint32_t leaves)
{
    bounds_tree shaped;
    const size_t size = hfi_tree_shape(&shaped, kind, leaves);
    _Atomic uint64_t *nodes = bump_take(from, (uint64_t)count * size, sizeof *nodes);
    for (uint32_t i = 0; nodes && i < count; i++) {
        trees[i] = shaped;
        trees[i].nodes = nodes + i * size;
    }
}

static uint32_t record_leaves(const hf_sale *s)
{
    return (s->max_holds + RECORDS_PER_LEAF - 1) / RECORDS_PER_LEAF;
}

static uint32_t choosable_pools(const layout *venue)
{
    uint32_t end = 0;
    for (uint32_t i = 0; i < venue->category_count; i++)
        if (venue->categories[i].pools.end > end)
            end = venue->categories[i].pools.end;
    return end;
}

static void lay_out_the_rest(bump_allocator *from, hf_sale *s, const hf_sale_options *o)
{
    bounds_tree shaped;
    s->tariff_rules = bump_take(from, s->tariff_count, sizeof *s->tariff_rules);
    s->channels = bump_take(from, 1, sizeof *s->channels + s->seat_count);
    s->packing_nodes =
        bump_take(from, 2 * hfi_tree_shape(&shaped, TREE_OF_SETS, choosable_pools(s->layout)),
                  sizeof *s->packing_nodes);
    s->joint_members = bump_take(from, s->max_holds, sizeof *s->joint_members);
    if (!o->max_waiting_lists)
        return;
    const uint64_t lists = o->max_waiting_lists;
    const uint64_t nodes = hfi_tree_shape(&shaped, TREE_OF_MAXIMA, record_leaves(s));
    s->waiting = bump_take(from, 1, sizeof *s->waiting + lists * sizeof *s->waiting->lines);
    shaped.nodes = bump_take(from, lists * nodes, sizeof *shaped.nodes);
    if (s->waiting) {
        s->waiting->first_tree = shaped;
        s->waiting->capacity = o->max_waiting_lists;
        s->waiting->strict = o->strict_waiting;
    }
}

/* Runs twice: to measure, with a draft for `s`, and then on the block, with `s` inside it. */
static void lay_out(bump_allocator *from, hf_sale *s, const hf_sale_options *o)
{
    const layout *venue = s->layout;
    uint64_t draws = 0;
    for (uint32_t i = 0; i < o->tariff_count; i++)
        draws += o->tariffs[i].quota_count;
    const uint64_t seating_nodes =
        hfi_tree_shape(&s->run_lengths, TREE_OF_SETS, venue->segment_count) * SEATING_ORDERS *
        s->audience_count;

    s->overflow_state = bump_take(from, heap_bytes(s), 1);
    (void)bump_take(from, 1, sizeof *s + s->deadline_tree_count * sizeof *s->deadlines);
    s->tariffs = bump_take(from, s->tariff_count, sizeof *s->tariffs);
    s->tariff_scopes = bump_take(from, draws, sizeof *s->tariff_scopes);
    s->counters = bump_take(from, s->scope_count, sizeof *s->counters);
    s->seats = bump_take(from, s->seat_count, sizeof *s->seats);
    s->seat_groups = bump_take(from, (s->seat_count + SEATS_PER_GROUP - 1) / SEATS_PER_GROUP,
                               sizeof *s->seat_groups);
    s->run_lengths.nodes = bump_take(from, seating_nodes, sizeof *s->run_lengths.nodes);
    s->score_nodes =
        bump_take(from, venue->seat_rank ? seating_nodes * SCORE_TREES : 0, sizeof *s->score_nodes);
    take_trees(from, &s->pool_room, choosable_pools(venue) != 0, TREE_OF_CEILINGS,
               choosable_pools(venue));
    take_trees(from, s->deadlines, s->deadline_tree_count, TREE_OF_MAXIMA, record_leaves(s));
    s->buckets = bump_take(from, s->bucket_mask + 1, sizeof *s->buckets);
    s->records = bump_take(from, s->max_holds, sizeof *s->records);
    lay_out_the_rest(from, s, o);
}

/* Seated areas need no deadline tree, so up to fifteen pools and quotas have one each. */
static void open_counter(hf_sale *s, uint32_t scope, uint32_t limit, uint32_t *opened)
{
    atomic_init(&s->counters[scope].mode, mode_new(limit, 0).bits);
    atomic_init(&s->counters[scope].listed_limit, limit);
    s->counters[scope].deadline_tree = 1 + (*opened)++ % (MOST_DEADLINE_TREES - 1);
}

static void open_counters(hf_sale *s, const hf_sale_options *o)
{
    const layout *venue = s->layout;
    uint32_t opened = 0;
    atomic_init(&s->counters[SALE_SCOPE].mode,
                mode_new(o->capacity ? o->capacity : HF_NO_LIMIT, 0).bits);
    for (uint32_t i = 0; i < venue->area_count; i++)
        if (venue->areas[i].pooled)
            open_counter(s, area_scope(i), venue->areas[i].units, &opened);
    for (uint32_t i = 0; i < o->quota_count; i++)
        open_counter(s, quota_scope(s, i), o->quota_limits[i], &opened);
    /* A category's only pool needs no index, so giving its units back need not keep one. */
    for (uint32_t i = 0; i < venue->category_count; i++) {
        const span pools = venue->categories[i].pools;
        for (uint32_t at = pools.first; pools.end - pools.first > 1 && at < pools.end; at++)
            s->counters[area_scope(venue->category_pools[at])].pool_leaf = at + 1;
    }
    for (uint32_t i = 0, at = 0; i < o->tariff_count; i++) {
        s->tariffs[i] = (span){at, at + o->tariffs[i].quota_count};
        for (uint32_t q = 0; q < o->tariffs[i].quota_count; q++)
            s->tariff_scopes[at++] = quota_scope(s, o->tariffs[i].quotas[q]);
    }
}

static item_field heap_field(const hf_sale *s, size_t offset)
{
    return (item_field){(char *)heap_item(s, 1) + offset, -CELL_BYTES};
}

static void open_supplies(hf_sale *s)
{
    s->record_supply.returned.next = (item_field){(char *)&s->records->next_free, sizeof(record)};
    s->chunk_supply.returned.next = heap_field(s, offsetof(chunk, next_free));
    s->entry_supply.returned.next = heap_field(s, offsetof(entry, next_free));
    s->notice_supply.returned.next = heap_field(s, offsetof(notice, next_free));
    s->notices.next = heap_field(s, offsetof(notice, next));
    const uint32_t dummy = s->notice_supply.cells;
    atomic_init(&s->notice_supply.issued, 1);
    atomic_init(&s->heap_cells, dummy);
    atomic_init(&s->notices.head, dummy);
    atomic_init(&s->notices.tail, dummy);
}

static void open_sale(hf_sale *s, const hf_sale_options *o, inventory all)
{
    open_counters(s, o);
    open_supplies(s);
    (void)find_audiences(o, s->channels->audiences, s->tariff_rules);
    if (s->audience_count > 1 || s->has_tariff_limits || s->waiting)
        rules_begin(s);
    atomic_init(&s->area_limits, all.units);
    atomic_init(&s->threads_end, 1);
    s->time = hfi_timeline_start(o->group ? hfi_group_clock(o->group) : o->clock);
    /* Ids give generation_seed away, so it must say nothing of the buckets' secret. No caller can
     * see which bucket a buyer has, so that secret stays random in a sale with a seed. */
    const hash_secret root = hfi_hash_secret();
    s->secret = hfi_pair_secret(&root);
    s->generation_seed = hfi_hash_bytes(o->seed ? &(hash_secret){.k0 = o->seed} : &root, "", 0);
    if (!o->allocator.allocate)
        hfi_prefer_huge_pages((void *)s->seats, s->seat_count * sizeof *s->seats);
}

hf_status hf_sale_create(const hf_sale_options *options, hf_sale **sale, hf_error *error)
{
    if (!options || !sale)
        return hfi_fail(error, HF_INVALID, "options or sale is NULL");
    if (hfi_check_options(options, error) != HF_OK)
        return HF_INVALID;
    const layout *venue = hfi_venue_retain(options->venue);
    if (!venue)
        return hfi_fail(error, HF_NO_MEMORY, "no memory to arrange the venue");
    const inventory all = inventory_of(venue);
    hf_sale draft = {0};
    bump_allocator measure = {0};
    copy_settings(&draft, options, venue, all);
    size_up(&draft, options, all);
    lay_out(&measure, &draft, options);
    const uint64_t size = measure.used + CACHE_PAIR;
    if (heap_bytes(&draft) / CELL_BYTES > LINK_ITEM_MASK) {
        hf_venue_destroy((hf_venue *)options->venue);
        return hfi_fail(error, HF_INVALID,
                        "so many tariffs with a buyer limit need a lower max_holds");
    }
    char *block = size == (size_t)size ? hfi_allocate(&options->allocator, (size_t)size) : NULL;
    if (!block) {
        hf_venue_destroy((hf_venue *)options->venue);
        return hfi_fail(
            error, HF_NO_MEMORY,
            "no memory to reserve %llu bytes; a lower max_holds or max_expired needs less",
            (unsigned long long)size);
    }
    bump_allocator from = bump_over(block);
    hf_sale *made = memcpy(from.base + heap_bytes(&draft), &draft, sizeof draft);
    lay_out(&from, made, options);
    made->block = block;
    made->block_size = (size_t)size;
    open_sale(made, options, all);
    const hf_status answer = options->group ? hf_group_add(options->group, made, error) : HF_OK;
    if (answer != HF_OK) {
        hfi_sale_free(made);
        return answer;
    }
    *sale = made;
    return HF_OK;
}

void hf_sale_destroy(hf_sale *sale)
{
    if (sale && sale->member)
        hfi_group_destroy_sale(sale);
    else if (sale)
        hfi_sale_free(sale);
}

const hf_venue *hf_sale_venue(const hf_sale *sale)
{
    return sale ? sale->venue : NULL;
}
