/* A note of a record's state, as the callers log it and as the reader finds it out for itself. */
#ifndef HOLDFAST_SALE_FEED_NOTE_H
#define HOLDFAST_SALE_FEED_NOTE_H

#include "sale/feed/log.h"
#include "sale/state/record.h"

/* The words of an entry from WORD_SUBJECT to WORD_STATE. */
typedef struct note {
    uint64_t subject, value, state;
} note;

/* One consistent reading. False if the record has no hold that was granted, live or ended. */
ALWAYS_INLINE bool note_record(const hf_sale *sale, uint32_t index, note *out)
{
    const record *r = &sale->records[index];
    for (;;) {
        const status seen = status_load(r);
        const ending how = status_ending(seen);
        if (!status_is_live(seen) && how == NOT_ENDED)
            return false;
        const bool sold = status_state(seen) == SOLD || how == CANCELLED;
        const uint32_t revision = LOAD(&r->body.revision[status_set(seen)], ACQUIRE);
        out->subject = record_id(r, seen, index);
        out->value = deadline_ms(deadline_load(r));
        out->state = summary_new(revision, how, sold ? SUMMARY_SOLD : 0).bits;
        if (LIKELY(status_is_still(r, seen)))
            return true;
    }
}

#endif
