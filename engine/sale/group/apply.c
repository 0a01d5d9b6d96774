/* The logs of different threads come in no useful order. So the entries are applied kind by kind,
 * in the order of a hold's life: new holds, changes of lines, renewals, confirms and endings,
 * notices. Each is compared with the mirror, and only what is new in it is reported. */
#include "sale/group/apply.h"

#include "sale/stock/counter.h"

#include <stdlib.h>

/* A note of a record can give a renewal, a confirm and a cancel; that of a seat can give an
 * unblock, a block and an unblock; a change can give a renewal, a confirm and itself. */
enum {
    MOST_REPORTS_PER_ENTRY = 3
};

ALWAYS_INLINE void add_report(hf_group *g, hf_feed_kind kind, size_t at)
{
    report *reports = g->reports.items;
    reports[g->reports.count++] = report_of(&g->mirror, kind, at);
}

static hold_summary summary_of(const uint64_t *words)
{
    return (hold_summary){words[WORD_STATE]};
}

ALWAYS_INLINE mirror_slot *slot_for(const hf_group *g, const uint64_t *words)
{
    return mirror_find(&g->mirror, entry_sale(words), words[WORD_SUBJECT]);
}

/* The copy of the entry's hold, if that is live and held. */
ALWAYS_INLINE uint64_t *held_copy(const hf_group *g, const mirror_slot *slot)
{
    uint64_t *copy = slot->id ? mirror_entry(&g->mirror, slot->at) : NULL;
    return copy && entry_kind(copy) == MIRROR_HOLD && !(copy[WORD_STATE] & SUMMARY_SOLD) ? copy
                                                                                         : NULL;
}

/* ---- holds ---- */

static void apply_hold(hf_group *g, size_t at)
{
    mirror_keep(&g->mirror, slot_for(g, mirror_entry(&g->mirror, at)), at);
    add_report(g, HF_FEED_HOLD, at);
}

static void report_renewal(hf_group *g, const mirror_slot *slot, uint64_t due_ms)
{
    uint64_t *copy = held_copy(g, slot);
    if (copy && due_ms > copy[WORD_VALUE]) {
        copy[WORD_VALUE] = due_ms;
        add_report(g, HF_FEED_RENEW, slot->at);
    }
}

static void report_confirm(hf_group *g, const mirror_slot *slot)
{
    uint64_t *copy = held_copy(g, slot);
    if (copy) {
        copy[WORD_STATE] |= SUMMARY_SOLD;
        add_report(g, HF_FEED_CONFIRM, slot->at);
    }
}

/* False if it is not yet this change's turn. The hold is there: it came before its change. */
static bool apply_change(hf_group *g, size_t at)
{
    uint64_t *words = mirror_entry(&g->mirror, at);
    mirror_slot *slot = slot_for(g, words);
    const uint64_t *copy = mirror_entry(&g->mirror, slot->at);
    if (summary_revision(summary_of(words)) != next_revision(summary_revision(summary_of(copy))))
        return false;
    report_renewal(g, slot, words[WORD_VALUE]);
    if (words[WORD_STATE] & SUMMARY_WAS_SOLD)
        report_confirm(g, slot);
    words[WORD_VALUE] = copy[WORD_VALUE];
    mirror_keep(&g->mirror, slot, at);
    add_report(g, HF_FEED_CHANGE, at);
    return true;
}

static void apply_notice_gone(hf_group *g, size_t at)
{
    mirror_slot *slot = slot_for(g, mirror_entry(&g->mirror, at));
    if (slot->id && entry_kind(mirror_entry(&g->mirror, slot->at)) == MIRROR_NOTICE) {
        add_report(g, HF_FEED_NOTICE_GONE, slot->at);
        hfi_mirror_remove(&g->mirror, slot);
    }
}

/* A note is passed over unless the mirror has its hold at the same revision. If the note is older,
 * the change or the ending that followed it has told all. If it is newer, the hold or its latest
 * change belongs to the next batch, and so does whatever was done to it after that. */
static void apply_record(hf_group *g, size_t at)
{
    const uint64_t *words = mirror_entry(&g->mirror, at);
    const hold_summary noted = summary_of(words);
    mirror_slot *slot = slot_for(g, words);
    uint64_t *copy = slot->id ? mirror_entry(&g->mirror, slot->at) : NULL;
    if (!copy || summary_revision(noted) != summary_revision(summary_of(copy)))
        return;
    report_renewal(g, slot, words[WORD_VALUE]);
    if (noted.bits & SUMMARY_SOLD)
        report_confirm(g, slot);
    const ending how = summary_ending(noted);
    if (how != NOT_ENDED && entry_kind(copy) == MIRROR_HOLD) {
        add_report(g,
                   how == RELEASED    ? HF_FEED_RELEASE
                   : how == CANCELLED ? HF_FEED_CANCEL
                                      : HF_FEED_EXPIRE,
                   slot->at);
        if (how == LAPSED && keeps_notices(entry_sale(words)))
            entry_set_kind(copy, MIRROR_NOTICE);
        else
            hfi_mirror_remove(&g->mirror, slot);
    }
    if (noted.bits & SUMMARY_NO_NOTICE)
        apply_notice_gone(g, at);
}

/* ---- limits and blocks ---- */

/* A note from a thread that stalled may be older than what has been reported. Epochs wrap, so they
 * are compared by how far they lie behind the counter's own. */
static void apply_limit(hf_group *g, size_t at)
{
    const uint64_t *words = mirror_entry(&g->mirror, at);
    const hf_sale *sale = entry_sale(words);
    uint64_t *reported = &sale->member->modes[words[WORD_SUBJECT]];
    const counter_mode before = {*reported}, noted = {words[WORD_VALUE]};
    const uint32_t present = mode_epoch(mode_load(&sale->counters[words[WORD_SUBJECT]]));
    if (present - mode_epoch(noted) >= present - mode_epoch(before))
        return;
    *reported = noted.bits;
    if (mode_limit(noted) != mode_limit(before))
        add_report(g, HF_FEED_LIMIT, at);
}

/* Each block has a word of its own, so the seat shows whether a given block is still in force. An
 * unblock only gives stock back, so it is safe to report as soon as it shows. A block that is over,
 * and is not the highest so far, has been reported already or overlapped one that has. */
static void apply_seat(hf_group *g, size_t at)
{
    const uint64_t *words = mirror_entry(&g->mirror, at);
    const hf_sale *sale = entry_sale(words);
    reported_blocks *reported = &sale->member->blocks[words[WORD_SUBJECT]];
    const uint64_t present = LOAD(&sale->seats[words[WORD_SUBJECT]], SEQ_CST);
    const uint64_t block = words[WORD_VALUE];
    if (reported->in_force && reported->in_force != present) {
        add_report(g, HF_FEED_UNBLOCK, at);
        reported->in_force = 0;
    }
    if (reported->in_force || !block || (block != present && block <= reported->highest))
        return;
    add_report(g, HF_FEED_BLOCK, at);
    reported->highest = block > reported->highest ? block : reported->highest;
    if (block == present)
        reported->in_force = block;
    else
        add_report(g, HF_FEED_UNBLOCK, at);
}

/* ---- the order ---- */

ALWAYS_INLINE void apply_each(hf_group *g, log_kind kind, void (*apply)(hf_group *, size_t))
{
    size_t left = g->gathered[kind];
    for (size_t at = g->gathered_from; left; at += entry_words(mirror_entry(&g->mirror, at)))
        if (entry_kind(mirror_entry(&g->mirror, at)) == kind) {
            apply(g, at);
            left--;
        }
}

/* WORD_STATE puts changes in the order of their revisions, and seats and limits in that of their
 * calls. */
typedef struct sorted_entry {
    uint64_t state;
    size_t at;
} sorted_entry;

static void add_to_sorted(hf_group *g, size_t at)
{
    sorted_entry *sorted = g->sorted.items;
    sorted[g->sorted.count++] = (sorted_entry){mirror_entry(&g->mirror, at)[WORD_STATE], at};
}

static int compare_states(const void *a, const void *b)
{
    const sorted_entry *x = a, *y = b;
    return x->state != y->state ? (x->state > y->state ? 1 : -1)
                                : (x->at > y->at) - (x->at < y->at);
}

static sorted_entry *sort_entries(hf_group *g, log_kind kind)
{
    g->sorted.count = 0;
    apply_each(g, kind, add_to_sorted);
    if (g->sorted.count)
        qsort(g->sorted.items, g->sorted.count, sizeof(sorted_entry), compare_states);
    return g->sorted.items;
}

static void apply_sorted(hf_group *g, log_kind kind, void (*apply)(hf_group *, size_t))
{
    const sorted_entry *sorted = sort_entries(g, kind);
    for (size_t i = 0; i < g->sorted.count; i++)
        apply(g, sorted[i].at);
}

/* The second round is for a hold whose revision has wrapped. */
static void apply_changes(hf_group *g)
{
    sorted_entry *sorted = sort_entries(g, LOG_CHANGE);
    size_t waiting = 0;
    for (size_t i = 0; i < g->sorted.count; i++)
        if (!apply_change(g, sorted[i].at))
            sorted[waiting++] = sorted[i];
    for (size_t i = 0; i < waiting; i++)
        (void)apply_change(g, sorted[i].at);
}

/* Renewals come first, since none is reported once its hold is sold or has ended. The note of an
 * ending is left to apply_record, which saves a look-up for most notes. */
static void apply_renewal(hf_group *g, size_t at)
{
    const uint64_t *words = mirror_entry(&g->mirror, at);
    if (summary_ending(summary_of(words)) == NOT_ENDED)
        report_renewal(g, slot_for(g, words), words[WORD_VALUE]);
}

bool hfi_apply_gathered(hf_group *group)
{
    hf_group *g = group;
    size_t entries = 0;
    for (uint32_t kind = 0; kind < LOG_KINDS; kind++)
        entries += g->gathered[kind];
    const size_t to_sort = g->gathered[LOG_CHANGE] + g->gathered[LOG_LIMIT] + g->gathered[LOG_SEAT];
    g->sorted.count = 0;
    if (!array_reserve(&g->reports, &g->allocator, MOST_REPORTS_PER_ENTRY * entries,
                       sizeof(report)) ||
        !array_reserve(&g->sorted, &g->allocator, to_sort, sizeof(sorted_entry)) ||
        !hfi_mirror_reserve_holds(&g->mirror, g->gathered[LOG_HOLD]))
        return false;
    apply_each(g, LOG_HOLD, apply_hold);
    apply_changes(g);
    apply_each(g, LOG_RECORD, apply_renewal);
    apply_each(g, LOG_RECORD, apply_record);
    apply_each(g, LOG_NOTICE_GONE, apply_notice_gone);
    apply_sorted(g, LOG_LIMIT, apply_limit);
    apply_sorted(g, LOG_SEAT, apply_seat);
    memset(g->gathered, 0, sizeof g->gathered);
    g->gathered_from = g->mirror.words.count;
    return true;
}
