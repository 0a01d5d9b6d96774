#include "sale/group/apply_stock.h"

#include "sale/stock/channels.h"
#include "sale/stock/demand.h"

static void add_report(hf_group *g, hf_feed_kind kind, size_t at, uint32_t subject, uint64_t value)
{
    report *reports = g->reports.items;
    reports[g->reports.count++] = (report){at, value, subject, (uint8_t)kind, false};
}

static member *member_at(const hf_group *g, size_t at)
{
    return entry_sale(mirror_entry(&g->mirror, at))->member;
}

static uint32_t subject_at(const hf_group *g, size_t at)
{
    return (uint32_t)mirror_entry(&g->mirror, at)[WORD_SUBJECT];
}

/* ---- limits ---- */

/* Nothing orders a batch's consumes among the calls that set the same limit. So such a limit gets
 * one report, whose value is filled in last, and none of a value that it never had. */
static void consume_units(hf_group *g, size_t at, uint32_t scope, uint64_t units)
{
    reported_limit *l = &member_at(g, at)->limits[scope];
    if (!l->has_net_report) {
        l->before = limit_as_reported(l);
        add_report(g, HF_FEED_LIMIT, at, scope, 0);
        l->has_net_report = true;
    }
    l->consumed += units;
}

void hfi_finish_net_limits(hf_group *g)
{
    report *reports = g->reports.items;
    size_t kept = 0;
    for (size_t i = 0; i < g->reports.count; i++) {
        report r = reports[i];
        reported_limit *l = r.kind == HF_FEED_LIMIT ? &member_at(g, r.at)->limits[r.subject] : NULL;
        if (l && l->has_net_report) {
            l->has_net_report = false;
            if ((r.value = limit_as_reported(l)) == l->before)
                continue;
        }
        reports[kept++] = r;
    }
    g->reports.count = kept;
}

/* A note from a thread that stalled may be older than what has been reported. Epochs wrap, so they
 * are compared by how far they lie behind the counter's own. */
void hfi_apply_limit(hf_group *g, size_t at)
{
    const member *m = member_at(g, at);
    const uint32_t scope = subject_at(g, at);
    const uint64_t noted = mirror_entry(&g->mirror, at)[WORD_VALUE];
    const uint64_t present = mode_load(&m->sale->counters[scope]).bits;
    reported_limit *l = &m->limits[scope];
    if (((present - noted) & MODE_EPOCH_MASK) >= ((present - l->mode) & MODE_EPOCH_MASK))
        return;
    const uint32_t before = limit_as_reported(l);
    l->mode = noted;
    if (!l->has_net_report && limit_as_reported(l) != before)
        add_report(g, HF_FEED_LIMIT, at, scope, limit_as_reported(l));
}

/* ---- blocks ---- */

/* A consumed hold's seat is blocked while it still has the hold's id. */
static bool is_in_force(uint64_t block, uint64_t present)
{
    return block == present || (word_kind(present) == PLAIN && block == consumed_word(present));
}

/* Each block has a word of its own, so the seat shows whether a given block is still in force. An
 * unblock only gives stock back, so it is safe to report as soon as it shows. A block that is over,
 * and is not the highest so far, has been reported already or overlapped one that has. */
void hfi_apply_seat(hf_group *g, size_t at)
{
    const member *m = member_at(g, at);
    const uint32_t seat = subject_at(g, at);
    reported_blocks *reported = &m->blocks[seat];
    const uint64_t present = LOAD(&m->sale->seats[seat], SEQ_CST);
    const uint64_t block = mirror_entry(&g->mirror, at)[WORD_VALUE];
    if (reported->in_force && !is_in_force(reported->in_force, present)) {
        add_report(g, HF_FEED_UNBLOCK, at, seat, 0);
        reported->in_force = 0;
    }
    if (reported->in_force || !block || block & SEAT_CONSUMED ||
        (block != present && block <= reported->highest))
        return;
    add_report(g, HF_FEED_BLOCK, at, seat, 0);
    reported->highest = block > reported->highest ? block : reported->highest;
    if (block == present)
        reported->in_force = block;
    else
        add_report(g, HF_FEED_UNBLOCK, at, seat, 0);
}

void hfi_report_consumed_stock(hf_group *g, size_t at)
{
    const member *m = member_at(g, at);
    const uint64_t *copy = mirror_entry(&g->mirror, at);
    const line *lines = (const line *)&copy[WORD_LINES];
    const uint32_t count = entry_words(copy) - WORD_LINES;
    need needs[most_needs(m->sale, count)];
    demand had = demand_new(needs);
    demand_add(&had, m->sale, lines, count, 1, GENERAL);
    FOR_EACH_NEED(n, &had, consume_units(g, at, n->scope, (uint64_t)n->units));
    for (const line *l = lines; l < lines + count; l++) {
        if (line_is_pool(*l))
            continue;
        /* The seat may have had an earlier block, or a later one, since the last read. */
        uint64_t *in_force = &m->blocks[line_seat(*l)].in_force;
        if (!*in_force)
            add_report(g, HF_FEED_BLOCK, at, line_seat(*l), 0);
        if (!*in_force || !is_in_force(*in_force, LOAD(&m->sale->seats[line_seat(*l)], SEQ_CST)))
            *in_force = consumed_word(copy[WORD_SUBJECT]);
    }
}

/* ---- channels ----
 *
 * They depend on no other change, so it is safe to report what the sale has by now. */

void hfi_apply_assign(hf_group *g, size_t at)
{
    const member *m = member_at(g, at);
    const uint32_t seat = subject_at(g, at), channel = assigned_channel(m->sale, seat);
    if (channel != m->channels[seat])
        add_report(g, HF_FEED_ASSIGN, at, seat, channel);
    m->channels[seat] = (uint8_t)channel;
}

void hfi_apply_merge(hf_group *g, size_t at)
{
    const member *m = member_at(g, at);
    const uint32_t from = subject_at(g, at);
    const merge present = merge_load(m->sale, from);
    if ((present.bits ^ m->merges[from]) & ~(uint64_t)MERGE_SEALED)
        add_report(g, HF_FEED_MERGE, at, from, present.bits);
    m->merges[from] = present.bits;
}
