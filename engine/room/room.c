/* Creating a room, and what its operator can do. */
#include "base/bump.h"
#include "base/memory.h"
#include "base/status.h"
#include "room/admission.h"
#include "room/deadlines.h"
#include "room/expiry.h"
#include "room/waiters.h"

enum {
    DEFAULT_MAX_VISITORS = 100000,
    DEFAULT_WAITING_TTL_MS = 60000,
    DEFAULT_ARRIVAL_TTL_MS = 30000,
    DEFAULT_ACTIVE_TTL_MS = 300000,
};

static cell_tree allocate_tree(bump_allocator *from, size_t leaves)
{
    cell_tree t = {0};
    for (size_t nodes = leaves;; nodes = parents_of(nodes)) {
        t.levels[t.height++] = bump_take(from, parents_of(nodes) * FANOUT, sizeof(cell));
        if (nodes == 1 && t.height > 1)
            return t;
    }
}

/* An attempt that has read values from different moments may go one past the last place or slot
 * before it fails, so there is a spare of each. */
static void lay_out_room(bump_allocator *from, uint32_t max_visitors, hf_room *room)
{
    const uint32_t slot_count = (max_visitors + 1) / 2 * 4;
    const size_t place_leaves = parents_of((size_t)max_visitors + 2);
    place *places = bump_take(from, place_leaves * FANOUT, sizeof(place));
    cell *buckets = bump_take(from, max_visitors, sizeof(cell));
    cell *slots = bump_take(from, (size_t)slot_count + 1, sizeof(cell));
    const cell_tree slot_counts = allocate_tree(from, slot_count / SLOTS_PER_LEAF + 1);
    const cell_tree waiting = allocate_tree(from, place_leaves);
    const cell_tree admitted = allocate_tree(from, place_leaves);
    if (!room)
        return;
    room->max_visitors = max_visitors;
    room->slot_count = slot_count;
    room->places = places;
    room->buckets = buckets;
    room->slots = slots;
    room->slot_counts = slot_counts;
    room->waiting_deadlines = waiting;
    room->admitted_deadlines = admitted;
}

static uint32_t or_default(uint32_t value, uint32_t otherwise)
{
    return value ? value : otherwise;
}

static bool rate_is_valid(uint32_t admit_per_second, uint32_t batch)
{
    return admit_per_second && admit_per_second <= HF_ROOM_MAX_RATE && batch <= HF_ROOM_MAX_RATE;
}

static hf_status check_options(const hf_room_options *options, hf_error *error)
{
    if (options->max_visitors > HF_ROOM_MAX_VISITORS)
        return hfi_fail(error, HF_INVALID, "max_visitors is %u; the most is %u",
                        options->max_visitors, HF_ROOM_MAX_VISITORS);
    if (!rate_is_valid(options->admit_per_second, 0))
        return hfi_fail(error, HF_INVALID, "admit_per_second is %u; it must be from 1 to %u",
                        options->admit_per_second, HF_ROOM_MAX_RATE);
    if (options->batch > HF_ROOM_MAX_RATE || options->burst > HF_ROOM_MAX_RATE)
        return hfi_fail(error, HF_INVALID, "batch is %u and burst is %u; the most for each is %u",
                        options->batch, options->burst, HF_ROOM_MAX_RATE);
    if (options->opens_in_ms > ROOM_LAST_MS)
        return hfi_fail(error, HF_INVALID, "opens_in_ms is more than 8 years: give a duration");
    if (!allocator_is_valid(&options->allocator))
        return hfi_fail(error, HF_INVALID, "an allocator needs both allocate and release");
    return HF_OK;
}

static void configure(hf_room *room, const hf_room_options *options)
{
    room->time.base = hfi_timeline_start(options->clock);
    room->index_secret = hfi_hash_secret();
    room->shuffle_secret = options->seed ? (hash_secret){options->seed, 0} : hfi_hash_secret();
    room->opens_ms = options->opens_in_ms;
    room->burst = options->burst;
    room->waiting_ttl_ms = or_default(options->waiting_ttl_ms, DEFAULT_WAITING_TTL_MS);
    room->active_ttl_ms = or_default(options->active_ttl_ms, DEFAULT_ACTIVE_TTL_MS);
    room->arrival_ttl_ms = (uint32_t)min64(
        or_default(options->arrival_ttl_ms, DEFAULT_ARRIVAL_TTL_MS), room->active_ttl_ms);
    atomic_init(&room->rate.word, options->admit_per_second);
    atomic_init(&room->batch.word, or_default(options->batch, 1));
    atomic_init(&room->max_active.word, or_default(options->max_active, HF_ROOM_NO_CAP));
    atomic_init(&room->mean_stay_ms.word, room->active_ttl_ms);
}

hf_status hf_room_create(const hf_room_options *options, hf_room **room, hf_error *error)
{
    if (!options || !room)
        return hfi_fail(error, HF_INVALID, "options and room must not be NULL");
    const hf_status status = check_options(options, error);
    if (status != HF_OK)
        return status;
    const uint32_t max_visitors = or_default(options->max_visitors, DEFAULT_MAX_VISITORS);
    bump_allocator sizes = {.used = CACHE_PAIR};
    (void)bump_take(&sizes, 1, sizeof(hf_room));
    lay_out_room(&sizes, max_visitors, NULL);
    const size_t size = sizes.used;
    char *block = hfi_allocate(&options->allocator, size);
    if (!block)
        return hfi_fail(error, HF_NO_MEMORY, "no memory for a room of %zu bytes", size);

    bump_allocator parts = bump_over(block);
    hf_room *made = bump_take(&parts, 1, sizeof *made);
    lay_out_room(&parts, max_visitors, made);
    made->allocator = options->allocator;
    made->block = block;
    made->block_size = size;
    /* Polls land anywhere in a large room, and would miss the TLB as well as the cache. */
    if (!options->allocator.allocate && max_visitors > DEFAULT_MAX_VISITORS)
        hfi_prefer_huge_pages(block, size);
    configure(made, options);
    *room = made;
    return HF_OK;
}

void hf_room_destroy(hf_room *room)
{
    if (!room)
        return;
    const hf_allocator allocator = room->allocator;
    hfi_release(&allocator, room->block, room->block_size);
}

hf_status hf_room_set_rate(hf_room *room, uint32_t admit_per_second, uint32_t batch)
{
    if (!room || !rate_is_valid(admit_per_second, batch))
        return HF_INVALID;
    room_call c;
    (void)room_call_start(&c, room);
    do {
        (void)hfi_room_begin(&c);
        hfi_rate_change(&c, admit_per_second, or_default(batch, 1));
    } while (!hfi_txn_commit(&c.tx));
    return HF_OK;
}

static hf_status change_setting(hf_room *room, cell *setting, uint32_t value)
{
    room_call c;
    (void)room_call_start(&c, room);
    do {
        (void)hfi_room_begin(&c);
        hfi_rate_checkpoint(&c);
        hfi_txn_set(&c.tx, setting, value);
    } while (!hfi_txn_commit(&c.tx));
    return HF_OK;
}

hf_status hf_room_set_max_active(hf_room *room, uint32_t max_active)
{
    return room ? change_setting(room, &room->max_active, max_active) : HF_INVALID;
}

hf_status hf_room_set_paused(hf_room *room, bool paused)
{
    return room ? change_setting(room, &room->paused, paused) : HF_INVALID;
}

static hf_room_stats read_stats(room_call *c, const rate_state *now)
{
    hf_room *room = c->room;
    return (hf_room_stats){
        .waiting = waiters_count(c),
        .active = now->active,
        .joined = cell_value(&room->joined),
        .admitted = cell_value(&room->admitted),
        .left = cell_value(&room->left),
        .lapsed_waiting = cell_value(&room->lapsed_waiting),
        .lapsed_admitted = cell_value(&room->lapsed_admitted),
        .refused_full = LOAD(&room->refused_full, RELAXED),
        .max_visitors = room->max_visitors,
        .admit_per_second = now->rate,
        .batch = now->batch,
        .max_active = now->max_active,
        .paused = now->paused,
        .opens_in_ms = now->open ? 0 : room->opens_ms - c->now_ms,
        .bytes_reserved = room->block_size,
    };
}

hf_status hf_room_get_stats(hf_room *room, hf_room_stats *out)
{
    if (!room || !out)
        return HF_INVALID;
    room_call c;
    (void)room_call_start(&c, room);
    for (;;) {
        const rate_state now = hfi_room_begin(&c);
        if (deadlines_may_be_due(&c, STAGE_WAITING)) {
            hfi_room_expire_step(&c, STAGE_WAITING);
            (void)hfi_txn_commit(&c.tx);
            continue;
        }
        const hf_room_stats stats = read_stats(&c, &now);
        if (txn_is_valid(&c.tx)) {
            *out = stats;
            return HF_OK;
        }
    }
}
