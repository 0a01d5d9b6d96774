/* A group: sales that share a clock, can be sold together, and can have a feed of their changes.
 *
 * The feed gives each change once, in numbered batches, for a host to write to its own database or
 * queue. libholdfast-store (store.h) does that for SQLite.
 *
 * - A batch has every change that took effect before its read began, and may have later ones. Only
 *   the taking or dropping of a notice may be left to a later batch, until its call has returned.
 * - After any whole batch, the state is one that the engine allowed, and has all that its changes
 *   depended on. Part of a batch is no such state: a seat's new hold may be listed before the end
 *   of its old one. So store a batch in one transaction.
 * - A move, an offer, a consume, and each step of a bundle are never split between batches.
 * - The changes of one hold, one seat's blocks, or one limit come in order. A call that changes
 *   nothing gives no entry.
 * - Renewals of one hold may be reported as one, or not at all if it has ended or lapsed by the
 *   read. A batch may also have only the net effect of: overlapping calls on one limit or on one
 *   seat's block; all calls on one seat's channel or on one channel's merge; and all calls on a
 *   limit or a seat that a consume in that batch touches.
 * - With a feed, a sale's calls still never lock, allocate or wait, and a thread that stops inside
 *   one keeps no other thread's change out of the feed. That holds for up to 255 threads: see
 *   docs/feed.md.
 * - A full feed drops nothing. Renew, confirm, release, cancel, consume, clear_pool and expiry
 *   still go through. Every other change may answer HF_BEHIND until the feed is read.
 */
#ifndef HOLDFAST_GROUP_H
#define HOLDFAST_GROUP_H

#include <holdfast/sale.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HF_GROUP_MAX_FEED_BYTES ((size_t)1 << 30)
#define HF_GROUP_MAX_PARTS 400u
#define HF_GROUP_MAX_BUNDLES 16777216u

typedef struct hf_group_options {
    hf_clock clock;
    /* Space for changes that have not been read; 0: no feed. A new hold takes 72 bytes and 8 for
     * each line, and a confirm or an ending takes 40. Each thread has up to 80 KiB of its own
     * besides. */
    size_t feed_bytes;
    uint64_t first_batch; /* the number of the first batch; 0: 1 */
    hf_allocator allocator;
    uint32_t max_bundles; /* held at once; each reserves 24 bytes; 0: 262,144 */
} hf_group_options;

/* A sale joins through hf_sale_options.group. HF_INVALID or HF_NO_MEMORY, with the cause in
 * `error`. */
hf_status hf_group_create(const hf_group_options *options, hf_group **group, hf_error *error);

/* Stops the feed, and forgets what was not read. The group's sales may live on, and their calls may
 * overlap this one; other calls on the group may not. The last of its sales frees the group's
 * memory, so the group's allocator must outlive them. NULL is ignored. */
void hf_group_destroy(hf_group *group);

/* Adds a sale that was made with the group's clock and no group, such as one that has just been
 * restored. It needs the sale to itself. The feed tells only of what changes from here on.
 * HF_INVALID, HF_NO_MEMORY. */
hf_status hf_group_add(hf_group *group, hf_sale *sale, hf_error *error);

/* ---- bundles: one hold over several sales ----
 *
 * A bundle, such as a season ticket, has one "part" in each of its sales. Each part is a hold.
 *
 * A call on a held part also works in the other parts' sales. So where a call needs a sale to
 * itself, no call may overlap it in a sale that shares a held bundle with it. Destroying is the
 * exception: it releases the held bundles that name the sale, while the others go on selling. The
 * sale may then keep its memory, and need its allocator, until the next read or destroy in the
 * group. */

typedef struct hf_part { /* NOLINT(clang-analyzer-optin.performance.Padding) */
    hf_sale *sale;       /* of the group, and in no other part */
    const hf_line *lines;
    uint32_t line_count;
    hf_line *granted; /* as in hf_request */
    uint32_t room;
} hf_part;

/* hf_bundle.flags, beside HF_IGNORE_BUYER_LIMIT */
enum {
    /* Best available chooses the best seats that are free in every part. The venues must have one
     * fingerprint, and the parts must ask for the same best-available lines, in the same places
     * among their lines, on any tariffs. Other lines are taken as given. */
    HF_SAME_SEATS = 2,
};

typedef struct hf_bundle {
    uint64_t buyer, key; /* as in hf_request, in each part's sale */
    uint32_t ttl_ms;
    const hf_part *parts;
    uint32_t part_count;
    uint32_t flags;
} hf_bundle;

/* Takes every part or none, and gives a hold for each in `out`, which needs part_count places.
 * While they are held, a renew, confirm or release of any of them acts on all. They share one
 * deadline, under the shortest max_lifetime_ms, and each gives its own notice if they lapse. Amend,
 * confirm_part and move of a held part are HF_INVALID. Once sold, each is an ordinary hold.
 *
 * Refusals are those of hf_sale_hold, and `why->line` counts through the parts' lines. A repeat of
 * only some parts is HF_KEY_CONFLICT. A refusal may have written to `granted`. HF_NO_ROOM sets
 * `line_count` in each hold of `out`. HF_FULL also if the bundle is too long for an empty feed, or
 * if max_bundles are in use. That counts those that are held or being made, and those that have
 * lapsed unnoticed in sales that this bundle does not name. */
hf_status hf_group_hold(hf_group *group, const hf_bundle *bundle, hf_hold *out, hf_refusal *why);

typedef struct hf_part_id {
    hf_sale *sale;
    hf_hold_id id;
} hf_part_id;

/* The parts of the held bundle that this hold is in, and in `count` how many. HF_NOT_FOUND: it is
 * in none. HF_GONE. HF_NO_ROOM sets only `count`. NULL `parts` skips the copy. */
hf_status hf_sale_get_bundle(hf_sale *sale, hf_hold_id id, hf_part_id *parts, uint32_t room,
                             uint32_t *count);

/* Restore and an image bring a held part back as an ordinary hold. This makes such holds a bundle
 * again, with the earliest of their deadlines, even if that has passed. Call it once their sales
 * are in the group, before any other call on them. It needs the sales and the group to itself, and
 * gives no entry in the feed. HF_GONE, HF_INVALID, HF_FULL, HF_NO_MEMORY. `error` says which. */
hf_status hf_group_restore_bundle(hf_group *group, const hf_part_id *parts, uint32_t count,
                                  hf_error *error);

/* ---- the feed ----
 *
 * One thread at a time makes these calls. They may allocate, and they lock against the making and
 * destroying of the group's sales, but never against their other calls. The group keeps a copy of
 * each live hold as it was last reported. A sale that is destroyed keeps its memory, and needs its
 * allocator, until the second read after that, or until the group is destroyed. All answer
 * HF_INVALID in a group with no feed. */

typedef enum hf_feed_kind {
    /* With `hold` and `lines`, as they stand after the change, or stood before an ending: */
    HF_FEED_HOLD = 1, /* hold, buy, join, an offer, a bundle's part, or a move's new hold */
    HF_FEED_RENEW,
    HF_FEED_CHANGE, /* amend, exchange, confirm_part, or either end of a move */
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
    /* Two more endings, with `hold` and `lines`: */
    HF_FEED_PASSED_ON, /* a move has emptied the hold, or a waiting party has had its offer */
    HF_FEED_CONSUME,   /* the limits and blocks that follow from it have entries of their own */
    /* Links the held part in `hold.id` to `next_part` of its bundle, until the part is sold or
     * ends. The last part leads to the first. These come after the parts' HF_FEED_HOLD. */
    HF_FEED_BUNDLE,
    HF_FEED_ASSIGN, /* the seat in `id` is put in `channel` */
    HF_FEED_MERGE,  /* the channel in `id` passes to `channel`, `in_ms` after the batch's now_ms */
} hf_feed_kind;

typedef struct hf_feed_entry {
    hf_feed_kind kind;
    /* If the sale has been destroyed since, this only tells which one it was. No new sale has that
     * address until the read after the one that gave its last changes. */
    hf_sale *sale;
    hf_hold hold;         /* age_ms and ms_left are as of the batch's now_ms */
    const hf_line *lines; /* hold.line_count of them; valid until the next call on the feed */
    hf_scope scope;
    uint32_t id, limit;
    uint32_t channel, in_ms;
    hf_part_id next_part;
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
 * seat, HF_FEED_ASSIGN for each seat that was put outside channel 0, HF_FEED_MERGE for each merge,
 * HF_FEED_HOLD for each held, sold or waiting hold, HF_FEED_BUNDLE for each held part, and
 * HF_FEED_EXPIRE for each pending notice. A sale that has been destroyed is left out. Read once
 * after adding a sale, or the times of its holds are wrong. Holds and notices come in no particular
 * order. Start with *cursor == 0; HF_NOT_FOUND ends the walk. HF_CHANGED: a read, or the start of
 * another walk, has cut it short. */
hf_status hf_group_next_in_state(hf_group *group, uint64_t *cursor, hf_feed_entry *out);

#ifdef __cplusplus
}
#endif
#endif
