/* The sale's contract as plain sequential code: a list of holds, from which all else is recounted.
 *
 * Where the contract leaves a choice (ids, which cause is named, the order of notices) the model
 * cannot predict the answer, so it judges the engine's answer and then follows it. */
#ifndef TESTS_SALE_MODEL_H
#define TESTS_SALE_MODEL_H

#include "sale/hall.h"
#include "sale/operation.h"

enum {
    MODEL_HOLDS = 1024,
    MODEL_QUOTAS = 24
};

/* Calls and answers must outlive the holds that point into them. */
typedef struct model_hold {
    hf_hold_id id;       /* 0 until someone has seen the hold of a call that never returned */
    hf_hold_state state; /* an expired hold stays until its notice is taken */
    uint32_t revision, line_count;
    int64_t start_ms, deadline_ms;
    const operation *first_request;
    const hf_line *lines;
    uint64_t
        must_end_by; /* for history.c: a bit for each clear_pool in progress that must end it */
} model_hold;

typedef struct model {
    const hall *hall;
    const hf_sale_options *options; /* with max_holds and max_lines set */
    int64_t now_ms;
    uint64_t blocked[HALL_SEATS / 64];
    uint64_t expiries;
    uint64_t may_have_dropped; /* notices that came due with max_expired already waiting */
    uint32_t capacity, pool_limits[HALL_AREAS], quota_limits[MODEL_QUOTAS];
    uint64_t clearing; /* for history.c: a bit for each clear_pool in progress */
    uint32_t cleared;  /* holds that clear_pool has ended */
    uint32_t hold_count;
    model_hold holds[MODEL_HOLDS];
} model;

/* What calls in flight excuse. Zeroed, answers must be exact. */
typedef struct doubt {
    bool details;     /* times, causes, the split of held and sold, which free seats are best */
    bool named_seats; /* HF_TAKEN */
    bool runs;        /* HF_NO_RUN */
    bool busy;        /* HF_BUSY */
    bool busy_for_refusal; /* HF_BUSY in place of a refusal that is justified */
    bool past_limits;      /* a grant that was admitted under an earlier limit */
    bool unanswered; /* the answer is a guess at what a frozen call did: only its lines are set */
    uint32_t units, records, notices; /* how many may be kept back */
} doubt;

void model_start(model *m, const hall *h, const hf_sale_options *options);
void model_copy(model *to, const model *from);
void model_expire(model *m, model_hold *hold);
void model_expire_due(model *m);
/* Whether the hold is live and has units of that pool. */
bool model_draws_on(const model_hold *hold, uint32_t pool);
/* Ends a hold for clear_pool. The last hold takes its place. */
void model_clear(model *m, model_hold *hold);

/* NULL if the contract allows the answer, which has then taken effect. Otherwise what is wrong. */
const char *model_step(model *m, const operation *c, const answer *a, const doubt *d);

/* ---- shared by the model's files ---- */

#define DEMAND(condition)                                                                          \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return #condition;                                                                     \
    } while (0)

typedef struct usage {
    uint64_t sale, areas[HALL_AREAS], quotas[MODEL_QUOTAS];
} usage;

static inline bool is_live(const model_hold *hold)
{
    return hold->state != HF_HOLD_EXPIRED;
}

static inline bool is_blocked(const model *m, uint32_t seat)
{
    return m->blocked[seat / 64] >> seat % 64 & 1;
}

static inline bool is_stale(const operation *c, const model_hold *hold)
{
    return c->revision != HF_ANY_REVISION && c->revision != hold->revision;
}

model_hold *model_find(model *m, hf_hold_id id);
model_hold *model_find_key(model *m, uint64_t buyer, uint64_t key);
uint32_t model_live_holds(const model *m);
int64_t model_deadline(const model *m, int64_t start_ms, uint32_t ttl_ms);
void model_add_usage(const model *m, usage *sum, const hf_line *lines, uint32_t count);
/* An hf_seat_state for each seat, leaving out one hold, which may be NULL. */
void model_seat_states(const model *m, const model_hold *except, uint8_t *states);
const char *model_compare(const model *m, model_hold *hold, const operation *c, const answer *a,
                          const doubt *d);
const char *model_count(const model *m, const operation *c, const answer *a, const doubt *d);
const char *model_stats(const model *m, const answer *a, const doubt *d);
const char *model_request(model *m, const operation *c, const answer *a, const doubt *d);
const char *model_change(model *m, model_hold *hold, const operation *c, const answer *a,
                         const doubt *d);

#endif
