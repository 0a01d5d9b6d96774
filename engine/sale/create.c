/* Checking a sale's options and laying it out in one block, most of which stays untouched. */
#include "base/bump.h"
#include "base/memory.h"
#include "base/status.h"
#include "sale/body.h"
#include "sale/counters.h"

#include <string.h>

enum {
    DEFAULT_LINES = 256,
    DEFAULT_ATTEMPTS = 64,
    SPARE_HOLDS = 4096, /* for empty holds, and pools that grow */
    MOST_DEFAULT_HOLDS = 1 << 22,
    SPARE_ENTRIES = 4096, /* for the copies that calls in flight make */
    SHELVED = PRIVATE_LANES * SHELF_ITEMS,
    MOST_CHUNKS = 1 << 24,
};

static hf_status check_tariff(const hf_sale_options *o, uint32_t id, hf_error *error)
{
    const hf_tariff *tariff = &o->tariffs[id];
    bool named[HF_SALE_MAX_QUOTAS] = {false};
    if (tariff->quota_count && !tariff->quotas)
        return hfi_fail(error, HF_INVALID, "the quotas of tariff %u are NULL", id);
    for (uint32_t i = 0; i < tariff->quota_count; i++) {
        const uint32_t quota = tariff->quotas[i];
        if (quota >= o->quota_count)
            return hfi_fail(error, HF_INVALID, "tariff %u draws on quota %u, but there are only %u",
                            id, quota, o->quota_count);
        if (named[quota])
            return hfi_fail(error, HF_INVALID, "tariff %u draws on quota %u twice", id, quota);
        named[quota] = true;
    }
    return HF_OK;
}

static hf_status check_options(const hf_sale_options *o, hf_error *error)
{
    const struct {
        const char *name;
        uint32_t value, most;
    } bounded[] = {
        {"quota_count", o->quota_count, HF_SALE_MAX_QUOTAS},
        {"tariff_count", o->tariff_count, HF_SALE_MAX_TARIFFS},
        {"max_holds", o->max_holds, HF_SALE_MAX_HOLDS},
        {"max_expired", o->max_expired, HF_SALE_MAX_HOLDS},
        {"max_lines", o->max_lines, HF_SALE_MAX_LINES},
    };
    if (!o->venue)
        return hfi_fail(error, HF_INVALID, "the venue is NULL");
    for (size_t i = 0; i < sizeof bounded / sizeof *bounded; i++)
        if (bounded[i].value > bounded[i].most)
            return hfi_fail(error, HF_INVALID, "%s is %u; the most is %u", bounded[i].name,
                            bounded[i].value, bounded[i].most);
    if ((o->quota_count && !o->quota_limits) || (o->tariff_count && !o->tariffs))
        return hfi_fail(error, HF_INVALID, "quota_limits or tariffs is NULL, with a count above 0");
    if (!allocator_is_valid(&o->allocator))
        return hfi_fail(error, HF_INVALID, "an allocator needs both allocate and release");
    for (uint32_t i = 0; i < o->tariff_count; i++)
        if (check_tariff(o, i, error) != HF_OK)
            return HF_INVALID;
    return HF_OK;
}

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* Each unit can be a line, in both sets of a hold, and each set can waste most of a chunk. */
static uint32_t chunks_needed(const hf_sale *s, uint64_t units, bool has_pools, uint32_t notices)
{
    const uint64_t per_set = chunks_for(s->max_lines);
    const uint64_t growth = has_pools ? SPARE_HOLDS * per_set : 0;
    /* Pools can be raised until every record is in use. */
    const uint64_t holds = has_pools ? s->max_holds : least(units, s->max_holds);
    const uint64_t live =
        least(2 * per_set * s->max_holds, 2 * (units / CHUNK_LINES + holds) + growth);
    return (uint32_t)least(live + (notices + 16) * per_set + SHELVED, MOST_CHUNKS);
}

/* Everything but the pointers. */
static void size_up(hf_sale *s, const hf_sale_options *o, const layout *venue)
{
    uint64_t units = 0;
    bool has_pools = false;
    for (uint32_t i = 0; i < venue->area_count; i++) {
        units += venue->areas[i].units;
        has_pools |= venue->areas[i].pooled;
    }
    for (uint32_t i = 0; i < venue->segment_count; i++) {
        const span seats = venue->segments[i].seats;
        if (seats.end - seats.first > s->longest_segment)
            s->longest_segment = seats.end - seats.first;
    }
    s->layout = venue;
    s->seat_area = venue->seat_area;
    s->fingerprint = venue->fingerprint;
    s->seat_count = venue->seat_count;
    s->tariff_count = o->tariff_count ? o->tariff_count : 1;
    s->quota_count = o->quota_count;
    s->scope_count = 1 + venue->area_count + o->quota_count;
    s->buyer_limit = o->buyer_limit;
    s->max_lifetime_ms = o->max_lifetime_ms;
    s->longest_ttl_ms = o->max_lifetime_ms ? o->max_lifetime_ms : UINT32_MAX;
    s->max_holds =
        o->max_holds ? o->max_holds : (uint32_t)least(units + SPARE_HOLDS, MOST_DEFAULT_HOLDS);
    s->max_lines = o->max_lines ? o->max_lines : DEFAULT_LINES;
    s->max_attempts = o->max_attempts ? o->max_attempts : DEFAULT_ATTEMPTS;
    for (uint32_t i = 0; i < o->tariff_count; i++)
        if (o->tariffs[i].quota_count > s->most_quotas)
            s->most_quotas = o->tariffs[i].quota_count;
    while (!o->buyer_limit && s->simple_tariffs < s->tariff_count &&
           (!o->tariff_count || !o->tariffs[s->simple_tariffs].quota_count))
        s->simple_tariffs++;
    s->deadline_tree_count = has_pools || o->quota_count ? DEADLINE_TREES : 1;
    s->lane_size = sizeof(lane) + s->scope_count * sizeof(tally);
    s->lane_size += -s->lane_size % CACHE_PAIR;
    while (s->bucket_mask < s->max_holds / 2)
        s->bucket_mask = 2 * s->bucket_mask + 1;
    s->record_slab.capacity = s->max_holds;
    s->chunk_slab.capacity = chunks_needed(s, units, has_pools, o->max_expired);
    s->entry_slab.capacity = (o->buyer_limit ? 2 : 1) * s->max_holds + SHELVED + SPARE_ENTRIES;
    s->notice_slab.capacity = o->max_expired + 1;
    atomic_init(&s->area_limits, units);
}

static void *take_slab(bump_allocator *from, slab *numbers, size_t size)
{
    numbers->below = bump_take(from, (uint64_t)numbers->capacity + 1, sizeof *numbers->below);
    return bump_take(from, (uint64_t)numbers->capacity + 1, size);
}

static void take_tree(bump_allocator *from, tree *t, tree_kind kind, uint32_t leaves)
{
    const size_t nodes = hfi_tree_shape(t, kind, leaves);
    t->nodes = bump_take(from, nodes, sizeof *t->nodes);
}

static void lay_out_parts(bump_allocator *from, hf_sale *s, const hf_sale_options *o)
{
    uint64_t draws = 0;
    for (uint32_t i = 0; i < o->tariff_count; i++)
        draws += o->tariffs[i].quota_count;
    (void)bump_take(from, 1, sizeof *s);
    s->tariffs = bump_take(from, s->tariff_count, sizeof *s->tariffs);
    s->tariff_quotas = bump_take(from, draws, sizeof *s->tariff_quotas);
    s->scope_trees = bump_take(from, s->scope_count, sizeof *s->scope_trees);
    s->gates = bump_take(from, s->scope_count, sizeof *s->gates);
    s->lanes = bump_take(from, PRIVATE_LANES + 1, s->lane_size);
    s->seats = bump_take(from, s->seat_count, sizeof *s->seats);
    s->watches = bump_take(from, s->seat_count / SEATS_PER_WATCH + 1, sizeof *s->watches);
    for (uint32_t i = 0; i < SEATING_ORDERS; i++)
        take_tree(from, &s->seating[i], TREE_OF_SETS, s->layout->segment_count);
    s->merits_kept = bump_take(from, SEATING_ORDERS, sizeof *s->merits_kept);
    const uint64_t merit_trees = s->layout->seat_rank ? SEATING_ORDERS * MERIT_TREES : 0;
    s->merit_nodes =
        bump_take(from, merit_trees * tree_size(&s->seating[0]), sizeof *s->merit_nodes);
    for (uint32_t i = 0; i < s->deadline_tree_count; i++)
        take_tree(from, &s->deadlines[i], TREE_OF_MAXIMA,
                  (s->max_holds + RECORDS_PER_LEAF - 1) / RECORDS_PER_LEAF);
    s->buckets = bump_take(from, s->bucket_mask + 1, sizeof *s->buckets);
    s->records = take_slab(from, &s->record_slab, sizeof *s->records);
    s->chunks = take_slab(from, &s->chunk_slab, sizeof *s->chunks);
    s->entries = take_slab(from, &s->entry_slab, sizeof *s->entries);
    s->notices = take_slab(from, &s->notice_slab, sizeof *s->notices);
}

static void open_counters(hf_sale *s, const hf_sale_options *o)
{
    const bool capped = o->capacity && o->capacity != HF_NO_LIMIT;
    atomic_init(&s->capacity_mode, capped ? CAPACITY : NO_CAPACITY);
    atomic_init(&s->gates[SALE_SCOPE].word, o->capacity);
    for (uint32_t i = 0; i < s->layout->area_count; i++)
        if (s->layout->areas[i].pooled)
            atomic_init(&s->gates[area_scope(i)].word, s->layout->areas[i].units);
    for (uint32_t i = 0; i < o->quota_count; i++)
        atomic_init(&s->gates[quota_scope(s, i)].word, o->quota_limits[i]);
    for (uint32_t i = 0, at = 0; i < o->tariff_count; i++) {
        s->tariffs[i] = (span){at, at + o->tariffs[i].quota_count};
        for (uint32_t q = 0; q < o->tariffs[i].quota_count; q++)
            s->tariff_quotas[at++] = o->tariffs[i].quotas[q];
    }
}

/* Seated areas need none, so up to fifteen pools and quotas have a tree each. */
static void deal_deadline_trees(hf_sale *s)
{
    for (uint32_t scope = area_scope(0), dealt = 0; scope < s->scope_count; scope++)
        if (scope >= quota_scope(s, 0) || s->layout->areas[scope - area_scope(0)].pooled)
            s->scope_trees[scope] = (uint8_t)(1 + dealt++ % (DEADLINE_TREES - 1));
}

static void open_sale(hf_sale *s, const hf_sale_options *o)
{
    open_counters(s, o);
    deal_deadline_trees(s);
    s->venue = (hf_venue *)o->venue;
    s->allocator = o->allocator;
    s->time = hfi_timeline_start(o->clock);
    /* Ids give the seed away, and it says nothing of the rest. */
    const hash_secret root = hfi_hash_secret();
    s->secret = hfi_pair_secret(&root);
    s->serial_seed = hfi_hash_bytes(&root, "", 0);
    lane_at(s, SHARED_LANE)->mode = LANE_SHARED;
    atomic_init(&s->lanes_used, 1);
    atomic_init(&s->notice_slab.issued, 1);
    atomic_init(&s->notice_head, 1);
    atomic_init(&s->notice_tail, 1);
    if (!o->allocator.allocate)
        hfi_prefer_huge_pages((void *)s->seats, s->seat_count * sizeof *s->seats);
}

hf_status hf_sale_create(const hf_sale_options *options, hf_sale **sale, hf_error *error)
{
    if (!options || !sale)
        return hfi_fail(error, HF_INVALID, "options or sale is NULL");
    if (check_options(options, error) != HF_OK)
        return HF_INVALID;
    const layout *venue = hfi_venue_retain(options->venue);
    if (!venue)
        return hfi_fail(error, HF_NO_MEMORY, "no memory to arrange the venue");
    hf_sale draft = {0};
    bump_allocator measure = {0};
    size_up(&draft, options, venue);
    lay_out_parts(&measure, &draft, options);
    const uint64_t size = measure.used + CACHE_PAIR;
    char *block = size == (size_t)size ? hfi_allocate(&options->allocator, (size_t)size) : NULL;
    if (!block) {
        hf_venue_destroy((hf_venue *)options->venue);
        return hfi_fail(
            error, HF_NO_MEMORY,
            "no memory to reserve %llu bytes; a lower max_holds or max_expired needs less",
            (unsigned long long)size);
    }
    bump_allocator from = bump_over(block);
    hf_sale *made = memcpy(from.base, &draft, sizeof draft);
    lay_out_parts(&from, made, options);
    made->block = block;
    made->block_size = (size_t)size;
    open_sale(made, options);
    *sale = made;
    return HF_OK;
}

void hf_sale_destroy(hf_sale *sale)
{
    if (!sale)
        return;
    const hf_allocator allocator = sale->allocator;
    hf_venue_destroy(sale->venue);
    hfi_release(&allocator, sale->block, sale->block_size);
}

const hf_venue *hf_sale_venue(const hf_sale *sale)
{
    return sale ? sale->venue : NULL;
}
