/* Making and destroying a group, and its sales' part in that. */
#include "sale/group/group.h"

#include "base/bump.h"
#include "base/status.h"
#include "sale/group/members.h"
#include "sale/lifecycle/expiry.h"
#include "sale/lifecycle/joint.h"

enum {
    DEFAULT_BUNDLES = 1 << 18
};

/* Runs twice: to measure, with `g` NULL, and then on the block. Each writer has a block to start
 * in, and may always move on to one more. */
static void lay_out_feed(bump_allocator *from, hf_group *g, size_t feed_bytes)
{
    const size_t block_bytes = BLOCK_WORDS * sizeof(uint64_t);
    const uint32_t most_jumps = (uint32_t)((feed_bytes + block_bytes - 1) / block_bytes);
    const uint32_t blocks = most_jumps + 2 * FEED_WRITERS;
    _Atomic uint64_t *words = bump_take(from, blocks, block_bytes);
    feed *f =
        bump_take(from, 1, sizeof *f); /* after the words, which are prefetched past their end */
    _Atomic uint32_t *next_free = bump_take(from, blocks, sizeof *next_free);
    hf_line *lines = bump_take(from, BLOCK_WORDS - WORD_LINES, sizeof *lines);
    if (!g)
        return;
    g->feed = f;
    g->lines = lines;
    g->epoch = FIRST_EPOCH;
    atomic_init(&f->epoch, FIRST_EPOCH);
    f->words = words;
    f->block_count = blocks;
    f->most_jumps = most_jumps;
    f->free_blocks.next = (item_field){(char *)next_free, sizeof *next_free};
    atomic_init(&f->blocks_issued, FEED_WRITERS);
    for (uint32_t i = 0; i < FEED_WRITERS; i++) {
        g->cursors[i] = (log_cursor){.position = i * BLOCK_WORDS, .taken_proposal = UINT64_MAX};
        atomic_init(&f->writers[i].tail, (uint64_t)i * BLOCK_WORDS);
        f->writers[i].feed = f;
        f->writers[i].block_end = (i + 1) * BLOCK_WORDS;
    }
}

/* The same for the whole block, which starts with the hf_group. */
static hf_group *lay_out(bump_allocator *from, const hf_group_options *options)
{
    const uint32_t bundles = options->max_bundles ? options->max_bundles : DEFAULT_BUNDLES;
    hf_group *g = bump_take(from, 1, sizeof *g);
    if (options->feed_bytes)
        lay_out_feed(from, g, options->feed_bytes);
    joint *joints = bump_take(from, bundles, sizeof *joints);
    if (g) {
        g->bundles.joints = joints;
        g->bundles.capacity = bundles;
        g->bundles.returned.next = (item_field){(char *)&joints->next_free, sizeof *joints};
    }
    return g;
}

hf_status hf_group_create(const hf_group_options *options, hf_group **group, hf_error *error)
{
    if (!options || !group)
        return hfi_fail(error, HF_INVALID, "options or group is NULL");
    if (options->feed_bytes > HF_GROUP_MAX_FEED_BYTES)
        return hfi_fail(error, HF_INVALID, "feed_bytes is %zu; the most is %zu",
                        options->feed_bytes, HF_GROUP_MAX_FEED_BYTES);
    if (!allocator_is_valid(&options->allocator))
        return hfi_fail(error, HF_INVALID, "an allocator needs both allocate and release");
    if (options->max_bundles > HF_GROUP_MAX_BUNDLES)
        return hfi_fail(error, HF_INVALID, "max_bundles is %u; the most is %u",
                        options->max_bundles, HF_GROUP_MAX_BUNDLES);
    bump_allocator measure = {0};
    (void)lay_out(&measure, options);
    const size_t size = (size_t)measure.used + CACHE_PAIR;
    char *block = hfi_allocate(&options->allocator, size);
    bump_allocator from = block ? bump_over(block) : measure;
    hf_group *g = lay_out(&from, options);
    if (!g || !hfi_mutex_init(&g->lock)) {
        hfi_release(&options->allocator, block, size);
        return hfi_fail(error, HF_NO_MEMORY, "no memory to reserve %zu bytes", size);
    }
    g->clock = options->clock;
    g->allocator = options->allocator;
    g->block = block;
    g->size = size;
    g->mirror.allocator = &g->allocator;
    g->batch.number = options->first_batch ? options->first_batch - 1 : 0;
    *group = g;
    return HF_OK;
}

/* The sales of a destroyed group still use its feed and its bundles, so the last of them frees it.
 */
static void unlock_and_free_if_unused(hf_group *group)
{
    const bool unused = group->is_destroyed && !group->members;
    hfi_mutex_unlock(&group->lock);
    if (unused) {
        const hf_allocator allocator = group->allocator;
        hfi_mutex_destroy(&group->lock);
        hfi_release(&allocator, group->block, group->size);
    }
}

void hf_group_destroy(hf_group *group)
{
    if (!group)
        return;
    hfi_mutex_lock(&group->lock);
    group->is_destroyed = true;
    if (group->feed)
        STORE(&group->feed->stopped, true, SEQ_CST);
    hfi_members_note_quiet(group);
    hfi_members_free(&group->destroyed);
    hfi_members_free(&group->last_read);
    for (uint32_t i = 0; i < FEED_WRITERS; i++)
        array_release(&group->cursors[i].step, &group->allocator);
    hfi_mirror_release(&group->mirror);
    array_release(&group->reports, &group->allocator);
    array_release(&group->outgrown_words, &group->allocator);
    array_release(&group->sorted, &group->allocator);
    unlock_and_free_if_unused(group);
}

hf_clock hfi_group_clock(const hf_group *group)
{
    return group->clock;
}

hf_status hf_group_add(hf_group *group, hf_sale *sale, hf_error *error)
{
    if (!group || !sale)
        return hfi_fail(error, HF_INVALID, "the group or the sale is NULL");
    if (sale->member)
        return hfi_fail(error, HF_INVALID, "the sale is in a group already");
    const hf_clock clock = sale->time.clock;
    if (clock.now_ms != group->clock.now_ms ||
        (clock.now_ms && clock.context != group->clock.context))
        return hfi_fail(error, HF_INVALID, "the sale's clock is not the group's");
    hfi_mutex_lock(&group->lock);
    const bool added = hfi_member_add(group, sale);
    hfi_mutex_unlock(&group->lock);
    return added ? HF_OK : hfi_fail(error, HF_NO_MEMORY, "no memory to add the sale to its group");
}

static void release_bundles(hf_sale *sale)
{
    call c = call_begin(sale);
    for (uint32_t i = 0, end = records_end(sale); i < end; i++) {
        const record *r = &sale->records[i];
        while (status_load(r).bits & STATUS_JOINT) {
            const hf_hold_id id = LOAD(&r->body.id, ACQUIRE);
            const status seen = hfi_expire_if_due(&c, id);
            if (status_is_part(seen))
                (void)hfi_end_any(&c, id, seen, RELEASED);
        }
    }
}

void hfi_group_destroy_sale(hf_sale *sale)
{
    if (stat_total(sale, STAT_PARTS))
        release_bundles(sale);
    member *m = sale->member;
    hf_group *group = m->group;
    hfi_mutex_lock(&group->lock);
    m->is_destroyed = true;
    m->next_destroyed = group->destroyed;
    group->destroyed = m;
    if (group->is_destroyed || !group->feed) {
        hfi_members_note_quiet(group);
        hfi_members_free(&group->destroyed);
    }
    unlock_and_free_if_unused(group);
}
