/* What a host knows of one sale from the feed alone. Every check returns NULL, or what is wrong. */
#ifndef TESTS_FEED_REPLICA_H
#define TESTS_FEED_REPLICA_H

#include "sale/model.h"

#include <holdfast/group.h>

typedef struct replica_hold {
    hf_hold hold; /* as it was last reported */
    hf_line *lines;
    uint64_t start_ms, due_ms; /* if it was reported with no time left, due_ms is that time */
    hf_feed_kind ending;       /* 0 while it is live */
    bool has_notice;
    hf_part_id next_part;                   /* if it was ever a part of a bundle */
    hf_feed_kind outcome;                   /* the first confirm or ending */
    uint64_t born_in, decided_in, ended_in; /* batches */
    uint64_t *revised_in;                   /* by revision, less 1, unless it is waiting */
    size_t place;                           /* in `present` */
    struct replica_hold *next_in_bucket;
} replica_hold;

typedef struct replica_limit {
    uint32_t limit, highest;
    uint32_t entries;
    uint64_t consumed;   /* units; from the first on, `highest` may have gone unreported */
    uint64_t granted_in; /* the last batch that gave a hold some of its units */
} replica_limit;

typedef struct replica_seat {
    uint32_t entries; /* blocks and unblocks, so a blocked seat has an odd number */
    uint32_t channel;
    uint64_t granted_in, unblocked_in; /* the last such batches */
} replica_seat;

typedef struct replica_merge {
    bool asked;
    uint32_t into;
    uint64_t due_ms;
} replica_merge;

typedef struct replica {
    hf_sale *sale; /* only to tell its entries */
    const hall *hall;
    const hf_sale_options *options;
    hf_batch batch;
    uint64_t entries[HF_FEED_MERGE + 1]; /* by kind */
    replica_limit capacity, pools[HALL_AREAS], quotas[MODEL_QUOTAS];
    replica_seat *seats;
    replica_merge merges[HF_SALE_CHANNELS];
    replica_hold **buckets; /* every hold that has ever been reported */
    size_t bucket_count;
    replica_hold **present; /* live holds and pending notices */
    size_t present_count, present_room;
    replica_hold **touched; /* for each entry of the last batch that has a hold */
    size_t touched_count, touched_room;
    bool sale_lags; /* a thread is frozen between a step and its limits or ages */
} replica;

/* For a new sale. `holds` is about how many it will ever grant. */
void replica_open(replica *r, hf_sale *sale, const hall *h, const hf_sale_options *options,
                  size_t holds);
void replica_close(replica *r);

/* NULL if none of them is of that sale. */
replica *replica_of(replica *all, size_t count, const hf_sale *sale);
replica_hold *replica_find(const replica *r, hf_hold_id id);
replica_limit *replica_limit_of(replica *r, hf_scope scope, uint32_t id);

/* Batches must be numbered in order, and each entry must be a change that can come next. */
const char *replica_start_batch(replica *r, hf_batch batch);
const char *replica_apply(replica *r, const hf_feed_entry *entry);

/* Both of those and replicas_have_whole_steps, for the group's next batch. */
const char *replica_read(replica *all, size_t count, hf_group *group);

/* ---- replica_steps.c ---- */

/* The last batch has no half of an offer, a consume, a step of a bundle, or a move that empties. */
const char *replicas_have_whole_steps(replica *all, size_t count);

/* The batch that has both ends of a move, or 0. */
uint64_t replica_batch_of_move(const replica *r, hf_hold_id from, const hf_hold *received);

/* ---- replica_checks.c ---- */

/* No seat or key is taken twice, and nothing is past the highest limit that has been reported. */
const char *replica_is_allowed(const replica *r);

/* A new sale takes all of it through the calls for restoring, keeps it, and passes its audit. */
const char *replica_replays(const replica *r);

/* The same as hf_group_next_in_state gives. */
const char *replica_matches_walk(replica *r, hf_group *group);

/* The same holds, limits, blocks and channels as a sale with no lapsed hold, at the time of the
 * last batch.
 */
const char *replica_matches_sale(const replica *r, hf_sale *sale);

bool lines_are_equal(const hf_line *a, const hf_line *b, uint32_t count);

#endif
