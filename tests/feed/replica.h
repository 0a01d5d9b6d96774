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
    size_t place; /* in `present` */
    struct replica_hold *next_in_bucket;
} replica_hold;

typedef struct replica_limit {
    uint32_t limit, highest;
    uint32_t entries;
} replica_limit;

typedef struct replica {
    const hall *hall;
    const hf_sale_options *options;
    hf_batch batch;
    uint64_t entries[HF_FEED_UNBLOCK + 1]; /* by kind */
    replica_limit capacity, pools[HALL_AREAS], quotas[MODEL_QUOTAS];
    uint32_t *seat_entries; /* blocks and unblocks, so a blocked seat has an odd number */
    replica_hold **buckets; /* every hold that has ever been reported */
    size_t bucket_count;
    replica_hold **present; /* live holds and pending notices */
    size_t present_count, present_room;
} replica;

/* For a new sale. `holds` is about how many it will ever grant. */
void replica_open(replica *r, const hall *h, const hf_sale_options *options, size_t holds);
void replica_close(replica *r);

replica_hold *replica_find(const replica *r, hf_hold_id id);
replica_limit *replica_limit_of(replica *r, hf_scope scope, uint32_t id);

/* Batches must be numbered in order, and each entry must be a change that can come next. */
const char *replica_start_batch(replica *r, hf_batch batch);
const char *replica_apply(replica *r, const hf_feed_entry *entry);

/* Both of those, for the group's next batch. */
const char *replica_read(replica *r, hf_group *group);

/* ---- replica_checks.c ---- */

/* No seat or key is taken twice, and nothing is past the highest limit that has been reported. */
const char *replica_is_allowed(const replica *r);

/* A new sale takes all of it through the calls for restoring, keeps it, and passes its audit. */
const char *replica_replays(const replica *r);

/* The same as hf_group_next_in_state gives. */
const char *replica_matches_walk(replica *r, hf_group *group);

/* The same holds, limits and blocks as a sale with no lapsed hold, at the time of the last batch.
 */
const char *replica_matches_sale(const replica *r, hf_sale *sale);

bool lines_are_equal(const hf_line *a, const hf_line *b, uint32_t count);

#endif
