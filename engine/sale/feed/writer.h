/* What a call does to put its change in the feed; log.h says why. These are only for a sale that
 * has a feed. They come in pairs, one before the change and one after it, and pairs never nest. */
#ifndef HOLDFAST_SALE_FEED_WRITER_H
#define HOLDFAST_SALE_FEED_WRITER_H

#include "sale/feed/log.h"

/* ---- a new hold, or a change of lines ---- */

/* Comes when all the stock is taken, just before the commit from `from` to `to`. The record has the
 * hold as it will then be. NULL if the feed is full. */
feed_writer *hfi_feed_propose(hf_sale *sale, hf_hold_id id, status from, status to);

/* Comes after that commit, while the caller still has the record. */
void hfi_feed_decide(feed_writer *writer, bool committed);

/* ---- a renewal, a confirm or an ending ---- */

/* Comes between reading the status and changing the record. */
feed_writer *hfi_feed_announce_record(hf_sale *sale, hf_hold_id id);

/* Comes after a renewal or a confirm, or after any of these that lost its race. */
void hfi_feed_report_record(feed_writer *writer, bool changed);

/* Comes in its place after the commit to `dead`, when the caller has given everything back and has
 * not yet left the record. */
void hfi_feed_report_ending(feed_writer *writer, hf_hold_id id, status dead, bool notice_dropped);

/* ---- a block, an unblock, a limit or a notice that is taken ---- */

/* Comes before the change. `index` is the seat or the scope. NULL if the feed is full. */
feed_writer *hfi_feed_announce(hf_sale *sale, log_kind kind, uint32_t index);

/* Comes after it. Logs nothing unless `changed`. */
void hfi_feed_report(feed_writer *writer, bool changed, uint64_t subject, uint64_t value);

/* A number that no other call on this sale has had, and that is higher than earlier calls'. */
static inline uint64_t feed_call_number(hf_sale *sale)
{
    return ADD(&sale->feed_calls, 1, RELAXED) + 1;
}

#endif
