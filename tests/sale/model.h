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
    MODEL_QUOTAS = 24,
    MODEL_TARIFFS = 14
};

/* Calls and answers must outlive the holds that point into them. */
typedef struct model_hold {
    hf_hold_id id;       /* 0 until someone has seen the hold of a call that never returned */
    hf_hold_state state; /* an expired hold stays until its notice is taken */
    uint32_t revision, line_count;
    /* Not 0: nobody has seen its lines since a move. They may be in any order, and up to so many.
     */
    uint32_t most_lines;
    bool passed_over; /* an entry that a frozen offer has to itself */
    uint64_t buyer, key;
    int64_t start_ms, deadline_ms;
    const operation *first_request; /* an entry waits for its line */
    const hf_line *lines;
    uint64_t
        must_end_by; /* for history.c: a bit for each clear_pool in progress that must end it */
} model_hold;

typedef struct model_merge {
    bool asked;
    uint8_t into;
    int32_t at_ms;
} model_merge;

typedef struct model {
    const hall *hall;
    const hf_sale_options *options; /* with max_holds and max_lines set */
    int64_t now_ms;
    int64_t latest_ms; /* of any call so far: a channel that one has seen closed stays closed */
    uint64_t blocked[HALL_SEATS / 64];
    uint8_t channels[HALL_SEATS]; /* as assigned, before any merge */
    model_merge merges[HF_SALE_CHANNELS];
    uint64_t lines_made; /* by moves: see model/moves.c */
    uint64_t expiries;
    uint64_t may_have_dropped; /* notices that came due with max_expired already waiting */
    uint64_t clearing;         /* for history.c: a bit for each clear_pool in progress */
    uint32_t capacity, pool_limits[HALL_AREAS], quota_limits[MODEL_QUOTAS];
    uint32_t cleared; /* holds that clear_pool has ended */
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
    bool restricted;       /* HF_RESTRICTED */
    bool drops;            /* an offer drops a party that is past a limit only by `units` */
    bool drops_later;      /* it also drops parties behind one whose stock came back meanwhile */
    bool past_limits;      /* a grant that was admitted under an earlier limit */
    bool past_parties;     /* a grant that was admitted before a party joined */
    bool below_zero;       /* a limit that a consume had yet to lower is lowered past 0 */
    bool no_offer;         /* HF_NOT_FOUND from an offer, because a party was joining */
    bool unanswered; /* the answer is a guess at what a frozen call did: only its lines are set */
    uint32_t lists;  /* waiting lists that may have the same line as another */
    uint32_t units, records, notices; /* how many may be kept back */
    uint32_t
        hidden; /* units and seats that others may have in hand, out of a waiting party's sight */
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
/* The same for a call that `sale` has just answered, with no other in flight. */
const char *model_step_alone(model *m, hf_sale *sale, const operation *c, const answer *a);

/* ---- shared by the model's files ---- */

#define DEMAND(condition)                                                                          \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return #condition;                                                                     \
    } while (0)

typedef struct usage {
    uint64_t sale, areas[HALL_AREAS], quotas[MODEL_QUOTAS], tariffs[MODEL_TARIFFS];
} usage;

#define BIT(number) (1U << (number))

static inline bool is_live(const model_hold *hold)
{
    return hold->state != HF_HOLD_EXPIRED;
}

static inline bool can_lapse(const model_hold *hold)
{
    return hold->state == HF_HOLD_HELD || hold->state == HF_HOLD_WAITING;
}

static inline bool is_for_seats(const hf_line *line)
{
    return line->kind == HF_LINE_BEST || line->kind == HF_LINE_BEST_IN_CATEGORY;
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
/* The last hold takes its place. */
void model_forget(model *m, model_hold *hold);
usage model_usage_of(const model *m, uint64_t buyer);
int64_t model_deadline(const model *m, int64_t start_ms, uint32_t ttl_ms);
void model_add_usage(const model *m, usage *sum, const hf_line *lines, uint32_t count);
/* An hf_seat_state for each seat, leaving out one hold, which may be NULL. */
void model_seat_states(const model *m, const model_hold *except, uint8_t *states);
const char *model_compare(const model *m, model_hold *hold, const operation *c, const answer *a,
                          const doubt *d);
const char *model_compare_hold(const model *m, model_hold *hold, const hf_hold *out,
                               const doubt *d);
const char *model_count(const model *m, const operation *c, const answer *a, const doubt *d);
const char *model_stats(const model *m, const answer *a, const doubt *d);
const char *model_request(model *m, const operation *c, const answer *a, const doubt *d);
const char *model_change(model *m, model_hold *hold, const operation *c, const answer *a,
                         const doubt *d);
/* Whether these lines may be granted or refused as they were. `own` is the hold being changed. A
 * call's `number` is its turn, if it is an offer. */
const char *model_judge(const model *m, const model_hold *own, const operation *c, const answer *a,
                        const doubt *d);
/* A bit for each refusal that stock or a buyer's limit would give the request now. */
uint32_t model_obstacles(const model *m, const operation *c, const doubt *d);

/* model/channels.c */
uint32_t model_channel(const model *m, uint32_t seat);
bool model_may_take(const model *m, uint32_t tariff, uint32_t seat);
const char *model_assign(model *m, const operation *c, const answer *a);
const char *model_merge_channel(model *m, const operation *c, const answer *a);

/* model/moves.c */
bool model_same_goods(const hf_line *a, uint32_t a_count, const hf_line *b, uint32_t b_count);
const char *model_move(model *m, const operation *c, const answer *a, const doubt *d);

/* model/waiting.c */
typedef struct taking {
    const operation *c;
    const model_hold *own;
    const hf_line *granted; /* NULL after a refusal */
    uint32_t granted_count;
    const usage *others, *before, *after;
} taking;

bool model_may_be_closed(const model *m, const taking *t, const doubt *d);
bool model_passes_a_party(const model *m, const taking *t, const doubt *d);
const char *model_join(model *m, const operation *c, const answer *a, const doubt *d);
const char *model_place(const model *m, const model_hold *entry, const answer *a, const doubt *d);
const char *model_offer(model *m, const operation *c, const answer *a, const doubt *d);

#endif
