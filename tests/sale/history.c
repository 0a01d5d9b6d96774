/* A search for an order of the calls that the model accepts. The order respects real time: a call
 * that returned before another began comes first. Beyond plain linearizability it allows only what
 * the contract does:
 *
 * - A call may act on any reading of the clock that it could have made.
 * - A frozen call may or may not have taken effect.
 * - clear_pool ends its holds one at a time, and may spare those that it did not find at its start.
 * - A refusal may be due to an overlapping call that takes or gives back, but not to a confirm, a
 *   renew or the call's own duplicate. A frozen call excuses only what it may keep back.
 * - An offer that overlaps a join may serve nobody, and add_units may not see a consume's effect.
 */
#include "sale/history.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    ANY_NUMBER = 1000000
};

static const history *past;
static doubt doubts[HISTORY_EVENTS];
static model models[HISTORY_EVENTS + 1];
static answer guess;

static struct {
    unsigned depth, event;
    const char *wrong;
} furthest;

#define FOR_EACH(i, set)                                                                           \
    for (uint64_t rest_##i = (set), i; rest_##i && ((i) = __builtin_ctzll(rest_##i), true);        \
         rest_##i &= rest_##i - 1)

static bool has(uint64_t set, uint64_t index)
{
    return set >> index & 1;
}

static bool sets_a_pool_limit(const operation *c)
{
    return c->verb == SET_LIMIT && c->scope == HF_SCOPE_AREA;
}

/* How far the call may move its pool's limit, from the first one or any that was set. */
static uint32_t largest_move(const operation *c)
{
    int most = abs((int)c->number - (int)past->hall->areas[c->target].units);
    FOR_EACH(i, past->begun)
    {
        const operation *other = &past->events[i].call;
        const int move = abs((int)c->number - (int)other->number);
        if (sets_a_pool_limit(other) && other->target == c->target && move > most)
            most = move;
    }
    return (uint32_t)most;
}

/* The sale's limit may show the pool's as it was after any of the additions, and before a consume.
 */
static uint32_t all_additions(void)
{
    uint32_t units = 0;
    FOR_EACH(i, past->begun)
    {
        const operation *other = &past->events[i].call;
        if (other->verb == CONSUME)
            return ANY_NUMBER;
        units += other->verb == ADD_UNITS ? (uint32_t)abs((int32_t)other->number) : 0;
    }
    return units;
}

static uint32_t units_of(const operation *c)
{
    uint32_t units = c->verb == BLOCK || c->verb == UNBLOCK;
    if (sets_a_pool_limit(c))
        return largest_move(c);
    if (c->verb == ADD_UNITS)
        return c->scope == HF_SCOPE_AREA ? all_additions() : (uint32_t)abs((int32_t)c->number);
    for (uint32_t i = 0; i < c->line_count; i++)
        units += c->lines[i].units;
    return units;
}

static bool has_a_key(const operation *c)
{
    return c->key || c->moves->key || c->verb == OFFER;
}

static bool changes_a_hold(const operation *c)
{
    return is_change(c->verb) || c->verb == MOVE || c->verb == CONSUME;
}

static bool are_duplicates(const operation *a, const operation *b)
{
    return (a->key || a->moves->key) && a->key == b->key && a->buyer == b->buyer &&
           operation_asks_the_same(a, b);
}

/* Whether the second call needs a hold that the first has to itself until it returns. */
static bool must_take_turns(const operation *first, const operation *second)
{
    if (!changes_a_hold(first) || !changes_a_hold(second))
        return false;
    for (const call_move *it = second->moves; it < second->moves + second->move_count; it++)
        if (operation_names(first, it->from) || (it->into && operation_names(first, it->into)))
            return true;
    return second->id && operation_names(first, second->id);
}

/* Whether it may have been taking or giving back: any call may expire a hold that has lapsed. */
static bool moves_stock(uint64_t index)
{
    const event *e = &past->events[index];
    const verb v = e->call.verb;
    if (v == CONFIRM || v == RENEW || v == INSPECT || v == PLACE)
        return !has(past->returned, index) || e->answer.status == HF_GONE;
    return v != WAIT;
}

static int64_t life_ms(const operation *c)
{
    const uint32_t most_ms = past->options->max_lifetime_ms;
    return most_ms && most_ms < c->ttl_ms ? most_ms : c->ttl_ms;
}

static bool can_give_a_deadline(verb v)
{
    return v == HOLD || v == JOIN || v == OFFER;
}

static void doubt_from_frozen(doubt *d, const event *e, const event *frozen)
{
    uint32_t largest = 0, all = 0;
    bool expiring = false, merged = false;
    FOR_EACH(i, past->begun & ~past->at_rest)
    {
        const event *other = &past->events[i];
        const uint32_t units = units_of(&other->call);
        expiring |= can_give_a_deadline(other->call.verb) &&
                    other->first_ms + life_ms(&other->call) <= frozen->last_ms;
        largest = units > largest ? units : largest;
        all += units;
        merged |= other->call.verb == MOVE;
    }
    largest = merged ? all : largest;
    const int64_t stalled_ms = e->first_ms - frozen->last_ms;
    const verb v = frozen->call.verb;
    /* The holds whose units it may have in hand, besides those of its own lines. */
    const uint32_t holds =
        (names_a_hold(v) || v == CLEAR_POOL || v == OFFER) + 2 * frozen->call.move_count;
    d->named_seats |= stalled_ms < HF_STALL_MS;
    d->runs |= stalled_ms < 2 * (int64_t)HF_STALL_MS;
    d->busy |= stalled_ms < 2 * (int64_t)HF_STALL_MS || must_take_turns(&frozen->call, &e->call);
    d->busy_for_refusal |= has_a_key(&e->call) && has_a_key(&frozen->call);
    d->units += units_of(&frozen->call) + largest * (expiring + holds);
    d->hidden += stalled_ms >= HF_STALL_MS ? d->units : 0;
    d->records += 1 + expiring + 2 * frozen->call.move_count + (v == OFFER || v == JOIN);
    d->notices += expiring;
}

/* How much stock the call may keep out of a waiting party's sight. An offer does so only if its
 * hold lapses before it is granted. */
static uint32_t hidden_by(uint64_t index)
{
    const event *e = &past->events[index];
    uint32_t units = 0;
    if (e->call.verb == OFFER && e->last_ms - e->first_ms >= life_ms(&e->call))
        return ANY_NUMBER;
    FOR_EACH(i, moves_stock(index) ? past->begun & ~(UINT64_C(1) << index) : 0)
    {
        const event *join = &past->events[i];
        if (join->call.verb != JOIN || has(join->after, index))
            continue;
        if (!has(e->after, i) || e->last_ms - e->first_ms >= HF_STALL_MS)
            return ANY_NUMBER;
        units = e->call.verb <= CONFIRM_PART ? units_of(&e->call) : 0;
    }
    return units;
}

/* Two joins for one line that overlap may each start a list. */
static uint32_t doubled_lists(void)
{
    uint32_t lists = 0;
    FOR_EACH(i, past->begun)
    {
        const event *e = &past->events[i];
        FOR_EACH(j, e->call.verb == JOIN ? past->begun & ~e->after & ((UINT64_C(1) << i) - 1) : 0)
        {
            const event *other = &past->events[j];
            lists += !has(other->after, i) && operation_asks_the_same(&e->call, &other->call);
        }
    }
    return lists;
}

static doubt doubt_for(uint64_t index)
{
    const event *e = &past->events[index];
    const bool answered = has(past->returned, index);
    doubt d = {.details = !answered || e->first_ms != e->last_ms, .unanswered = !answered};
    d.lists = e->call.verb == JOIN ? doubled_lists() : 0;
    FOR_EACH(i, past->begun & ~e->after & ~(UINT64_C(1) << index))
    {
        const event *other = &past->events[i];
        if (has(other->after, index))
            continue;
        d.details = true;
        d.hidden += hidden_by(i);
        d.below_zero |= other->call.verb == CONSUME;
        d.no_offer |= other->call.verb == JOIN && !has(past->at_rest, index);
        d.past_limits |=
            past->rules_may_lag && (other->call.verb == SET_LIMIT || other->call.verb == ADD_UNITS);
        if (are_duplicates(&e->call, &other->call) && !has(past->at_rest, index)) {
            d.busy = true;
        } else if (moves_stock(i) && !has(past->returned, i)) {
            doubt_from_frozen(&d, e, other);
        } else if (moves_stock(i)) {
            d.named_seats = d.runs = d.busy = true;
            d.restricted |= other->call.verb == JOIN || other->call.verb == OFFER;
            d.units = d.records = d.notices = ANY_NUMBER;
        }
    }
    d.past_parties = past->rules_may_lag && d.no_offer;
    return d;
}

/* Whether a call still to be placed read the clock before the deadline and found the hold live. */
static bool is_awaited(const model_hold *hold, uint64_t waiting)
{
    FOR_EACH(i, waiting)
    {
        const event *e = &past->events[i];
        const bool found = !has(past->returned, i) || e->answer.status != HF_GONE;
        if (found && e->first_ms < hold->deadline_ms &&
            (operation_names(&e->call, hold->id) || e->answer.hold.key == hold->id ||
             e->answer.hold.id == hold->id))
            return true;
    }
    return false;
}

/* Expires the holds that must have lapsed for this event, and those of the others that `choice`
 * picks. False once `choice` has run through all the ways. */
static bool expire_some(model *m, const event *e, uint64_t waiting, unsigned choice)
{
    for (model_hold *hold = m->holds; hold < m->holds + m->hold_count; hold++) {
        if (!can_lapse(hold) || hold->deadline_ms > e->last_ms)
            continue;
        const bool must = hold->deadline_ms <= e->first_ms && !is_awaited(hold, waiting);
        if (must || choice & 1)
            model_expire(m, hold);
        choice >>= !must;
    }
    return !choice;
}

static bool is_being_cleared(const model *m, const model_hold *hold)
{
    FOR_EACH(i, m->clearing)
    {
        if (model_draws_on(hold, past->events[i].call.target))
            return true;
    }
    return false;
}

/* Ends the holds that `choice` picks, of those that a clear_pool in progress may end. False once
 * `choice` has run through all the ways. */
static bool clear_some(model *m, unsigned choice)
{
    for (uint32_t i = m->hold_count; m->clearing && i--;) {
        if (!is_being_cleared(m, &m->holds[i]))
            continue;
        if (choice & 1)
            model_clear(m, &m->holds[i]);
        choice >>= 1;
    }
    return !choice;
}

/* Follows the calls of clear_pool up to the event that is being placed. One that returned before
 * that began must have ended each hold that has had units of its pool ever since it started. */
static const char *follow_clearing(model *m, uint64_t index)
{
    const event *e = &past->events[index];
    const bool starts = e->call.verb == CLEAR_POOL && doubts[index].details;
    m->clearing |= (uint64_t)starts << index;
    FOR_EACH(i, m->clearing)
    {
        for (model_hold *hold = m->holds; hold < m->holds + m->hold_count; hold++) {
            if (!model_draws_on(hold, past->events[i].call.target))
                hold->must_end_by &= ~(UINT64_C(1) << i);
            else if (i == index)
                hold->must_end_by |= UINT64_C(1) << i;
            if (hold->must_end_by & e->after & UINT64_C(1) << i)
                return "clear_pool has left a hold";
        }
    }
    m->clearing &= ~e->after;
    return NULL;
}

/* Whether the calls of clear_pool have reported as many holds as they ended. */
static bool cleared_adds_up(const model *m)
{
    uint32_t reported = 0;
    FOR_EACH(i, past->begun & ~past->at_rest)
    {
        const event *e = &past->events[i];
        if (e->call.verb == CLEAR_POOL && !has(past->returned, i))
            return true;
        reported += e->call.verb == CLEAR_POOL ? e->answer.number : 0;
    }
    return reported == m->cleared;
}

/* The `choice`th grant that a frozen call might have got. False once there are no more. */
static bool guess_answer(const operation *c, unsigned choice)
{
    uint32_t count = 0;
    guess.status = HF_OK;
    for (const hf_line *line = c->lines; c->verb != MOVE && line < c->lines + c->line_count;
         line++) {
        if (line->kind == HF_LINE_BEST) {
            for (uint32_t i = 0, seat = 0; i < line->units; i++, seat++) {
                if (!i || line->flags & HF_MAY_SPLIT) {
                    seat = choice % past->hall->seat_count;
                    choice /= past->hall->seat_count;
                }
                guess.lines[count++] = (hf_line){HF_LINE_SEAT, seat, 1, line->tariff, 0};
            }
        } else if (line->kind == HF_LINE_POOL_IN_CATEGORY) {
            const uint32_t pool = past->hall->area_count - 1 - choice % 2;
            guess.lines[count++] = (hf_line){HF_LINE_POOL, pool, line->units, line->tariff, 0};
            choice /= 2;
        } else {
            guess.lines[count++] = *line;
        }
    }
    return !choice;
}

static bool explain_rest(unsigned depth, uint64_t done);

static bool try_event(unsigned depth, uint64_t done, uint64_t index, int64_t now_ms,
                      const answer *a)
{
    const event *e = &past->events[index];
    model *m = &models[depth + 1];
    done |= UINT64_C(1) << index;
    const uint64_t waiting = has(past->at_rest, index) ? 0 : past->begun & ~done;
    for (unsigned ends = 0, lapses = 0;;) {
        model_copy(m, &models[depth]);
        if (!clear_some(m, ends))
            return false;
        if (!expire_some(m, e, waiting, lapses++)) {
            if (!models[depth].clearing)
                return false;
            ends++;
            lapses = 0;
            continue;
        }
        m->now_ms = now_ms;
        const char *wrong = follow_clearing(m, index);
        wrong = wrong ? wrong : model_step(m, &e->call, a, &doubts[index]);
        if (!wrong && !(past->returned & ~done) && !cleared_adds_up(m))
            wrong = "clear_pool has miscounted";
        if (!wrong && explain_rest(depth + 1, done))
            return true;
        const unsigned answered = (unsigned)__builtin_popcountll(done & past->returned);
        if (wrong && a != &guess && answered > furthest.depth) {
            furthest.depth = answered;
            furthest.event = (unsigned)index;
            furthest.wrong = wrong;
        }
    }
}

/* A frozen offer may have got as far as any party that has joined, dropping those before it that
 * are past a limit. It may have served that party, or kept its entry to itself (shown to the model
 * as HF_BUSY), or not yet touched it (HF_NOT_FOUND). It may also have gone through them all. */
static bool guess_an_offer(unsigned depth, uint64_t done, uint64_t index, int64_t now_ms)
{
    FOR_EACH(i, past->returned)
    {
        const event *join = &past->events[i];
        if (join->call.verb != JOIN)
            continue;
        for (unsigned choice = 0; guess_answer(&join->call, choice); choice++) {
            guess.hold.key = join->answer.hold.id;
            if (try_event(depth, done, index, now_ms, &guess))
                return true;
        }
        for (int kept = 0; kept <= 1; kept++) {
            guess =
                (answer){.status = kept ? HF_BUSY : HF_NOT_FOUND, .hold.key = join->answer.hold.id};
            if (try_event(depth, done, index, now_ms, &guess))
                return true;
        }
    }
    guess = (answer){.status = HF_NOT_FOUND};
    return try_event(depth, done, index, now_ms, &guess);
}

static bool try_offer(unsigned depth, uint64_t done, uint64_t index, int64_t now_ms)
{
    const int ways = past->options->buyer_limit && doubts[index].units ? 4 : 1;
    for (int way = 0; way < ways; way++) {
        doubts[index].drops = way & 1;
        doubts[index].drops_later = way & 2;
        if (has(past->returned, index)
                ? try_event(depth, done, index, now_ms, &past->events[index].answer)
                : guess_an_offer(depth, done, index, now_ms))
            return true;
    }
    return false;
}

static bool try_at(unsigned depth, uint64_t done, uint64_t index, int64_t now_ms)
{
    const event *e = &past->events[index];
    if (e->call.verb == OFFER)
        return try_offer(depth, done, index, now_ms);
    if (has(past->returned, index))
        return try_event(depth, done, index, now_ms, &e->answer);
    for (unsigned choice = 0; guess_answer(&e->call, choice); choice++)
        if (try_event(depth, done, index, now_ms, &guess))
            return true;
    return false;
}

/* The clock's next value after `now_ms`: each shows as the time when some event returned. */
static int64_t next_reading(int64_t now_ms)
{
    int64_t next_ms = INT64_MAX;
    FOR_EACH(i, past->begun)
    {
        const int64_t ms = past->events[i].last_ms;
        next_ms = ms > now_ms && ms < next_ms ? ms : next_ms;
    }
    return next_ms;
}

static bool explain_rest(unsigned depth, uint64_t done)
{
    if (!(past->returned & ~done))
        return true;
    FOR_EACH(i, (done & past->at_rest ? past->returned : past->begun) & ~done)
    {
        const event *e = &past->events[i];
        if (e->after & ~done)
            continue;
        if (try_at(depth, done, i, e->first_ms))
            return true;
        const bool keeps_the_time =
            takes_a_time(e->call.verb) || e->call.verb == ASSIGN || is_change(e->call.verb);
        for (int64_t now_ms = e->first_ms; keeps_the_time && now_ms < e->last_ms;)
            if (try_at(depth, done, i, now_ms = next_reading(now_ms)))
                return true;
    }
    return false;
}

const char *history_explain(const history *h)
{
    static char message[200];
    uint64_t waits = 0;
    past = h;
    furthest.depth = 0;
    FOR_EACH(i, h->begun)
    {
        doubts[i] = doubt_for(i);
        waits |= (uint64_t)(h->events[i].call.verb == WAIT && !has(h->at_rest, i)) << i;
    }
    model_start(&models[0], h->hall, h->options);
    if (explain_rest(0, waits))
        return NULL;
    history_print(h);
    (void)snprintf(message, sizeof message, "no order explains call %u: %s", furthest.event,
                   furthest.wrong);
    return message;
}

void history_print(const history *h)
{
    FOR_EACH(i, h->begun)
    {
        const event *e = &h->events[i];
        (void)fprintf(stderr, "%2u %c at %d..%d ms: ", (unsigned)i, e->thread, (int)e->first_ms,
                      (int)e->last_ms);
        operation_print(&e->call, has(h->returned, i) ? &e->answer : NULL);
    }
}
