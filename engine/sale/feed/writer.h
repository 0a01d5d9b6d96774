/* What a call does to put its change in the feed; log.h says why. These are only for a sale that
 * has a feed. They come in pairs, one before the change and one after it, and pairs never nest. */
#ifndef HOLDFAST_SALE_FEED_WRITER_H
#define HOLDFAST_SALE_FEED_WRITER_H

#include "sale/feed/log.h"
#include "sale/state/joint.h"

/* ---- a new hold, or a change of lines ---- */

/* Comes when all the stock is taken, just before the commit from `from` to `to`. The record has the
 * hold as it will then be. NULL if the feed is full. */
feed_writer *hfi_feed_propose(hf_sale *sale, hf_hold_id id, status from, status to);

/* Comes after that commit, while the caller still has the record. */
void hfi_feed_decide(feed_writer *writer, bool committed);

/* ---- a joint step: begin, its holds and links, propose, and then hfi_feed_decide ---- */

typedef struct feed_step {
    feed_writer *writer;
    uint32_t flags;  /* for its next entry */
    uint32_t blocks; /* that it has moved on to */
    bool is_stuck;   /* an entry found no room */
} feed_step;

/* What a hold is to become. Its record has the rest. */
typedef struct proposal {
    status to;
    bool is_new, was_sold;
    deadline due;
    int64_t start_ms;
} proposal;

feed_step hfi_feed_step_begin(hf_sale *sale);
void hfi_feed_step_hold(feed_step *log, const hf_sale *sale, hf_hold_id id, const proposal *next);
void hfi_feed_step_link(feed_step *log, const hf_sale *sale, hf_hold_id id,
                        const hf_sale *next_sale, hf_hold_id next_id);

/* HF_OK; or HF_BEHIND, or HF_FULL if the step would not fit in an empty feed, which end it. */
hf_status hfi_feed_step_propose(feed_step *log, const hf_sale *sale, const joint *decider);

/* ---- a renewal, a confirm or an ending ---- */

/* Comes between reading the status and changing the record. */
feed_writer *hfi_feed_announce_record(hf_sale *sale, hf_hold_id id);

/* Comes after a renewal or a confirm, or after any of these that lost its race. */
void hfi_feed_report_record(feed_writer *writer, bool changed);

/* Comes in its place after the commit to `dead`, when the caller has given everything back and has
 * not yet left the record. */
void hfi_feed_report_ending(feed_writer *writer, hf_hold_id id, status dead, bool notice_dropped);

/* ---- a block, an unblock, a limit, a channel, or a notice that is taken ---- */

/* Comes before the change. `index` is the seat, the scope or the channel. NULL if the feed is full.
 */
feed_writer *hfi_feed_announce(hf_sale *sale, log_kind kind, uint32_t index);

/* Comes after it. Logs nothing unless `changed`. */
void hfi_feed_report(feed_writer *writer, bool changed, uint64_t subject, uint64_t value);

/* A number that no other call on this sale has had, and that is higher than earlier calls'. */
static inline uint64_t feed_call_number(hf_sale *sale)
{
    return ADD(&sale->feed_calls, 1, RELAXED) + 1;
}

#endif
