/* The logs of different threads come in no useful order. So the entries are applied kind by kind,
 * in the order of a hold's life: new holds, changes of lines, renewals, confirms and endings,
 * notices. Each is compared with the mirror, and only what is new in it is reported. */
#include "sale/group/apply.h"

#include "sale/group/apply_stock.h"
#include "sale/group/parts.h"
#include "sale/stock/demand.h"

#include <stdlib.h>

/* A note of a record can give a renewal, a confirm and a cancel; that of a seat can give an
 * unblock, a block and an unblock; a change can give a renewal, a confirm and itself. A part can
 * have a renewal and an outcome with no entry of its own. */
enum {
    MOST_REPORTS_PER_ENTRY = 3,
    MOST_REPORTS_PER_LINK = 2,
};

enum {
    ENTRIES_AT_A_TIME = 32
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

static hf_part_id part_at(const hf_group *g, size_t at)
{
    const uint64_t *copy = mirror_entry(&g->mirror, at);
    return (hf_part_id){entry_sale(copy), copy[WORD_SUBJECT]};
}

static mirror_slot *slot_of(const hf_group *g, hf_part_id part)
{
    return mirror_find(&g->mirror, part.sale, part.id);
}

static bool is_same_part(hf_part_id a, hf_part_id b)
{
    return a.sale == b.sale && a.id == b.id;
}

static void apply_link(hf_group *g, size_t at)
{
    (void)hfi_link_keep(g, at);
    add_report(g, HF_FEED_BUNDLE, at);
}

/* Each part is reported once a batch, and finish_part_renewals gives it the last deadline. */
static NEVER_INLINE void renew_parts(hf_group *g, hf_part_id first, uint64_t due_ms)
{
    hf_part_id part = first;
    do {
        const size_t at = slot_of(g, part)->at;
        uint64_t *copy = mirror_entry(&g->mirror, at);
        copy[WORD_VALUE] =
            clamp_ms((int64_t)(due_ms + first.sale->time.epoch_ms - part.sale->time.epoch_ms));
        if (!(copy[WORD_STATE] & SUMMARY_RENEWED))
            add_report(g, HF_FEED_RENEW, at);
        copy[WORD_STATE] |= SUMMARY_RENEWED;
        part = hfi_part_after(g, part);
    } while (!is_same_part(part, first));
}

static void finish_part_renewals(hf_group *g)
{
    report *reports = g->reports.items;
    for (report *r = reports; r < reports + g->reports.count; r++) {
        uint64_t *copy = mirror_entry(&g->mirror, r->at);
        if (r->kind == HF_FEED_RENEW && copy[WORD_STATE] & SUMMARY_RENEWED) {
            r->value = copy[WORD_VALUE];
            copy[WORD_STATE] &= ~(uint64_t)SUMMARY_RENEWED;
        }
    }
}

static void report_later_deadline(hf_group *g, const mirror_slot *slot, const uint64_t *words)
{
    uint64_t *copy = held_copy(g, slot);
    if (!copy || words[WORD_VALUE] <= copy[WORD_VALUE])
        return;
    if (copy[WORD_STATE] & SUMMARY_PART) {
        renew_parts(g, part_at(g, slot->at), words[WORD_VALUE]);
    } else {
        copy[WORD_VALUE] = words[WORD_VALUE];
        add_report(g, HF_FEED_RENEW, slot->at);
    }
}

/* A note's deadline from before a merge cut it, or from after one that is not yet applied, is no
 * renewal. */
static void report_renewal(hf_group *g, const mirror_slot *slot, const uint64_t *words)
{
    if (slot->id && summary_cuts(summary_of(words)) ==
                        summary_cuts(summary_of(mirror_entry(&g->mirror, slot->at))))
        report_later_deadline(g, slot, words);
}

/* Reports that a hold which is no part has ended or, with NOT_ENDED, is sold. */
ALWAYS_INLINE void report_outcome_alone(hf_group *g, mirror_slot *slot, ending how)
{
    static const hf_feed_kind kinds[] = {
        [NOT_ENDED] = HF_FEED_CONFIRM, [RELEASED] = HF_FEED_RELEASE,
        [CANCELLED] = HF_FEED_CANCEL,  [LAPSED] = HF_FEED_EXPIRE,
        [CONSUMED] = HF_FEED_CONSUME,  [PASSED_ON] = HF_FEED_PASSED_ON,
    };
    uint64_t *copy = mirror_entry(&g->mirror, slot->at);
    if (how == NOT_ENDED)
        copy[WORD_STATE] |= SUMMARY_SOLD;
    add_report(g, kinds[how], slot->at);
    if (how == CONSUMED)
        hfi_report_consumed_stock(g, slot->at);
    if (how == LAPSED && keeps_notices(entry_sale(copy)))
        entry_set_kind(copy, MIRROR_NOTICE);
    else if (how != NOT_ENDED)
        hfi_mirror_remove(&g->mirror, slot);
}

static NEVER_INLINE void report_outcome_of_parts(hf_group *g, hf_part_id first, ending how)
{
    hf_part_id part = first;
    do {
        const hf_part_id next = hfi_part_unlink(g, part);
        report_outcome_alone(g, slot_of(g, part), how);
        part = next;
    } while (!is_same_part(part, first));
}

/* The same for any hold. It may move the mirror's slots. */
ALWAYS_INLINE void report_outcome(hf_group *g, mirror_slot *slot, ending how)
{
    if (UNLIKELY(mirror_entry(&g->mirror, slot->at)[WORD_STATE] & SUMMARY_PART))
        report_outcome_of_parts(g, part_at(g, slot->at), how);
    else
        report_outcome_alone(g, slot, how);
}

/* Returns the hold's slot. */
static mirror_slot *report_confirm(hf_group *g, mirror_slot *slot, const uint64_t *words)
{
    if (!held_copy(g, slot))
        return slot;
    report_outcome(g, slot, NOT_ENDED);
    return slot_for(g, words);
}

/* False if it is not yet this change's turn. The hold is there: it came before its change. */
static bool apply_change(hf_group *g, size_t at)
{
    uint64_t *words = mirror_entry(&g->mirror, at);
    const hold_summary changed = summary_of(words);
    mirror_slot *slot = slot_for(g, words);
    const uint64_t *copy = mirror_entry(&g->mirror, slot->at);
    if (summary_revision(changed) != next_revision(summary_revision(summary_of(copy))))
        return false;
    report_later_deadline(g, slot, words);
    if (changed.bits & SUMMARY_WAS_SOLD)
        slot = report_confirm(g, slot, words);
    if (summary_ending(changed) == PASSED_ON) {
        report_outcome(g, slot, PASSED_ON);
        return true;
    }
    if (summary_cuts(changed) == summary_cuts(summary_of(copy)))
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
    const uint64_t *copy = slot->id ? mirror_entry(&g->mirror, slot->at) : NULL;
    if (!copy || summary_revision(noted) != summary_revision(summary_of(copy)))
        return;
    report_renewal(g, slot, words);
    if (noted.bits & SUMMARY_SOLD)
        slot = report_confirm(g, slot, words);
    if (summary_ending(noted) != NOT_ENDED && entry_kind(copy) == MIRROR_HOLD)
        report_outcome(g, slot, summary_ending(noted));
    if (noted.bits & SUMMARY_NO_NOTICE)
        apply_notice_gone(g, at);
}

/* ---- the order ---- */

/* Takes the entries a few at a time and fetches their slots first, so that the cache misses
 * overlap. */
ALWAYS_INLINE void apply_each(hf_group *g, log_kind kind, void (*apply)(hf_group *, size_t))
{
    const mirror *m = &g->mirror;
    size_t at = g->gathered_from;
    for (size_t left = g->gathered[kind]; left;) {
        size_t found[ENTRIES_AT_A_TIME], count = 0;
        for (; left && count < ENTRIES_AT_A_TIME; at += entry_words(mirror_entry(m, at))) {
            const uint64_t *words = mirror_entry(m, at);
            if (entry_kind(words) == kind) {
                __builtin_prefetch(
                    &m->slots[mirror_home(m, entry_sale(words), words[WORD_SUBJECT])]);
                found[count++] = at;
                left--;
            }
        }
        for (size_t i = 0; i < count; i++)
            apply(g, found[i]);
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
        report_renewal(g, slot_for(g, words), words);
}

/* A consumed hold also reports each limit that falls, and each seat. */
static size_t reports_of_consumed_stock(const hf_group *g)
{
    size_t count = 0;
    for (size_t at = g->gathered_from; at < g->mirror.words.count;) {
        const uint64_t *words = mirror_entry(&g->mirror, at);
        const uint32_t lines =
            entry_kind(words) == LOG_RECORD ? summary_lines(summary_of(words)) : 0;
        count += lines ? lines + most_needs(entry_sale(words), lines) : 0;
        at += entry_words(words);
    }
    return count;
}

bool hfi_apply_gathered(hf_group *group)
{
    hf_group *g = group;
    size_t entries = 0;
    for (uint32_t kind = 0; kind < LOG_KINDS; kind++)
        entries += g->gathered[kind];
    const size_t to_sort = g->gathered[LOG_CHANGE] + g->gathered[LOG_LIMIT] + g->gathered[LOG_SEAT];
    const size_t links = g->links + g->gathered[LOG_LINK];
    const size_t of_consumed =
        LOAD(&g->feed->has_consumed, SEQ_CST) ? reports_of_consumed_stock(g) : 0;
    const size_t most_reports =
        MOST_REPORTS_PER_ENTRY * entries + MOST_REPORTS_PER_LINK * links + of_consumed;
    g->sorted.count = 0;
    if (!array_reserve(&g->reports, &g->allocator, most_reports, sizeof(report)) ||
        !array_reserve(&g->sorted, &g->allocator, to_sort, sizeof(sorted_entry)) ||
        !hfi_mirror_reserve_holds(&g->mirror, g->gathered[LOG_HOLD] + g->gathered[LOG_LINK]))
        return false;
    apply_each(g, LOG_HOLD, apply_hold);
    apply_each(g, LOG_LINK, apply_link);
    apply_changes(g);
    apply_each(g, LOG_RECORD, apply_renewal);
    apply_each(g, LOG_RECORD, apply_record);
    apply_each(g, LOG_NOTICE_GONE, apply_notice_gone);
    if (links)
        finish_part_renewals(g);
    apply_sorted(g, LOG_LIMIT, hfi_apply_limit);
    apply_sorted(g, LOG_SEAT, hfi_apply_seat);
    apply_each(g, LOG_ASSIGN, hfi_apply_assign);
    apply_each(g, LOG_MERGE, hfi_apply_merge);
    if (of_consumed)
        hfi_finish_net_limits(g);
    memset(g->gathered, 0, sizeof g->gathered);
    g->gathered_from = g->mirror.words.count;
    return true;
}
