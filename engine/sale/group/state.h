/* What a group consists of. Apart from its feed, its bundles, and the batch that was read last, all
 * of it is used under `lock`. */
#ifndef HOLDFAST_SALE_GROUP_STATE_H
#define HOLDFAST_SALE_GROUP_STATE_H

#include "base/system.h"
#include "sale/group/mirror.h"
#include "sale/state/joint.h"
#include "sale/stock/counter.h"

#include <holdfast/group.h>

/* A seat's blocks, by the words that they put in it. Later blocks have higher words. */
typedef struct reported_blocks {
    uint64_t in_force; /* or 0 */
    uint64_t highest;
} reported_blocks;

/* A limit is its mode less what is consumed (stock/counter.h). */
typedef struct reported_limit {
    uint64_t mode, consumed;
    /* Only while a batch that consumes some of it is being made; see apply_stock.c. */
    uint32_t before;
    bool has_net_report;
} reported_limit;

static inline uint32_t limit_as_reported(const reported_limit *l)
{
    return mode_limit((counter_mode){l->mode}, l->consumed);
}

/* A sale of a group and, if that has a feed, what the feed last reported of it. */
typedef struct member {
    hf_group *group;
    hf_sale *sale;
    struct member *previous, *next; /* among the group's members */
    struct member *next_destroyed;
    uint64_t number;   /* in the order of joining */
    bool is_destroyed; /* by the host */
    bool is_quiet;     /* and no bundle leads to it; it is freed once its changes have been read */
    reported_limit *limits;  /* by scope */
    uint64_t *merges;        /* by channel */
    uint8_t *channels;       /* by seat */
    reported_blocks *blocks; /* by seat */
    size_t size;
} member;

/* How far the reader has come in one writer's log. */
typedef struct log_cursor {
    uint32_t position;
    uint64_t taken_proposal; /* the tail, when the reader found its proposal committed */
    array step;              /* the words of the IN_STEP entries that are set aside */
} log_cursor;

/* One entry of a batch. */
typedef struct report {
    size_t at;        /* the hold's copy, or the note, in the mirror's words */
    uint64_t value;   /* the hold's deadline, the limit, the channel or the merge */
    uint32_t subject; /* the scope, the seat or the channel */
    uint8_t kind;     /* an hf_feed_kind */
    bool sold;
} report;

/* A report of the entry at `at`, as it now stands. */
static inline report report_of(const mirror *m, hf_feed_kind kind, size_t at)
{
    const uint64_t *words = mirror_entry(m, at);
    return (report){at, words[WORD_VALUE], 0, (uint8_t)kind,
                    (words[WORD_STATE] & SUMMARY_SOLD) != 0};
}

/* Where hf_group_next_in_state has come to: first the members, then the mirror's words. */
typedef struct state_walk {
    uint64_t number; /* which its cursor holds; each walk has a new one */
    const member *member;
    uint64_t index; /* its scopes, its seats twice, then its channels */
    size_t at, end;
} state_walk;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): it keeps writers off read lines. */
struct hf_group {
    hf_clock clock;
    hf_allocator allocator;
    void *block; /* which starts with this struct */
    size_t size;
    feed *feed; /* in that block, or NULL */
    joint_pool bundles;

    system_mutex lock;
    bool is_destroyed; /* by the host; the last of its sales frees it */
    member *members;
    uint64_t members_ever;
    member *destroyed, *last_read; /* lists: before and after the read of their last changes */

    uint64_t epoch; /* the feed's */
    log_cursor cursors[FEED_WRITERS];
    mirror mirror;
    /* The entries that are gathered and not yet applied: */
    size_t gathered_from; /* where they start in the mirror's words */
    size_t gathered[LOG_KINDS];
    size_t links; /* in the mirror */

    hf_batch batch;
    array reports;
    /* The mirror's words as the batch was read, so that hf_group_entry needs no lock. If a sale
     * that joins makes the mirror move, `outgrown_words` keeps these until the next read. */
    const uint64_t *batch_words;
    array outgrown_words;
    array sorted; /* see apply.c */
    state_walk walk;
    uint64_t walks; /* so far */
    hf_line *lines; /* for the caller: room for the longest entry's, in the block */
};

#endif
