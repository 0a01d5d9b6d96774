/* Reading the feed: a batch, its entries, and the state after it. */
#include "sale/group/apply.h"
#include "sale/group/gather.h"
#include "sale/group/members.h"
#include "sale/group/parts.h"
#include "sale/stock/channels.h"
#include "sale/stock/counter.h"

static bool read_batch(hf_group *g)
{
    g->reports.count = 0;
    g->batch.count = 0;
    g->walk = (state_walk){0};
    array_release(&g->outgrown_words, &g->allocator);
    hfi_members_free(&g->last_read);
    size_t unapplied = 0;
    for (uint32_t kind = 0; kind < LOG_KINDS; kind++)
        unapplied += g->gathered[kind];
    if (!unapplied) {
        hfi_mirror_squeeze(&g->mirror);
        g->gathered_from = g->mirror.words.count;
    }
    hfi_members_note_quiet(g);
    if (!hfi_gather(g) || !hfi_apply_gathered(g))
        return false;
    hfi_members_retire(g);
    g->batch_words = g->mirror.words.items;
    g->batch = (hf_batch){g->batch.number + (g->reports.count != 0), hf_clock_now_ms(g->clock),
                          g->reports.count};
    return true;
}

hf_status hf_group_read(hf_group *group, hf_batch *batch)
{
    if (!group || !group->feed || !batch)
        return HF_INVALID;
    hfi_mutex_lock(&group->lock);
    const bool read = read_batch(group);
    if (read)
        *batch = group->batch;
    hfi_mutex_unlock(&group->lock);
    return !read ? HF_NO_MEMORY : batch->count ? HF_OK : HF_NOT_FOUND;
}

ALWAYS_INLINE uint64_t batch_time_in(const hf_group *g, const hf_sale *sale)
{
    const uint64_t epoch_ms = sale->time.epoch_ms;
    return g->batch.now_ms > epoch_ms ? g->batch.now_ms - epoch_ms : 0;
}

/* A limit, a block, an unblock, an assign or a merge. */
static void describe_stock(const hf_group *g, hf_sale *sale, report what, hf_feed_entry *out)
{
    *out = (hf_feed_entry){(hf_feed_kind)what.kind, sale, .id = what.subject};
    if (what.kind == HF_FEED_LIMIT) {
        out->scope = public_scope(sale, what.subject, &out->id);
        out->limit = (uint32_t)what.value;
    } else if (what.kind == HF_FEED_ASSIGN) {
        out->channel = (uint32_t)what.value;
    } else if (what.kind == HF_FEED_MERGE) {
        out->channel = merge_into((merge){what.value});
        out->in_ms = ms_between(batch_time_in(g, sale), merge_due_ms((merge){what.value}));
    }
}

static void describe_link(const uint64_t *link, hf_feed_entry *out)
{
    *out = (hf_feed_entry){HF_FEED_BUNDLE, entry_sale(link), .hold.id = link_id(link[WORD_SUBJECT]),
                           .next_part = link_next(link)};
}

ALWAYS_INLINE void describe_hold(hf_group *g, const uint64_t *words, report what,
                                 hf_feed_entry *out)
{
    hf_sale *sale = entry_sale(words);
    const uint64_t now_ms = batch_time_in(g, sale);
    const int64_t age_ms = (int64_t)now_ms - (int64_t)words[WORD_START_MS];
    const bool lapsed = what.kind == HF_FEED_EXPIRE || what.kind == HF_FEED_NOTICE_GONE;
    const uint32_t count = entry_words(words) - WORD_LINES;
    /* Field by field, since compilers zero a struct of this size with a slow string instruction. */
    out->kind = (hf_feed_kind)what.kind;
    out->sale = sale;
    out->hold.id = words[WORD_SUBJECT];
    out->hold.state = lapsed                                ? HF_HOLD_EXPIRED
                      : what.sold                           ? HF_HOLD_SOLD
                      : words[WORD_STATE] & SUMMARY_WAITING ? HF_HOLD_WAITING
                                                            : HF_HOLD_HELD;
    out->hold.revision = summary_revision((hold_summary){words[WORD_STATE]});
    out->hold.buyer = words[WORD_BUYER];
    out->hold.key = words[WORD_KEY];
    out->hold.request_digest = words[WORD_DIGEST];
    out->hold.venue_fingerprint = sale->fingerprint;
    out->hold.age_ms = age_ms > 0 ? (uint64_t)age_ms : 0;
    out->hold.ms_left = lapsed || what.sold ? 0 : ms_between(now_ms, what.value);
    out->hold.line_count = count;
    out->hold.repeat = false;
    out->lines = g->lines;
    out->scope = HF_SCOPE_NONE;
    out->id = out->limit = out->channel = out->in_ms = 0;
    out->next_part = (hf_part_id){0};
    lines_export((const line *)&words[WORD_LINES], count, g->lines);
}

hf_status hf_group_entry(hf_group *group, size_t index, hf_feed_entry *out)
{
    if (!group || !group->feed || !out)
        return HF_INVALID;
    if (index >= group->reports.count)
        return HF_NOT_FOUND;
    const report what = ((const report *)group->reports.items)[index];
    const uint64_t *words = group->batch_words + what.at;
    if (what.kind < HF_FEED_LIMIT || what.kind == HF_FEED_PASSED_ON || what.kind == HF_FEED_CONSUME)
        describe_hold(group, words, what, out);
    else if (what.kind == HF_FEED_BUNDLE)
        describe_link(words, out);
    else
        describe_stock(group, entry_sale(words), what, out);
    return HF_OK;
}

static uint64_t stock_items(const hf_sale *sale)
{
    return (uint64_t)sale->scope_count + 2 * (uint64_t)sale->seat_count + HF_SALE_CHANNELS;
}

/* The report of one of those items, whose kind is 0 if there is nothing to say. */
static report stock_item(const member *m, uint64_t index)
{
    const hf_sale *sale = m->sale;
    uint32_t i = (uint32_t)index;
    if (i < sale->scope_count)
        return (report){.kind = is_seated_area(sale, i) ? 0 : HF_FEED_LIMIT,
                        .subject = i,
                        .value = limit_as_reported(&m->limits[i])};
    i -= sale->scope_count;
    if (i < sale->seat_count)
        return (report){.kind = m->blocks[i].in_force ? HF_FEED_BLOCK : 0, .subject = i};
    i -= sale->seat_count;
    if (i < sale->seat_count)
        return (report){
            .kind = m->channels[i] ? HF_FEED_ASSIGN : 0, .subject = i, .value = m->channels[i]};
    i -= sale->seat_count;
    return (report){.kind = m->merges[i] ? HF_FEED_MERGE : 0, .subject = i, .value = m->merges[i]};
}

static bool next_of_stock(const hf_group *g, state_walk *walk, hf_feed_entry *out)
{
    for (; walk->member; walk->member = walk->member->next, walk->index = 0)
        while (!walk->member->is_destroyed && walk->index < stock_items(walk->member->sale)) {
            const report item = stock_item(walk->member, walk->index++);
            if (item.kind) {
                describe_stock(g, walk->member->sale, item, out);
                return true;
            }
        }
    return false;
}

static bool next_copy(hf_group *g, state_walk *walk, hf_feed_entry *out)
{
    while (walk->at < walk->end) {
        const size_t at = walk->at;
        const uint64_t *words = mirror_entry(&g->mirror, at);
        const bool is_notice = entry_kind(words) == MIRROR_NOTICE;
        walk->at += entry_words(words);
        if (entry_kind(words) == MIRROR_LINK && !entry_sale(words)->member->is_destroyed) {
            describe_link(words, out);
            return true;
        }
        if ((is_notice || entry_kind(words) == MIRROR_HOLD) &&
            !entry_sale(words)->member->is_destroyed) {
            describe_hold(g, words,
                          report_of(&g->mirror, is_notice ? HF_FEED_EXPIRE : HF_FEED_HOLD, at),
                          out);
            return true;
        }
    }
    return false;
}

hf_status hf_group_next_in_state(hf_group *group, uint64_t *cursor, hf_feed_entry *out)
{
    if (!group || !group->feed || !cursor || !out)
        return HF_INVALID;
    hfi_mutex_lock(&group->lock);
    state_walk *walk = &group->walk;
    if (!*cursor) {
        *cursor = ++group->walks;
        *walk = (state_walk){*cursor, group->members, .end = group->mirror.words.count};
    }
    const bool is_current = *cursor == walk->number;
    const bool found =
        is_current && (next_of_stock(group, walk, out) || next_copy(group, walk, out));
    hfi_mutex_unlock(&group->lock);
    return found ? HF_OK : is_current ? HF_NOT_FOUND : HF_CHANGED;
}
