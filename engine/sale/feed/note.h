/* A note of a record's state, as the callers log it and as the reader finds it out for itself. */
#ifndef HOLDFAST_SALE_FEED_NOTE_H
#define HOLDFAST_SALE_FEED_NOTE_H

#include "sale/feed/log.h"
#include "sale/state/record.h"

/* The words of an entry from WORD_SUBJECT to WORD_STATE. */
typedef struct note {
    uint64_t subject, value, state;
} note;

/* It is right if `seen`, a status of that hold, is still the record's afterwards. */
ALWAYS_INLINE note note_hold(const record *r, hf_hold_id id, status seen)
{
    const ending how = status_ending(seen);
    uint32_t flags = status_state(seen) == SOLD || how == CANCELLED ? SUMMARY_SOLD : 0;
    if (UNLIKELY(how == CONSUMED))
        flags = SUMMARY_SOLD | LOAD(&r->body.line_count[status_set(seen)], ACQUIRE)
                                   << SUMMARY_LINES_SHIFT;
    const uint32_t revision = LOAD(&r->body.revision[status_set(seen)], ACQUIRE);
    const deadline due = deadline_load(r);
    return (note){id, deadline_ms(due), summary_new(revision, how, due, flags).bits};
}

/* One consistent reading. False if the record has no hold that was granted, live or ended. */
ALWAYS_INLINE bool note_record(const hf_sale *sale, uint32_t index, note *out)
{
    const record *r = &sale->records[index];
    for (;;) {
        const status seen = status_load(r);
        if (!status_is_live(seen) && status_ending(seen) == NOT_ENDED)
            return false;
        *out = note_hold(r, record_id(r, seen, index), seen);
        if (LIKELY(status_is_still(r, seen)))
            return true;
    }
}

#endif
