/* Every pair and triple of table calls on one seat, from every state, while the clock passes the
 * deadline. The answers must be those of some order of the calls, each at a time that it could have
 * read. A frozen call may or may not have happened, and the others end within a few steps. */
#include "schedule/schedule.h"

#include <holdfast/table.h>

#include <stdio.h>

enum {
    TTL_MS = 100,
    OWNER = 1,
    RIVAL = 2,
    RACERS = 3
};

typedef enum verb {
    CLAIM,
    CLAIM_ANY,
    RENEW,
    CONFIRM,
    RELEASE,
    CANCEL,
    BLOCK,
    UNBLOCK,
    PEEK
} verb;

typedef struct action {
    const char *name;
    verb verb;
    uint32_t holder;
} action;

static const action actions[] = {
    {"reclaim", CLAIM, OWNER},   {"claim", CLAIM, RIVAL},     {"claim_any", CLAIM_ANY, RIVAL + 1},
    {"renew", RENEW, OWNER},     {"confirm", CONFIRM, OWNER}, {"rival_confirm", CONFIRM, RIVAL},
    {"release", RELEASE, OWNER}, {"cancel", CANCEL, OWNER},   {"block", BLOCK, 0},
    {"unblock", UNBLOCK, 0},     {"peek", PEEK, 0},
};

enum {
    ACTIONS = sizeof actions / sizeof *actions
};

static const char *const state_names[] = {"free", "held", "sold", "blocked"};

typedef struct seat {
    hf_seat_state state;
    uint32_t holder;
    uint64_t deadline_ms;
} seat;

typedef struct reply {
    hf_status status;
    bool repeat;
    hf_seat seen;
} reply;

typedef struct event {
    const action *action;
    unsigned after; /* a bit for each call that had returned when this one began */
    uint64_t first_ms, last_ms;
    reply reply;
} event;

static struct {
    hf_seat_state start;
    unsigned racers, returned;
    hf_table *table;
    event events[RACERS + 1]; /* the last is a peek at rest */
} race;

static hf_status by_holder(seat *s, verb v, uint64_t now_ms, bool *repeat)
{
    const bool sold = s->state == HF_SEAT_SOLD;
    if (v == CONFIRM) {
        *repeat = sold;
        s->state = HF_SEAT_SOLD;
    } else if (sold != (v == CANCEL)) {
        return sold ? HF_ALREADY_SOLD : HF_NOT_SOLD;
    } else if (v != RENEW) {
        *s = (seat){0};
    } else if (now_ms + TTL_MS > s->deadline_ms) {
        s->deadline_ms = now_ms + TTL_MS;
    }
    return HF_OK;
}

static reply predict(seat *s, const action *a, uint64_t now_ms)
{
    const bool names_holder = a->verb >= RENEW && a->verb <= CANCEL;
    reply r = {0};
    if (names_holder && s->holder != a->holder)
        return (reply){.status = HF_GONE};
    if (a->verb != UNBLOCK && s->state == HF_SEAT_HELD && s->deadline_ms <= now_ms)
        *s = (seat){0};
    if (names_holder)
        r.status = s->holder ? by_holder(s, a->verb, now_ms, &r.repeat) : HF_GONE;
    else if (a->verb == PEEK)
        r.seen = (hf_seat){s->state, s->holder,
                           s->state == HF_SEAT_HELD ? (uint32_t)(s->deadline_ms - now_ms) : 0};
    else if (a->verb == UNBLOCK)
        s->state = s->state == HF_SEAT_BLOCKED ? HF_SEAT_FREE : s->state;
    else if (a->verb == BLOCK && !s->holder)
        s->state = HF_SEAT_BLOCKED;
    else if (s->state == HF_SEAT_FREE)
        *s = (seat){HF_SEAT_HELD, a->holder, now_ms + TTL_MS};
    else
        r.status = a->verb == CLAIM_ANY ? HF_SOLD_OUT : HF_TAKEN;
    return r;
}

static hf_status perform(const action *a, reply *r)
{
    uint32_t won;
    switch (a->verb) {
    case CLAIM:
        return hf_table_claim(race.table, 0, a->holder, TTL_MS);
    case CLAIM_ANY:
        return hf_table_claim_any(race.table, 0, 1, a->holder, TTL_MS, &won);
    case RENEW:
        return hf_table_renew(race.table, 0, a->holder, TTL_MS);
    case CONFIRM:
        return hf_table_confirm(race.table, 0, a->holder, &r->repeat);
    case RELEASE:
        return hf_table_release(race.table, 0, a->holder);
    case CANCEL:
        return hf_table_cancel(race.table, 0, a->holder);
    case BLOCK:
        return hf_table_block(race.table, 0);
    case UNBLOCK:
        return hf_table_unblock(race.table, 0);
    default:
        return hf_table_peek(race.table, 0, &r->seen);
    }
}

static void record(unsigned index)
{
    event *e = &race.events[index];
    *e = (event){.action = e->action,
                 .after = (unsigned)schedule_observe(race.returned),
                 .first_ms = schedule_now_ms(),
                 .last_ms = TTL_MS};
    e->reply.status = perform(e->action, &e->reply);
    e->last_ms = schedule_now_ms();
    race.returned |= 1U << index;
}

static bool replies_agree(reply a, reply b)
{
    return a.status == b.status && a.repeat == b.repeat && a.seen.state == b.seen.state &&
           a.seen.holder == b.seen.holder && a.seen.ms_left == b.seen.ms_left;
}

static bool some_order_explains(seat s, unsigned done)
{
    if (done >> race.racers)
        return true;
    for (unsigned i = 0; i <= race.racers; i++) {
        const event *e = &race.events[i];
        if (done >> i & 1 || e->after & ~done)
            continue;
        for (uint64_t now_ms = e->first_ms; now_ms <= e->last_ms; now_ms += TTL_MS / 2) {
            seat next = s;
            const reply predicted = predict(&next, e->action, now_ms);
            if ((schedule_is_frozen(i) && i < race.racers) || replies_agree(predicted, e->reply))
                if (some_order_explains(next, done | 1U << i))
                    return true;
        }
    }
    return false;
}

static void open_table(uint32_t seats)
{
    race.returned = 0;
    race.table = NULL;
    const hf_table_options options = {.seats = seats, .clock = schedule_clock()};
    schedule_assert(hf_table_create(&options, &race.table, NULL) == HF_OK);
}

static void setup(void *context)
{
    (void)context;
    open_table(1);
    if (race.start == HF_SEAT_BLOCKED)
        schedule_assert(hf_table_block(race.table, 0) == HF_OK);
    else if (race.start != HF_SEAT_FREE)
        schedule_assert(hf_table_claim(race.table, 0, OWNER, TTL_MS) == HF_OK);
    if (race.start == HF_SEAT_SOLD)
        schedule_assert(hf_table_confirm(race.table, 0, OWNER, NULL) == HF_OK);
    schedule_advance(TTL_MS / 2);
}

static void run(void *context, unsigned thread)
{
    (void)context;
    if (thread < race.racers)
        record(thread);
    else
        schedule_advance(TTL_MS / 2);
}

static void check(void *context)
{
    (void)context;
    const bool owned = race.start == HF_SEAT_HELD || race.start == HF_SEAT_SOLD;
    race.events[race.racers].action = &actions[ACTIONS - 1];
    record(race.racers);
    schedule_assert(some_order_explains((seat){race.start, owned ? OWNER : 0, TTL_MS}, 0));
}

static void teardown(void *context)
{
    (void)context;
    hf_table_destroy(race.table);
}

/* `third` is ACTIONS for a pair, which is searched with no bound on preemptions. */
static bool calls_agree(hf_seat_state start, unsigned first, unsigned second, unsigned third)
{
    const bool pair = third == ACTIONS;
    char name[80];
    (void)snprintf(name, sizeof name, "%s: %s %s %s", state_names[start], actions[first].name,
                   actions[second].name, pair ? "alone" : actions[third].name);
    race.start = start;
    race.racers = pair ? 2 : 3;
    race.events[0].action = &actions[first];
    race.events[1].action = &actions[second];
    race.events[2].action = &actions[third % ACTIONS];
    return schedule_explore(&(schedule_case){.name = name,
                                             .setup = setup,
                                             .run = run,
                                             .check = check,
                                             .teardown = teardown,
                                             .threads = race.racers + 1,
                                             .preemptions = pair ? UINT8_MAX : 2,
                                             .freeze = pair,
                                             .max_steps = 16});
}

/* ---- three claimants of any seat, and two seats ---- */

static uint32_t seats_won[RACERS];

static void setup_two_seats(void *context)
{
    (void)context;
    open_table(2);
}

static void claim_either(void *context, unsigned thread)
{
    (void)context;
    seats_won[thread] = 2;
    const hf_status status =
        hf_table_claim_any(race.table, 0, 2, thread + 1, TTL_MS, &seats_won[thread]);
    schedule_assert(status == HF_OK || status == HF_SOLD_OUT);
}

static void each_seat_has_one_winner(void *context)
{
    (void)context;
    hf_seat seats[2];
    for (uint32_t i = 0; i < 2; i++) {
        schedule_assert(hf_table_peek(race.table, i, &seats[i]) == HF_OK && seats[i].holder);
        schedule_assert(schedule_is_frozen(seats[i].holder - 1) ||
                        seats_won[seats[i].holder - 1] == i);
    }
    for (unsigned t = 0; t < RACERS; t++)
        schedule_assert(seats_won[t] == 2 || seats[seats_won[t]].holder == t + 1);
}

/* ---- on weak memory, two threads each give up their seat and claim the other's ---- */

static hf_status claims[2];

/* The context is the state of both seats. */
static void setup_one_seat_each(void *context)
{
    const hf_seat_state *start = context;
    open_table(2);
    for (uint32_t i = 0; i < 2; i++) {
        schedule_assert((*start == HF_SEAT_BLOCKED
                             ? hf_table_block(race.table, i)
                             : hf_table_claim(race.table, i, i + 1, TTL_MS)) == HF_OK);
        if (*start == HF_SEAT_SOLD)
            schedule_assert(hf_table_confirm(race.table, i, i + 1, NULL) == HF_OK);
    }
}

static void swap_seats(void *context, unsigned thread)
{
    const hf_seat_state *start = context;
    const hf_status given_up =
        *start == HF_SEAT_HELD   ? hf_table_release(race.table, thread, thread + 1)
        : *start == HF_SEAT_SOLD ? hf_table_cancel(race.table, thread, thread + 1)
                                 : hf_table_unblock(race.table, thread);
    schedule_assert(given_up == HF_OK);
    claims[thread] = hf_table_claim(race.table, !thread, thread + 1, TTL_MS);
}

static void one_claim_succeeds(void *context)
{
    (void)context;
    schedule_assert(claims[0] == HF_OK || claims[1] == HF_OK);
}

static bool swaps_pass(void)
{
    bool passed = true;
    for (hf_seat_state start = HF_SEAT_HELD; start <= HF_SEAT_BLOCKED; start++) {
        char name[80];
        (void)snprintf(name, sizeof name, "%s: two swap seats on weak memory", state_names[start]);
        passed &= schedule_explore(&(schedule_case){.name = name,
                                                    .context = &start,
                                                    .setup = setup_one_seat_each,
                                                    .run = swap_seats,
                                                    .check = one_claim_succeeds,
                                                    .teardown = teardown,
                                                    .threads = 2,
                                                    .preemptions = UINT8_MAX,
                                                    .stale_reads = UINT8_MAX});
    }
    return passed;
}

int main(void)
{
    bool passed = schedule_explore(&(schedule_case){.name = "three claim any of two",
                                                    .setup = setup_two_seats,
                                                    .run = claim_either,
                                                    .check = each_seat_has_one_winner,
                                                    .teardown = teardown,
                                                    .threads = RACERS,
                                                    .preemptions = UINT8_MAX,
                                                    .freeze = true,
                                                    .max_steps = 16});
    passed &= swaps_pass();
    for (hf_seat_state start = HF_SEAT_FREE; start <= HF_SEAT_BLOCKED; start++)
        for (unsigned a = 0; a < ACTIONS; a++)
            for (unsigned b = a; b < ACTIONS; b++)
                for (unsigned c = b; c <= ACTIONS; c++)
                    passed = passed && calls_agree(start, a, b, c);
    schedule_print_totals();
    return !passed;
}
