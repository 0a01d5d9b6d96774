/* Reading the feed: a batch, its entries, and the state after it. */
#include "sale/group/apply.h"
#include "sale/group/gather.h"
#include "sale/group/members.h"
#include "sale/stock/counter.h"

static bool read_batch(hf_group *g)
{
    g->reports.count = 0;
    g->batch.count = 0;
    g->walk = (state_walk){.number = g->walk.number};
    array_release(&g->outgrown_words, &g->allocator);
    hfi_members_free(&g->last_read);
    size_t unapplied = 0;
    for (uint32_t kind = 0; kind < LOG_KINDS; kind++)
        unapplied += g->gathered[kind];
    if (!unapplied) {
        hfi_mirror_squeeze(&g->mirror);
        g->gathered_from = g->mirror.words.count;
    }
    if (!hfi_gather(g) || !hfi_apply_gathered(g))
        return false;
    for (const member *m = g->destroyed; m; m = m->next_destroyed)
        hfi_member_forget(m);
    g->batch_words = g->mirror.words.items;
    g->last_read = g->destroyed;
    g->destroyed = NULL;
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

static void describe_limit(hf_sale *sale, uint32_t scope, uint64_t mode, hf_feed_entry *out)
{
    *out = (hf_feed_entry){HF_FEED_LIMIT, sale, .limit = mode_limit((counter_mode){mode})};
    out->scope = public_scope(sale, scope, &out->id);
}

ALWAYS_INLINE void describe_hold(hf_group *g, const uint64_t *words, report what,
                                 hf_feed_entry *out)
{
    hf_sale *sale = entry_sale(words);
    const uint64_t epoch_ms = sale->time.epoch_ms;
    const uint64_t now_ms = g->batch.now_ms > epoch_ms ? g->batch.now_ms - epoch_ms : 0;
    const int64_t age_ms = (int64_t)now_ms - (int64_t)words[WORD_START_MS];
    const bool lapsed = what.kind == HF_FEED_EXPIRE || what.kind == HF_FEED_NOTICE_GONE;
    const uint32_t count = entry_words(words) - WORD_LINES;
    /* Field by field, since compilers zero a struct of this size with a slow string instruction. */
    out->kind = what.kind;
    out->sale = sale;
    out->hold.id = words[WORD_SUBJECT];
    out->hold.state = lapsed ? HF_HOLD_EXPIRED : what.sold ? HF_HOLD_SOLD : HF_HOLD_HELD;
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
    out->id = out->limit = 0;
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
    const uint32_t subject = (uint32_t)words[WORD_SUBJECT];
    if (what.kind == HF_FEED_LIMIT)
        describe_limit(entry_sale(words), subject, what.value, out);
    else if (what.kind == HF_FEED_BLOCK || what.kind == HF_FEED_UNBLOCK)
        *out = (hf_feed_entry){what.kind, entry_sale(words), .id = subject};
    else
        describe_hold(group, words, what, out);
    return HF_OK;
}

static bool next_limit_or_block(state_walk *walk, hf_feed_entry *out)
{
    for (; walk->member; walk->member = walk->member->next, walk->index = 0) {
        const member *m = walk->member;
        hf_sale *sale = m->sale;
        while (!m->is_destroyed && walk->index < (uint64_t)sale->scope_count + sale->seat_count) {
            const uint32_t i = (uint32_t)walk->index++;
            if (i < sale->scope_count && !is_seated_area(sale, i)) {
                describe_limit(sale, i, m->modes[i], out);
                return true;
            }
            if (i >= sale->scope_count && m->blocks[i - sale->scope_count].in_force) {
                *out = (hf_feed_entry){HF_FEED_BLOCK, sale, .id = i - sale->scope_count};
                return true;
            }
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
        *cursor = walk->number + 1;
        *walk = (state_walk){*cursor, group->members, .end = group->mirror.words.count};
    }
    const bool found =
        *cursor == walk->number && (next_limit_or_block(walk, out) || next_copy(group, walk, out));
    hfi_mutex_unlock(&group->lock);
    return found ? HF_OK : HF_NOT_FOUND;
}
