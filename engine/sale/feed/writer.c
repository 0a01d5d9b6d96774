#include "sale/feed/writer.h"

#include "sale/feed/note.h"
#include "sale/state/body.h"

/* A block that is used again is in the reader's cache, and the next CAS would wait for each line of
 * it. So a writer fetches its log this far ahead. */
enum {
    PREFETCH_WORDS = 64
};

/* Reads what only this thread can have written, which is no step of the protocol. */
#define OWN(field) atomic_load_explicit(&(field), RELAXED)

/* ---- whose log ---- */

static NEVER_INLINE feed_writer *list_writer(feed *f, uint32_t number)
{
    uint32_t end = LOAD(&f->writers_end, SEQ_CST);
    while (end <= number && !CAS(&f->writers_end, &end, number + 1, SEQ_CST, SEQ_CST)) {
    }
    f->writers[number].is_listed = true;
    return &f->writers[number];
}

/* This is the one place where a call can wait: it goes round again if 127 other threads that have
 * no number are all using a writer. */
static NEVER_INLINE feed_writer *borrow_writer(feed *f)
{
    for (;;)
        for (uint32_t number = NUMBERED_WRITERS + 1; number < FEED_WRITERS; number++) {
            _Atomic bool *borrowed = &f->writers[number].borrowed;
            /* Acquires the writer that return_writer released. */
            if (!LOAD(borrowed, RELAXED) && !SWAP(borrowed, true, ACQUIRE))
                return list_writer(f, number);
        }
}

ALWAYS_INLINE feed_writer *own_writer(feed *f)
{
    const uint32_t number = thread_number();
    if (LIKELY(f->writers[number].is_listed))
        return &f->writers[number];
    return number == NO_THREAD_NUMBER ? borrow_writer(f) : list_writer(f, number);
}

ALWAYS_INLINE void return_writer(feed_writer *w)
{
    if (UNLIKELY(OWN(w->borrowed)))
        STORE(&w->borrowed, false, RELEASE);
}

/* ---- room in the log ---- */

ALWAYS_INLINE uint64_t own_tail(const feed_writer *w)
{
    return OWN(w->tail) & ~TAIL_PROPOSED;
}

/* Releases the words before `position` to the reader, and withdraws a proposal that is not among
 * them. */
ALWAYS_INLINE void move_tail(feed_writer *w, uint32_t position)
{
    STORE(&w->tail, link_after(own_tail(w), position) & ~TAIL_PROPOSED, RELEASE);
}

/* A block's number plus 1, or 0 if the feed is full. */
static uint32_t take_block(feed *f, feed_writer *w)
{
    if (LOAD(&w->jumps, RELAXED) && LOAD(&f->jumps, RELAXED) >= f->most_jumps)
        return 0;
    uint32_t item = hfi_free_list_pop(&f->free_blocks);
    for (uint32_t issued = LOAD(&f->blocks_issued, RELAXED); !item && issued < f->block_count;)
        if (CAS(&f->blocks_issued, &issued, issued + 1, RELAXED, RELAXED))
            item = issued + 1;
    if (item) {
        ADD(&w->jumps, 1, RELAXED);
        ADD(&f->jumps, 1, RELAXED);
    }
    return item;
}

static NEVER_INLINE bool start_next_block(feed_writer *w)
{
    feed *f = w->feed;
    if (!LOAD(&f->stopped, RELAXED)) {
        const uint32_t item = take_block(f, w);
        if (!item)
            return false;
        STORE(&f->words[link_item(own_tail(w))], header_new(LOG_JUMP, 1, item - 1), RELEASE);
        w->block_end = item * BLOCK_WORDS;
    }
    move_tail(w, w->block_end - BLOCK_WORDS);
    return true;
}

/* A block's last word is kept for the jump. */
ALWAYS_INLINE bool has_room(const feed_writer *w, uint32_t words)
{
    return link_item(own_tail(w)) + words < w->block_end;
}

ALWAYS_INLINE bool make_room(feed_writer *w, uint32_t words)
{
    return LIKELY(has_room(w, words)) || start_next_block(w);
}

/* The words are released one by one, because the reader may be copying an earlier proposal from the
 * same place. If it sees one of them, it also sees that the tail has changed. */
ALWAYS_INLINE _Atomic uint64_t *write_note(const feed_writer *w, uint64_t header,
                                           const hf_sale *sale, note what)
{
    _Atomic uint64_t *words = &w->feed->words[link_item(own_tail(w))];
    prefetch_for_writing(words + PREFETCH_WORDS);
    STORE(&words[WORD_HEADER], header, RELEASE);
    STORE(&words[WORD_SALE], (uintptr_t)sale, RELEASE);
    STORE(&words[WORD_SUBJECT], what.subject, RELEASE);
    STORE(&words[WORD_VALUE], what.value, RELEASE);
    STORE(&words[WORD_STATE], what.state, RELEASE);
    return words;
}

/* The fence pairs with the reader's start of an epoch: if this load gets the old one, the reader
 * sees the proposal or announcement of every change that this thread has seen. On x86 it costs
 * nothing, because the CAS that made each of those changes has done that. */
ALWAYS_INLINE uint64_t epoch_load(const feed *f)
{
    fence_after_rmw();
    return LOAD(&f->epoch, SEQ_CST);
}

/* ---- proposals ---- */

static NEVER_INLINE void write_all_lines(const hf_sale *sale, const body *b, uint32_t set,
                                         uint32_t count, _Atomic uint64_t *to)
{
    line lines[count + 1];
    body_read_lines(sale, b, set, lines, count);
    for (uint32_t i = 0; i < count; i++)
        STORE(&to[i], lines[i].bits, RELEASE);
}

ALWAYS_INLINE uint32_t proposal_words(const body *b, status to)
{
    return WORD_LINES + OWN(b->line_count[status_set(to)]);
}

/* Writes the entry past the tail, where there is room for it. */
ALWAYS_INLINE void write_hold(const feed_writer *w, const hf_sale *sale, hf_hold_id id,
                              const proposal *next, uint32_t kind_flags)
{
    const body *b = &record_of(sale, id)->body;
    const uint32_t set = status_set(next->to), count = OWN(b->line_count[set]);
    const uint32_t flags = summary_flags(next->to) | (next->was_sold ? SUMMARY_WAS_SOLD : 0);
    const ending how = kind_flags && status_state(next->to) == FINISHED ? PASSED_ON : NOT_ENDED;
    const note head = {id, deadline_ms(next->due),
                       summary_new(OWN(b->revision[set]), how, next->due, flags).bits};
    const uint32_t kind = (next->is_new ? LOG_HOLD : LOG_CHANGE) | kind_flags;
    _Atomic uint64_t *words =
        write_note(w, header_new(kind, WORD_LINES + count, epoch_load(w->feed)), sale, head);
    prefetch_for_writing(words + PREFETCH_WORDS + CELL_BYTES / sizeof *words);
    STORE(&words[WORD_START_MS], (uint64_t)next->start_ms, RELEASE);
    STORE(&words[WORD_BUYER], OWN(b->buyer), RELEASE);
    STORE(&words[WORD_KEY], OWN(b->key), RELEASE);
    STORE(&words[WORD_DIGEST], OWN(b->digest), RELEASE);
    if (LIKELY(inline_lines(set, count) == count))
        for (uint32_t i = 0; i < count; i++)
            STORE(&words[WORD_LINES + i], OWN(b->lines[i]), RELEASE);
    else
        write_all_lines(sale, b, set, count, &words[WORD_LINES]);
}

feed_writer *hfi_feed_propose(hf_sale *sale, hf_hold_id id, status from, status to)
{
    feed_writer *w = own_writer(sale->feed);
    const record *r = record_of(sale, id);
    w->proposed_words = proposal_words(&r->body, to);
    if (UNLIKELY(!make_room(w, w->proposed_words))) {
        return_writer(w);
        return NULL;
    }
    const proposal next = {to, status_state(from) == PENDING, status_state(from) == SOLD,
                           deadline_load(r), OWN(r->body.start_ms)};
    write_hold(w, sale, id, &next, 0);
    STORE(&w->tail, own_tail(w) | TAIL_PROPOSED, RELEASE);
    return w;
}

void hfi_feed_decide(feed_writer *writer, bool committed)
{
    move_tail(writer, link_item(own_tail(writer)) + (committed ? writer->proposed_words : 0));
    return_writer(writer);
}

/* ---- joint steps ---- */

feed_step hfi_feed_step_begin(hf_sale *sale)
{
    return (feed_step){.writer = own_writer(sale->feed), .flags = IN_STEP | STARTS_STEP};
}

static bool make_room_in_step(feed_step *log, uint32_t words)
{
    if (!log->is_stuck && !has_room(log->writer, words)) {
        log->is_stuck = !start_next_block(log->writer);
        log->blocks += !log->is_stuck;
    }
    return !log->is_stuck;
}

static void publish_in_step(feed_step *log, uint32_t words)
{
    move_tail(log->writer, link_item(own_tail(log->writer)) + words);
    log->flags = IN_STEP;
}

void hfi_feed_step_hold(feed_step *log, const hf_sale *sale, hf_hold_id id, const proposal *next)
{
    const uint32_t words = proposal_words(&record_of(sale, id)->body, next->to);
    if (make_room_in_step(log, words)) {
        write_hold(log->writer, sale, id, next, log->flags);
        publish_in_step(log, words);
    }
}

void hfi_feed_step_link(feed_step *log, const hf_sale *sale, hf_hold_id id,
                        const hf_sale *next_sale, hf_hold_id next_id)
{
    if (make_room_in_step(log, NOTE_WORDS)) {
        (void)write_note(log->writer, header_new(LOG_LINK | log->flags, NOTE_WORDS, 0), sale,
                         (note){id, next_id, (uintptr_t)next_sale});
        publish_in_step(log, NOTE_WORDS);
    }
}

hf_status hfi_feed_step_propose(feed_step *log, const hf_sale *sale, const joint *decider)
{
    feed_writer *w = log->writer;
    if (!make_room_in_step(log, NOTE_WORDS)) {
        const bool never_fits = log->blocks >= w->feed->most_jumps;
        return_writer(w);
        return never_fits ? HF_FULL : HF_BEHIND;
    }
    w->proposed_words = NOTE_WORDS;
    (void)write_note(w, header_new(LOG_STEP, NOTE_WORDS, epoch_load(w->feed)), sale,
                     (note){.subject = (uintptr_t)decider});
    STORE(&w->tail, own_tail(w) | TAIL_PROPOSED, RELEASE);
    return HF_OK;
}

/* ---- announcements ---- */

/* The CAS that makes the change releases the announcement. */
ALWAYS_INLINE feed_writer *announce(feed_writer *w, hf_sale *sale, log_kind kind, uint32_t index)
{
    STORE(&w->epoch, epoch_load(sale->feed), RELAXED);
    STORE(&w->sale, sale, RELEASE);
    STORE(&w->subject, (uint64_t)index << 32 | kind, RELEASE);
    return w;
}

ALWAYS_INLINE void withdraw(feed_writer *w)
{
    /* A reader that sees the announcement gone also sees the note or the marks. */
    STORE(&w->subject, 0, RELEASE);
    return_writer(w);
}

ALWAYS_INLINE void log_note(feed_writer *w, log_kind kind, note what)
{
    (void)write_note(w, header_new(kind, NOTE_WORDS, OWN(w->epoch)), OWN(w->sale), what);
    move_tail(w, link_item(own_tail(w)) + NOTE_WORDS);
}

feed_writer *hfi_feed_announce_record(hf_sale *sale, hf_hold_id id)
{
    return announce(own_writer(sale->feed), sale, LOG_RECORD, word_index(id));
}

/* The reader clears the flags from the feed down to the record, so they are set from the record up.
 * The count comes last: a thread that stops earlier must not make calls answer HF_BEHIND over a
 * record that no read will find. */
static void mark_unreported(hf_sale *sale, uint32_t index, uint32_t kept)
{
    (void)marks_change(&sale->records[index], 0, MARK_UNREPORTED | kept);
    STORE(&sale->has_unreported, true, SEQ_CST);
    STORE(&sale->feed->has_unreported, true, SEQ_CST);
    if (kept)
        ADD(&sale->kept_records, 1, SEQ_CST);
}

/* `kept` is for the marks, if there is no room for the note. */
static NEVER_INLINE void log_or_mark(feed_writer *w, const note *state, uint32_t kept)
{
    if (make_room(w, NOTE_WORDS))
        log_note(w, LOG_RECORD, *state);
    else
        mark_unreported(OWN(w->sale), word_index(state->subject), kept);
}

void hfi_feed_report_record(feed_writer *writer, bool changed)
{
    note state;
    /* If the record has been freed since, the thread that ended its hold has reported that. */
    if (changed && note_record(OWN(writer->sale), (uint32_t)(OWN(writer->subject) >> 32), &state))
        log_or_mark(writer, &state, 0);
    withdraw(writer);
}

void hfi_feed_report_ending(feed_writer *writer, hf_hold_id id, status dead, bool notice_dropped)
{
    note state = note_hold(record_of(OWN(writer->sale), id), id, dead);
    state.state |= notice_dropped ? SUMMARY_NO_NOTICE : 0;
    if (LIKELY(has_room(writer, NOTE_WORDS)))
        log_note(writer, LOG_RECORD, state);
    else
        log_or_mark(writer, &(note){id, state.value, state.state},
                    notice_dropped ? MARK_KEPT | MARK_NO_NOTICE : MARK_KEPT);
    withdraw(writer);
}

feed_writer *hfi_feed_announce(hf_sale *sale, log_kind kind, uint32_t index)
{
    feed_writer *w = own_writer(sale->feed);
    if (make_room(w, NOTE_WORDS))
        return announce(w, sale, kind, index);
    return_writer(w);
    return NULL;
}

void hfi_feed_report(feed_writer *writer, bool changed, uint64_t subject, uint64_t value)
{
    hf_sale *sale = OWN(writer->sale);
    const log_kind kind = (log_kind)(uint32_t)OWN(writer->subject);
    /* A block depends on whatever freed the seat, and a taken notice on its expiry. Both may have
     * come after the announcement. Nothing else depends on these two, so their epoch can be late.
     */
    if (kind == LOG_NOTICE_GONE || (kind == LOG_SEAT && value))
        STORE(&writer->epoch, epoch_load(sale->feed), RELAXED);
    if (changed)
        log_note(writer, kind, (note){subject, value, feed_call_number(sale)});
    withdraw(writer);
}
