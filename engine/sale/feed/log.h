/* The feed's logs: what the callers write (writer.h) and the reader gathers (group/gather.c).
 *
 * Each thread appends to a log of its own, so there is no shared sequence number, and no order over
 * all changes. Instead each entry has an epoch, which its thread loads after it has seen everything
 * that the change depends on, and before the change takes effect. The reader starts a new epoch and
 * then gathers the entries of earlier ones. If B depends on A, then A took effect before B loaded
 * its epoch, so A is in B's batch or an earlier one.
 *
 * A thread may stop between a change and its entry. So it first shows what it is about to do, in
 * one of two ways. The reader, which never waits, looks at the sale to see if it has happened.
 *
 * A new hold or a change of lines is proposed. Its entry is written in full past the end of the
 * log, and after the commit it is either published or withdrawn. With no room for it, the call
 * answers HF_BEHIND.
 *
 * A joint step (lifecycle/step.h) is one proposal too. It may be longer than a block, so its holds
 * are logged first, flagged as IN_STEP, and the reader sets them aside. They count only once the
 * step's own entry, which follows them, does.
 *
 * Any other change only announces its subject: a record, a seat, a limit or a channel. Afterwards
 * it logs a note of the subject's state. The reader reports the difference from what it last
 * reported, so it does no harm to learn of a state twice. With no room for a note of a record, the
 * record itself is marked as unreported, and if its hold has ended, it is kept from reuse until it
 * has been read. */
#ifndef HOLDFAST_SALE_FEED_LOG_H
#define HOLDFAST_SALE_FEED_LOG_H

#include "sale/state/sale.h"

/* ---- entries, which are runs of words ---- */

enum {
    WORD_HEADER,  /* epoch:40 | words:16 | kind:8 */
    WORD_SALE,    /* a pointer */
    WORD_SUBJECT, /* a hold's id, a seat, a scope, a channel, or a step's joint */
    WORD_VALUE,   /* a hold's deadline, a blocked seat's word or 0, or a counter's mode */
    WORD_STATE,   /* a hold_summary, or for a seat or a limit the number of the call that set it */
    NOTE_WORDS,
    /* A proposal goes on: */
    WORD_START_MS = NOTE_WORDS,
    WORD_BUYER,
    WORD_KEY,
    WORD_DIGEST,
    WORD_LINES,
};

typedef enum log_kind {
    LOG_JUMP, /* one word, with the log's next block in place of an epoch */
    LOG_HOLD,
    LOG_CHANGE,
    LOG_RECORD,
    LOG_NOTICE_GONE,
    LOG_LIMIT,
    LOG_SEAT,
    LOG_ASSIGN,
    LOG_MERGE,
    LOG_LINK, /* a bundle's part, with the next one's id in WORD_VALUE and its sale in WORD_STATE */
    LOG_STEP, /* the last, so that the plain entries are those between a jump and this */
    LOG_KINDS,
} log_kind;

/* Flags beside an entry's kind. */
enum {
    IN_STEP = 0x40,
    STARTS_STEP = 0x80,
};

static inline uint64_t header_new(uint32_t kind, uint32_t words, uint64_t epoch)
{
    return epoch << 24 | (uint64_t)words << 8 | kind;
}

static inline uint32_t header_kind(uint64_t header)
{
    return (uint8_t)header;
}

static inline uint32_t header_words(uint64_t header)
{
    return (uint16_t)(header >> 8);
}

static inline uint64_t header_epoch(uint64_t header)
{
    return header >> 24;
}

/* A header has only the low bits of its epoch, and a reader that never rests uses those up within
 * days. The first epoch lies just before they wrap, so that every feed shows at once that it copes.
 */
#define FIRST_EPOCH ((UINT64_C(1) << 40) - 1)

static inline bool header_is_of_epoch(uint64_t header, uint64_t epoch)
{
    return header_epoch(header) == header_epoch(header_new(0, 0, epoch));
}

/* revision:32 | unused:6 | lines:13 | cuts:4 | renewed:1 | part:1 | waiting:1 | ending:3 |
 * no notice:1 | was sold:1 | sold:1 */
typedef struct hold_summary {
    uint64_t bits;
} hold_summary;

enum {
    SUMMARY_SOLD = 1,
    SUMMARY_WAS_SOLD = 2,  /* before a change of lines */
    SUMMARY_NO_NOTICE = 4, /* it has lapsed, and its notice was dropped */
    SUMMARY_ENDING_SHIFT = 3,
    SUMMARY_WAITING = 1 << 6,
    SUMMARY_PART = 1 << 7,    /* only in the mirror, as is the next */
    SUMMARY_RENEWED = 1 << 8, /* a part whose renewal is in the batch that is being made */
    SUMMARY_CUTS_SHIFT = 9,   /* those of its deadline */
    SUMMARY_LINES_SHIFT = 13, /* their count, only if it was consumed */
};

static inline hold_summary summary_new(uint32_t revision, ending how, deadline due, uint32_t flags)
{
    flags |= deadline_cuts(due) << SUMMARY_CUTS_SHIFT;
    return (hold_summary){(uint64_t)revision << 32 | (uint32_t)how << SUMMARY_ENDING_SHIFT | flags};
}

static inline uint32_t summary_revision(hold_summary summary)
{
    return (uint32_t)(summary.bits >> 32);
}

static inline ending summary_ending(hold_summary summary)
{
    return (ending)(summary.bits >> SUMMARY_ENDING_SHIFT & ENDING_MASK);
}

static inline uint32_t summary_cuts(hold_summary summary)
{
    return (uint32_t)(summary.bits >> SUMMARY_CUTS_SHIFT) & CUTS_MASK;
}

static inline uint32_t summary_lines(hold_summary summary)
{
    return (uint32_t)summary.bits >> SUMMARY_LINES_SHIFT;
}

/* The flags that a status gives. */
static inline uint32_t summary_flags(status s)
{
    return (status_state(s) == SOLD ? SUMMARY_SOLD : 0) |
           (s.bits & STATUS_WAITING ? SUMMARY_WAITING : 0);
}

/* ---- logs, which are chains of blocks ---- */

enum {
#ifdef HOLDFAST_SCHEDULED
    NUMBERED_WRITERS = 9, /* the scheduler has few threads */
    BLOCK_WORDS = 32,     /* so that a few calls fill the feed; holds have at most 22 lines there */
#else
    NUMBERED_WRITERS = PRIVATE_THREADS,
    BLOCK_WORDS = 5 * 1024, /* room for the longest entry and a jump */
#endif
    /* Writer 0 is unused. Each thread number has its own, and threads with none borrow the rest. */
    FEED_WRITERS = 2 * NUMBERED_WRITERS,
};

/* The end of a log is a link to a word of the feed, with this flag if a proposal starts there. */
#define TAIL_PROPOSED (UINT64_C(1) << 63)

typedef struct feed_writer {
    /* For the reader. */
    _Alignas(CACHE_PAIR) _Atomic uint64_t tail;
    _Atomic uint64_t subject; /* announced: index:32 | log_kind:32; or 0 */
    _Atomic(hf_sale *) sale;  /* of the subject */
    _Atomic uint64_t epoch;   /* of the announcement */
    _Atomic uint32_t jumps;   /* to further blocks, which the reader has not yet followed */
    _Atomic bool borrowed;
    /* For the thread that is using the writer. */
    _Alignas(CELL_BYTES) struct feed *feed;
    uint32_t block_end, proposed_words;
    bool is_listed; /* its number is below writers_end */
} feed_writer;

typedef struct feed {        // NOLINT(clang-analyzer-optin.performance.Padding)
    _Atomic uint64_t *words; /* of all blocks; writer i starts in block i */
    uint32_t block_count;
    uint32_t most_jumps; /* the feed is full at this many, but each writer may always have one */
    _Atomic uint64_t epoch;
    _Atomic uint32_t writers_end; /* no writer from here on has been used */
    _Atomic bool stopped;         /* its group is destroyed, and entries are thrown away */
    _Atomic bool has_consumed;    /* only then need the reader look out for such holds */

    _Alignas(CACHE_PAIR) free_list free_blocks; /* block numbers plus 1 */
    _Atomic uint32_t blocks_issued, jumps;
    _Atomic bool has_unreported; /* some sale has a record with MARK_UNREPORTED */

    feed_writer writers[FEED_WRITERS];
} feed;

/* ---- record.feed_marks ---- */

enum {
    MARK_UNREPORTED = 1,
    MARK_KEPT = 2,      /* its hold has ended, and the reader has not seen that */
    MARK_LEFT = 4,      /* it is kept, and no call is using it: whoever clears MARK_KEPT frees it */
    MARK_NO_NOTICE = 8, /* it is kept, and the notice of its expiry was dropped */
};

/* Clears some marks and sets others. Returns the marks before. */
static inline uint8_t marks_change(record *r, uint32_t clear, uint32_t set)
{
    uint8_t marks = LOAD(&r->feed_marks, RELAXED);
    while (!CAS(&r->feed_marks, &marks, (uint8_t)((marks & ~clear) | set), SEQ_CST, RELAXED)) {
    }
    return marks;
}

#endif
