#include "feed/account.h"

#include "sale/script.h"

/* Takes the lowest of the events in *bits out of it. NULL if there is none. */
static const event *take_event(const history *past, uint64_t *bits)
{
    if (!*bits)
        return NULL;
    const event *e = &past->events[__builtin_ctzll(*bits)];
    *bits &= *bits - 1;
    return e;
}

static uint64_t bit_of(const history *past, const event *e)
{
    return UINT64_C(1) << (e - past->events);
}

/* ---- holds ---- */

static bool is_merged_into(const history *past, hf_hold_id id)
{
    bool found = false;
    for (uint64_t left = past->begun; left;) {
        const operation *c = &take_event(past, &left)->call;
        for (uint32_t i = 0; i < c->move_count; i++)
            found |= c->moves[i].into == id;
    }
    return found;
}

/* Whether the deadline is at least what that call was told, unless it no longer matters. */
static bool lasts_until(const replica *r, const history *past, const replica_hold *h,
                        const event *e, uint32_t ms_left)
{
    const uint64_t told_ms = (uint64_t)e->first_ms + ms_left;
    return h->ending || h->hold.state == HF_HOLD_SOLD || h->due_ms >= told_ms ||
           r->batch.now_ms >= told_ms || is_merged_into(past, h->hold.id);
}

static const char *covers_answered_hold(const replica *r, const history *past, const event *e)
{
    const hf_hold *told = &e->answer.hold;
    const replica_hold *h = replica_find(r, told->id);
    DEMAND(h && h->hold.revision >= told->revision);
    DEMAND(h->hold.buyer == told->buyer && h->hold.key == told->key);
    DEMAND(told->state != HF_HOLD_SOLD || h->hold.state == HF_HOLD_SOLD);
    DEMAND(told->state != HF_HOLD_EXPIRED || (h->ending == HF_FEED_EXPIRE && !h->has_notice));
    DEMAND(lasts_until(r, past, h, e, told->ms_left));
    DEMAND(h->hold.revision > told->revision || e->call.verb == CONFIRM ||
           (h->hold.line_count == told->line_count &&
            lines_are_equal(h->lines, e->answer.lines, told->line_count)));
    return NULL;
}

static const char *covers_named_hold(const replica *r, const history *past, const event *e)
{
    const replica_hold *h = replica_find(r, e->call.id);
    const hf_status status = e->answer.status;
    DEMAND(h);
    DEMAND(status != HF_GONE || h->ending);
    DEMAND(status != HF_ALREADY_SOLD || h->hold.state == HF_HOLD_SOLD);
    if (status != HF_OK)
        return NULL;
    DEMAND(e->call.verb != RELEASE || h->ending == HF_FEED_RELEASE);
    DEMAND(e->call.verb != CANCEL || h->ending == HF_FEED_CANCEL);
    DEMAND(e->call.verb != CONSUME || h->ending == HF_FEED_CONSUME);
    DEMAND(e->call.verb != RENEW || lasts_until(r, past, h, e, e->answer.number));
    return NULL;
}

static const char *covers_move(const replica *r, const event *e)
{
    const uint64_t batch = replica_batch_of_move(r, e->call.moves[0].from, e->answer.received);
    for (uint32_t i = 0; i < e->call.move_count; i++)
        DEMAND(batch &&
               replica_batch_of_move(r, e->call.moves[i].from, &e->answer.received[i]) == batch);
    return NULL;
}

/* ---- channels ---- */

static const char *covers_channel(const replica *r, const history *past, const event *e)
{
    const operation *c = &e->call;
    const uint32_t channel =
        c->verb == ASSIGN ? r->seats[c->target].channel : r->merges[c->target].into;
    DEMAND(c->verb == ASSIGN || r->merges[c->target].asked);
    bool is_this_or_later = false;
    for (uint64_t left = past->begun & ~e->after; left;) {
        const operation *other = &take_event(past, &left)->call;
        is_this_or_later |=
            other->verb == c->verb && other->target == c->target && other->number == channel;
    }
    DEMAND(is_this_or_later);
    return NULL;
}

/* ---- limits and blocks ---- */

static bool sets_the_same(const operation *a, const operation *b)
{
    const bool blocks = a->verb == BLOCK || a->verb == UNBLOCK;
    return a->target == b->target && (blocks ? b->verb == BLOCK || b->verb == UNBLOCK
                                             : b->verb == SET_LIMIT && a->scope == b->scope);
}

/* The calls that set, or may have set, the same limit or seat as `c`. */
static uint64_t setters_like(const history *past, const operation *c)
{
    uint64_t setters = 0;
    for (uint64_t left = past->begun; left;) {
        const event *e = take_event(past, &left);
        if (sets_the_same(c, &e->call) &&
            (e->answer.status == HF_OK || !(past->returned & bit_of(past, e))))
            setters |= bit_of(past, e);
    }
    return setters;
}

/* The one of these calls that returned before any other began, or NULL. */
static const event *first_of(const history *past, uint64_t calls)
{
    uint64_t first = calls & past->returned;
    for (uint64_t left = calls; left;) {
        const event *e = take_event(past, &left);
        first &= e->after | bit_of(past, e);
    }
    return take_event(past, &first);
}

/* How many of `counted` changed the value, or -1 if setters overlap, so that it cannot be told. */
static int changes_by(const history *past, uint64_t setters, uint64_t counted, uint32_t value)
{
    int changes = 0;
    while (setters) {
        const event *e = first_of(past, setters);
        if (!e)
            return -1;
        const uint32_t set = e->call.verb == SET_LIMIT ? e->call.number : e->call.verb == BLOCK;
        changes += set != value && counted & bit_of(past, e);
        value = set;
        setters &= ~bit_of(past, e);
    }
    return changes;
}

static uint32_t first_value(const history *past, const operation *c)
{
    if (c->verb == BLOCK || c->verb == UNBLOCK)
        return 0;
    return c->scope == HF_SCOPE_QUOTA  ? past->options->quota_limits[c->target]
           : c->scope == HF_SCOPE_AREA ? past->hall->areas[c->target].units
           : past->options->capacity   ? past->options->capacity
                                       : HF_NO_LIMIT;
}

static bool has_begun(const history *past, verb v)
{
    bool found = false;
    for (uint64_t left = past->begun; left;)
        found |= take_event(past, &left)->call.verb == v;
    return found;
}

/* Otherwise the entries about a limit or a seat cannot be counted from the calls that set it. */
static bool only_setters_act(const history *past)
{
    return !has_begun(past, CONSUME) && !has_begun(past, ADD_UNITS);
}

/* A limit that no call sets has fallen by just what is consumed, and has moved by all the additions
 * among `calls` and any of the others. */
static const char *covers_restocks(replica *r, const history *past, uint64_t calls, operation of)
{
    const replica_limit *l = replica_limit_of(r, of.scope, of.target);
    if (setters_like(past, &of) || first_value(past, &of) == HF_NO_LIMIT)
        return NULL;
    uint64_t adds = 0;
    for (uint64_t left = past->begun; left;) {
        const event *e = take_event(past, &left);
        const bool failed = past->returned & bit_of(past, e) && e->answer.status != HF_OK;
        if (e->call.verb == ADD_UNITS && e->call.scope == of.scope && e->call.target == of.target &&
            !failed)
            adds |= bit_of(past, e);
    }
    const uint64_t open = adds & ~calls;
    bool explained = false;
    uint64_t chosen = 0;
    do {
        int64_t limit = (int64_t)first_value(past, &of) - (int64_t)l->consumed;
        for (uint64_t left = chosen | (adds & calls); left;)
            limit += (int32_t)take_event(past, &left)->call.number;
        explained |= limit == l->limit;
    } while ((chosen = (chosen - open) & open));
    DEMAND(explained);
    return NULL;
}

static const char *covers_all_restocks(replica *r, const history *past, uint64_t calls)
{
    static const operation limits[] = {
        {.verb = SET_LIMIT, .scope = HF_SCOPE_SALE},
        {.verb = SET_LIMIT, .scope = HF_SCOPE_AREA, .target = FIRST_POOL},
        {.verb = SET_LIMIT, .scope = HF_SCOPE_QUOTA}};
    const char *wrong = NULL;
    for (size_t i = 0; i < sizeof limits / sizeof *limits && !wrong; i++)
        wrong = covers_restocks(r, past, calls, limits[i]);
    return wrong;
}

static bool is_setter(verb v)
{
    return v == SET_LIMIT || v == BLOCK || v == UNBLOCK;
}

static int entries_about(replica *r, const operation *c)
{
    return (int)(c->verb == BLOCK || c->verb == UNBLOCK
                     ? r->seats[c->target].entries
                     : replica_limit_of(r, c->scope, c->target)->entries);
}

static const char *covers_setter(replica *r, const history *past, const event *e, uint64_t calls)
{
    const operation *c = &e->call;
    const uint64_t setters = setters_like(past, c);
    DEMAND(entries_about(r, c) >= changes_by(past, setters, calls, first_value(past, c)));
    bool only_blocks = true;
    for (uint64_t left = setters; left;)
        only_blocks &= take_event(past, &left)->call.verb == BLOCK;
    DEMAND(!only_blocks || entries_about(r, c) == 1);
    return NULL;
}

/* A count has seen the limit that only one call sets. */
static const char *covers_count(replica *r, const history *past, const event *e)
{
    const operation *c = &e->call;
    const replica_limit *l = replica_limit_of(r, c->scope, c->target);
    if (l && c->scope != HF_SCOPE_SALE && __builtin_popcountll(setters_like(past, c)) == 1)
        DEMAND(e->answer.count.limit == first_value(past, c) || e->answer.count.limit == l->limit);
    return NULL;
}

const char *account_covers(replica *r, const history *past, uint64_t calls)
{
    const bool counts = only_setters_act(past);
    const char *wrong = counts ? NULL : covers_all_restocks(r, past, calls);
    uint64_t swept = 0, cleared = 0, confirmed = 0;
    for (uint64_t left = calls; left;) {
        const event *e = take_event(past, &left);
        const verb v = e->call.verb;
        const bool ok = e->answer.status == HF_OK;
        if (names_a_hold(v) && !wrong)
            wrong = covers_named_hold(r, past, e);
        if (ok && e->answer.hold.id && !wrong)
            wrong = covers_answered_hold(r, past, e);
        if (ok && v == MOVE && !wrong)
            wrong = covers_move(r, e);
        if (ok && (v == ASSIGN || v == MERGE) && !wrong)
            wrong = covers_channel(r, past, e);
        if (ok && counts && is_setter(v) && !wrong)
            wrong = covers_setter(r, past, e, calls);
        if (ok && counts && v == COUNT && !wrong)
            wrong = covers_count(r, past, e);
        confirmed += ok && v == CONFIRM && !e->answer.hold.repeat;
        swept += v == SWEEP ? e->answer.number : 0;
        cleared += v == CLEAR_POOL ? e->answer.number : ok && (v == RELEASE || v == CANCEL);
    }
    DEMAND(r->entries[HF_FEED_EXPIRE] >= swept && r->entries[HF_FEED_CONFIRM] >= confirmed);
    DEMAND(r->entries[HF_FEED_RELEASE] + r->entries[HF_FEED_CANCEL] >= cleared);
    return wrong;
}

const char *account_adds_nothing(replica *r, const history *past, bool destroys)
{
    uint64_t most[VERBS] = {0};
    for (uint64_t left = past->begun; left;) {
        const event *e = take_event(past, &left);
        const operation *c = &e->call;
        const bool frozen = !(past->returned & bit_of(past, e));
        if (c->verb == CLEAR_POOL)
            most[CLEAR_POOL] += frozen ? past->options->max_holds : e->answer.number;
        else if (frozen || (e->answer.status == HF_OK && !e->answer.hold.repeat))
            most[c->verb] += c->verb == MOVE ? c->move_count : 1;
        if (only_setters_act(past) && is_setter(c->verb) && (frozen || e->answer.status == HF_OK)) {
            const uint64_t setters = setters_like(past, c);
            const int exact = changes_by(past, setters, setters, first_value(past, c));
            DEMAND(entries_about(r, c) <= (exact < 0 ? __builtin_popcountll(setters) : exact));
        }
    }
    const uint64_t *entries = r->entries;
    DEMAND(entries[HF_FEED_HOLD] <= most[HOLD] + most[BUY] + most[JOIN] + most[OFFER] + most[MOVE]);
    DEMAND(entries[HF_FEED_CHANGE] <=
           most[AMEND] + most[EXCHANGE] + most[CONFIRM_PART] + 2 * most[MOVE]);
    DEMAND(entries[HF_FEED_PASSED_ON] <= most[MOVE] + most[OFFER] &&
           entries[HF_FEED_CONSUME] <= most[CONSUME]);
    DEMAND(entries[HF_FEED_ASSIGN] <= most[ASSIGN] && entries[HF_FEED_MERGE] <= most[MERGE]);
    /* An offer also releases the parties that are past a limit. */
    const uint64_t dropped = past->options->buyer_limit ? most[JOIN] : 0;
    DEMAND(entries[HF_FEED_RENEW] <= most[RENEW] && entries[HF_FEED_CONFIRM] <= most[CONFIRM]);
    DEMAND(entries[HF_FEED_RELEASE] + entries[HF_FEED_CANCEL] <=
           most[RELEASE] + most[CANCEL] + most[CLEAR_POOL] + dropped +
               (destroys ? entries[HF_FEED_BUNDLE] : 0));
    DEMAND(entries[HF_FEED_BLOCK] <= most[BLOCK] + SCRIPT_SEATS * most[CONSUME] &&
           entries[HF_FEED_UNBLOCK] <= most[UNBLOCK]);
    return NULL;
}
