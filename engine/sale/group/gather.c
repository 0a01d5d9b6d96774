#include "sale/group/gather.h"

#include "sale/feed/note.h"
#include "sale/lifecycle/records.h"
#include "sale/stock/counter.h"

/* The reader looks twice at what is announced or marked.
 *
 * The first look, before the new epoch starts, finds the changes that took effect before the read
 * began and are in no log yet. All that they depend on has an earlier epoch, so is in this batch.
 *
 * The second look finds the changes on which an entry of this batch may depend. It can also see
 * later ones, whose own dependencies belong to the next batch. So it takes no block of a seat, and
 * apply.c takes from a record only what needs no stock: a renewal, a confirm or an ending. */
typedef enum moment {
    BEFORE_NEW_EPOCH,
    AFTER_NEW_EPOCH,
} moment;

static void add_entry(hf_group *g, const uint64_t *words)
{
    g->gathered[entry_kind(words)]++;
    g->mirror.words.count += entry_words(words);
}

/* Room has been reserved. */
static void add_note(hf_group *g, log_kind kind, const hf_sale *sale, note what)
{
    uint64_t *words = mirror_entry(&g->mirror, g->mirror.words.count);
    words[WORD_HEADER] = header_new(kind, NOTE_WORDS, 0);
    words[WORD_SALE] = (uintptr_t)sale;
    words[WORD_SUBJECT] = what.subject;
    words[WORD_VALUE] = what.value;
    words[WORD_STATE] = what.state;
    add_entry(g, words);
}

/* ---- subjects that are announced ---- */

/* The writer may have moved on between the two loads, so the index is checked against the sale. To
 * look at a subject that nobody is changing does no harm. */
static void look_at_announced(hf_group *g, const feed_writer *w, moment when)
{
    const uint64_t subject = LOAD(&w->subject, SEQ_CST);
    if (!subject)
        return;
    const hf_sale *sale = LOAD(&w->sale, ACQUIRE);
    const uint32_t index = (uint32_t)(subject >> 32);
    const log_kind kind = (log_kind)(uint32_t)subject;
    note seen = {.subject = index, .state = UINT64_MAX}; /* sorts after every logged note */
    if (kind == LOG_RECORD && index < sale->max_holds) {
        if (note_record(sale, index, &seen))
            add_note(g, kind, sale, seen);
    } else if (kind == LOG_LIMIT && index < sale->scope_count) {
        seen.value = mode_load(&sale->counters[index]).bits;
        /* To report a limit of the next batch now would pass over those that were set before it. */
        if (when == BEFORE_NEW_EPOCH ||
            (LOAD(&w->subject, ACQUIRE) == subject && LOAD(&w->epoch, RELAXED) != g->epoch))
            add_note(g, kind, sale, seen);
    } else if (kind == LOG_SEAT && index < sale->seat_count) {
        const uint64_t word = LOAD(&sale->seats[index], SEQ_CST);
        seen.value = when == BEFORE_NEW_EPOCH && word_is_blocked(word) ? word : 0;
        add_note(g, kind, sale, seen);
    } else if ((kind == LOG_ASSIGN && index < sale->seat_count) || kind == LOG_MERGE) {
        add_note(g, kind, sale, seen);
    }
}

/* ---- records that are marked ---- */

/* A flag is cleared before what it leads to is read. Only the first look clears flags and marks,
 * because what the second one sees may be too new for this batch. */
static bool flag_is_set(_Atomic bool *flag, moment when)
{
    return LOAD(flag, SEQ_CST) && (when == AFTER_NEW_EPOCH || SWAP(flag, false, SEQ_CST));
}

static bool look_at_marked(hf_group *g, hf_sale *sale, moment when)
{
    for (uint32_t i = 0, end = records_end(sale); i < end; i++) {
        record *r = &sale->records[i];
        uint32_t marks = LOAD(&r->feed_marks, SEQ_CST);
        if (!(marks & MARK_UNREPORTED))
            continue;
        if (!mirror_reserve_entry(&g->mirror, NOTE_WORDS))
            return false;
        if (when == BEFORE_NEW_EPOCH)
            marks = marks_change(r, MARK_UNREPORTED, 0);
        note seen;
        if (note_record(sale, i, &seen)) {
            seen.state |= marks & MARK_NO_NOTICE ? SUMMARY_NO_NOTICE : 0;
            add_note(g, LOG_RECORD, sale, seen);
        }
        if (when == BEFORE_NEW_EPOCH && marks & MARK_KEPT)
            hfi_record_stop_keeping(sale, i);
    }
    return true;
}

/* A caller withdraws its announcement only after it has logged a note or marked the record. So the
 * reader misses nothing if it reads announcements first, and marks and logs after them. */
static bool look_at_sales(hf_group *g, moment when)
{
    feed *f = g->feed;
    const uint32_t writers = LOAD(&f->writers_end, SEQ_CST);
    if (!mirror_reserve_entry(&g->mirror, (size_t)(writers + 1) * NOTE_WORDS))
        return false;
    for (uint32_t i = 0; i < writers; i++)
        look_at_announced(g, &f->writers[i], when);
    if (!flag_is_set(&f->has_unreported, when))
        return true;
    for (const member *m = g->members; m; m = m->next)
        if (flag_is_set(&m->sale->has_unreported, when) && !look_at_marked(g, m->sale, when)) {
            STORE(&m->sale->has_unreported, true, SEQ_CST);
            STORE(&f->has_unreported, true, SEQ_CST);
            return false;
        }
    return true;
}

/* ---- logs ---- */

typedef enum log_reading {
    READ_TO_TAIL,
    READ_TO_NEW_EPOCH,
    READ_FAILED, /* for want of memory */
} log_reading;

static void follow_jump(feed *f, feed_writer *w, log_cursor *cursor, uint64_t header)
{
    hfi_free_list_push(&f->free_blocks, cursor->position / BLOCK_WORDS + 1);
    SUB(&f->jumps, 1, RELAXED);
    SUB(&w->jumps, 1, RELAXED);
    cursor->position = (uint32_t)header_epoch(header) * BLOCK_WORDS;
}

static bool set_aside(hf_group *g, log_cursor *cursor, uint64_t header)
{
    if (header_kind(header) & STARTS_STEP)
        cursor->step.count = 0;
    if (!array_reserve(&cursor->step, &g->allocator, header_words(header), sizeof header))
        return false;
    uint64_t *to = (uint64_t *)cursor->step.items + cursor->step.count;
    memcpy(to, (const uint64_t *)g->feed->words + cursor->position,
           header_words(header) * sizeof *to);
    entry_set_kind(to, header_kind(header) & ~(uint32_t)(IN_STEP | STARTS_STEP));
    cursor->step.count += header_words(header);
    cursor->position += header_words(header);
    return true;
}

/* Takes the entries that were set aside, in place of their step's own. */
static bool take_step(hf_group *g, const log_cursor *cursor)
{
    uint64_t *words = mirror_reserve_entry(&g->mirror, cursor->step.count);
    if (!words)
        return false;
    memcpy(words, cursor->step.items, cursor->step.count * sizeof *words);
    for (const uint64_t *end = words + cursor->step.count; words < end; words += entry_words(words))
        add_entry(g, words);
    return true;
}

/* Copies whole entries up to a jump, a step, an entry of the new epoch, or `end`. Published words
 * do not change, so they are read as plain memory. */
static bool copy_entries(hf_group *g, log_cursor *cursor, uint32_t end)
{
    const uint64_t *words = (const uint64_t *)g->feed->words, epoch = g->epoch;
    size_t counts[LOG_KINDS] = {0};
    uint32_t at = cursor->position;
    for (; at != end && header_kind(words[at]) - 1 < LOG_STEP - 1 &&
           !header_is_of_epoch(words[at], epoch);
         at += header_words(words[at]))
        counts[header_kind(words[at])]++;
    uint64_t *to = mirror_reserve_entry(&g->mirror, at - cursor->position);
    if (!to)
        return false;
    memcpy(to, &words[cursor->position], (at - cursor->position) * sizeof *to);
    g->mirror.words.count += at - cursor->position;
    for (uint32_t kind = 0; kind < LOG_KINDS; kind++)
        g->gathered[kind] += counts[kind];
    cursor->position = at;
    return true;
}

static log_reading read_published(hf_group *g, uint32_t writer, uint64_t tail)
{
    feed *f = g->feed;
    log_cursor *cursor = &g->cursors[writer];
    while (cursor->position != link_item(tail)) {
        const uint64_t header = LOAD(&f->words[cursor->position], RELAXED);
        bool copied = true;
        if (header_kind(header) == LOG_JUMP)
            follow_jump(f, &f->writers[writer], cursor, header);
        else if (header_kind(header) & IN_STEP)
            copied = set_aside(g, cursor, header);
        else if (header_is_of_epoch(header, g->epoch))
            return READ_TO_NEW_EPOCH;
        else if (header_kind(header) != LOG_STEP)
            copied = copy_entries(g, cursor, link_item(tail));
        else if ((copied = take_step(g, cursor)))
            cursor->position += header_words(header);
        if (!copied)
            return READ_FAILED;
    }
    return READ_TO_TAIL;
}

/* The answer is right only if the proposal is still neither published nor withdrawn. A failed
 * attempt withdraws before it frees its record, so a record that has moved on shows that the hold
 * was granted. A change keeps its record, and its phase, until it has decided, and a step its
 * joint. */
static bool was_committed(const uint64_t *words)
{
    if (entry_kind(words) == LOG_STEP)
        return decision_verdict(decision_load((const joint *)(uintptr_t)words[WORD_SUBJECT])) >
               ABORTED;
    const hf_hold_id id = words[WORD_SUBJECT];
    const status seen = status_load(record_of(entry_sale(words), id));
    if (entry_kind(words) == LOG_CHANGE)
        return status_phase(seen) == COMMITTED;
    const bool never_granted = status_state(seen) == PENDING ||
                               (status_state(seen) == DEAD && status_ending(seen) == NOT_ENDED);
    return status_generation(seen) != word_generation(id) || !never_granted;
}

/* Takes the proposal at the tail if it has been committed. It may be overwritten at any time, so
 * nothing in the copy is used until the tail has been found unchanged. */
static bool read_proposal(hf_group *g, uint32_t writer, uint64_t tail)
{
    const feed_writer *w = &g->feed->writers[writer];
    const _Atomic uint64_t *from = &g->feed->words[link_item(tail)];
    const uint64_t header = LOAD(from, ACQUIRE);
    if (LOAD(&w->tail, SEQ_CST) != tail || header_is_of_epoch(header, g->epoch))
        return true;
    uint64_t *words = mirror_reserve_entry(&g->mirror, header_words(header));
    if (!words)
        return false;
    words[WORD_HEADER] = header;
    for (uint32_t i = 1; i < header_words(header); i++)
        words[i] = LOAD(&from[i], ACQUIRE);
    if (LOAD(&w->tail, SEQ_CST) == tail && was_committed(words) &&
        LOAD(&w->tail, SEQ_CST) == tail) {
        log_cursor *cursor = &g->cursors[writer];
        if (header_kind(header) != LOG_STEP)
            add_entry(g, words);
        else if (!take_step(g, cursor))
            return false;
        cursor->position = link_item(tail) + header_words(header);
        cursor->taken_proposal = tail;
    }
    return true;
}

static bool read_log(hf_group *g, uint32_t writer)
{
    const feed_writer *w = &g->feed->writers[writer];
    const log_cursor *cursor = &g->cursors[writer];
    uint64_t tail = LOAD(&w->tail, SEQ_CST);
    if (tail == cursor->taken_proposal)
        return true;
    const log_reading reading = read_published(g, writer, tail);
    if (reading != READ_TO_TAIL || !(tail & TAIL_PROPOSED))
        return reading != READ_FAILED;
    if (!read_proposal(g, writer, tail))
        return false;
    /* The proposal may have been published meanwhile. Any proposal after it has the new epoch. */
    tail = LOAD(&w->tail, SEQ_CST);
    return tail == cursor->taken_proposal || read_published(g, writer, tail) != READ_FAILED;
}

bool hfi_gather(hf_group *group)
{
    feed *f = group->feed;
    if (!look_at_sales(group, BEFORE_NEW_EPOCH))
        return false;
    STORE(&f->epoch, ++group->epoch, SEQ_CST);
    if (!look_at_sales(group, AFTER_NEW_EPOCH))
        return false;
    for (uint32_t i = 0, writers = LOAD(&f->writers_end, SEQ_CST); i < writers; i++)
        if (!read_log(group, i))
            return false;
    return true;
}
