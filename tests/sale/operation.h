/* A call on a sale and its answer, as data. */
#ifndef TESTS_SALE_OPERATION_H
#define TESTS_SALE_OPERATION_H

#include <holdfast/sale.h>

#ifndef CALL_LINES
#define CALL_LINES 160
#endif

enum {
    CALL_MOVES = 3
};

typedef enum verb {
    HOLD,
    BUY,
    AMEND,
    EXCHANGE,
    CONFIRM_PART,
    RENEW,
    CONFIRM,
    RELEASE,
    CANCEL,
    CONSUME,
    PLACE,
    HOLDS_OF, /* walks a buyer's holds: HF_OK if it meets the named one once, HF_GONE if never */
    INSPECT,
    MOVE,
    JOIN,
    OFFER,
    HOLDER,
    ASSIGN, /* to the channel in `number` */
    MERGE,  /* into the channel in `number`, in ttl_ms */
    COUNT,
    SET_LIMIT,
    ADD_UNITS, /* `number` is signed */
    BLOCK,
    UNBLOCK,
    CLEAR_POOL,
    SWEEP,
    TAKE_EXPIRED,
    STATS, /* after a full sweep */
    RESTORE,
    WAIT, /* the clock moves by `number`; whoever owns the clock does this */
    VERBS
} verb;

extern const char *const verb_names[VERBS];

/* An hf_move whose lines are a stretch of its call's. */
typedef struct call_move {
    hf_hold_id from, into;
    uint64_t buyer, key;
    uint32_t revision, first_line, line_count;
} call_move;

typedef struct operation {
    hf_hold_id id;
    uint64_t buyer, key;
    verb verb;
    uint32_t ttl_ms, revision, flags, room;
    hf_scope scope;
    uint32_t target;                       /* the scope's id, a seat, or the pool to clear */
    uint32_t number;                       /* a limit, the most to sweep, or milliseconds */
    hf_hold saved;                         /* to restore */
    const struct operation *first_request; /* of the hold to restore */
    call_move moves[CALL_MOVES];
    uint32_t move_count, line_count;
    hf_line lines[CALL_LINES];
} operation;

typedef struct answer {
    hf_hold hold;
    hf_hold received[CALL_MOVES];
    hf_sale_stats stats;
    hf_status status;
    hf_refusal why;
    hf_count count;
    uint32_t number; /* holds swept, ended or met, milliseconds left, or a place */
    hf_line lines[CALL_LINES];
} answer;

static inline bool is_request(verb v)
{
    return v == HOLD || v == BUY;
}

static inline bool is_change(verb v)
{
    return v == AMEND || v == EXCHANGE || v == CONFIRM_PART;
}

static inline bool names_a_hold(verb v)
{
    return v >= AMEND && v <= INSPECT;
}

static inline bool takes_a_time(verb v)
{
    return is_request(v) || v == RENEW || v == JOIN || v == OFFER || v == MERGE;
}

/* Whether the call names that hold, also as an end of a move. */
bool operation_names(const operation *c, hf_hold_id id);

void operation_perform(hf_sale *sale, const operation *c, answer *a);

/* The same verb, lines and moves. */
bool operation_asks_the_same(const operation *a, const operation *b);

/* One line on standard error. `a` is NULL for a call that never returned. */
void operation_print(const operation *c, const answer *a);

#endif
