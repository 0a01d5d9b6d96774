/* A group: sales that share a clock and, if it asks for one, a feed of their changes.
 *
 * The feed gives each change once, in numbered batches, for a host to write to its own database or
 * queue. libholdfast-store (store.h) does that for SQLite.
 *
 * - A batch has every change that took effect before its read began, and may have later ones. Only
 *   the taking or dropping of a notice may be left to a later batch, until its call has returned.
 * - After any whole batch, the state is one that the engine allowed, and has all that its changes
 *   depended on. Part of a batch is no such state: a seat's new hold may be listed before the end
 *   of its old one. So store a batch in one transaction.
 * - The changes of one hold, one seat's blocks, or one limit come in order. Renewals of one hold
 *   may be reported as one, or not at all if the same batch ends the hold. Where calls that set one
 *   limit, or block and unblock one seat, overlap each other, only their net effect may be
 *   reported. A call that changes nothing gives no entry.
 * - With a feed, a sale's calls still never lock, allocate or wait, and a thread that stops inside
 *   one keeps no other thread's change out of the feed. That holds for up to 255 threads: see
 *   docs/feed.md.
 * - A full feed drops nothing. Renew, confirm, release, cancel, clear_pool and expiry still go
 *   through. Hold, buy, amend, exchange, confirm_part, set_limit, block, unblock and take_expired
 *   may answer HF_BEHIND until the feed is read.
 */
#ifndef HOLDFAST_GROUP_H
#define HOLDFAST_GROUP_H

#include <holdfast/sale.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HF_GROUP_MAX_FEED_BYTES ((size_t)1 << 30)

typedef struct hf_group_options {
    hf_clock clock;
    /* For changes that have not been read; 0: no feed. A new hold takes 72 bytes and 8 for each
     * line, and a confirm or an ending takes 40. Each thread has up to 80 KiB of its own besides.
     */
    size_t feed_bytes;
    uint64_t first_batch; /* the number of the first batch; 0: 1 */
    hf_allocator allocator;
} hf_group_options;

/* A sale joins through hf_sale_options.group. HF_INVALID or HF_NO_MEMORY, with the cause in
 * `error`. */
hf_status hf_group_create(const hf_group_options *options, hf_group **group, hf_error *error);

/* Stops the feed, and forgets what was not read. The group's sales may live on, and their calls may
 * overlap this one; other calls on the group may not. The last of its sales frees the feed's
 * memory, so the group's allocator must outlive them. NULL is ignored. */
void hf_group_destroy(hf_group *group);

/* Adds a sale that was made with the group's clock and no group, such as one that has just been
 * restored. It needs the sale to itself. The feed tells only of what changes from here on.
 * HF_INVALID, HF_NO_MEMORY. */
hf_status hf_group_add(hf_group *group, hf_sale *sale, hf_error *error);

/* ---- the feed ----
 *
 * One thread at a time makes these calls. They may allocate, and they lock against the making and
 * destroying of the group's sales, but never against their other calls. The group keeps a copy of
 * each live hold as it was last reported. A sale that is destroyed keeps its memory, and needs its
 * allocator, until the second read after that, or until the group is destroyed. All answer
 * HF_INVALID in a group with no feed. */

typedef enum hf_feed_kind {
    /* With `hold` and `lines`, as they stand after the change, or stood before an ending: */
    HF_FEED_HOLD = 1, /* hold or buy */
    HF_FEED_RENEW,
    HF_FEED_CHANGE, /* amend, exchange or confirm_part */
    HF_FEED_CONFIRM,
    HF_FEED_RELEASE,
    HF_FEED_CANCEL,
    HF_FEED_EXPIRE,      /* in a sale with max_expired, its notice is then pending */
    HF_FEED_NOTICE_GONE, /* that notice was taken or dropped */
    /* With `scope`, `id` and `limit`: */
    HF_FEED_LIMIT,
    /* With the seat in `id`: */
    HF_FEED_BLOCK,
    HF_FEED_UNBLOCK,
} hf_feed_kind;

typedef struct hf_feed_entry {
    hf_feed_kind kind;
    /* If the sale has been destroyed since, this only tells which one it was. No new sale has that
     * address until the read after the one that gave its last changes. */
    hf_sale *sale;
    hf_hold hold;         /* age_ms and ms_left are as of the batch's now_ms */
    const hf_line *lines; /* valid until the next of these calls */
    hf_scope scope;
    uint32_t id, limit;
} hf_feed_entry;

typedef struct hf_batch {
    uint64_t number; /* one more than the last */
    uint64_t now_ms; /* the group's clock at the read */
    size_t count;
} hf_batch;

/* Gathers the next batch, and makes room in the feed. The batch before it is then gone.
 * HF_NOT_FOUND: nothing has changed; `batch` has the last number, the time, and a count of 0.
 * HF_NO_MEMORY loses nothing. */
hf_status hf_group_read(hf_group *group, hf_batch *batch);

/* An entry of the batch that was read last. HF_NOT_FOUND if `index` is past its end. */
hf_status hf_group_entry(hf_group *group, size_t index, hf_feed_entry *out);

/* Walks the state of the group's sales as of the last read, for a checkpoint, while they go on
 * selling. It gives HF_FEED_LIMIT for each pool, quota and sale, HF_FEED_BLOCK for each blocked
 * seat, HF_FEED_HOLD for each held or sold hold, and HF_FEED_EXPIRE for each pending notice. A sale
 * that joined since that read is given as it joined, if the walk meets it at all, and one that has
 * been destroyed is left out. Holds and notices come in no particular order. Start with
 * *cursor == 0; HF_NOT_FOUND ends the walk. A read, or the start of another walk, ends it too. */
hf_status hf_group_next_in_state(hf_group *group, uint64_t *cursor, hf_feed_entry *out);

#ifdef __cplusplus
}
#endif
#endif
