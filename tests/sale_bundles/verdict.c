/* A bundle has one life, whichever part a call looks at: it is held, and then sold or gone for
 * good. It is gone only for a reason, and is never held past its deadline. */
#include "sale/model.h"
#include "sale_bundles/race.h"

typedef enum phase {
    UNSEEN,
    EXISTS, /* held or sold */
    HELD,
    SOLD,
    GONE,
    NOT_HELD
} phase;

typedef struct life {
    const bundle_event *first, *end;
    unsigned name;
    const bundle_event *grant;      /* NULL if none returned */
    int64_t promised_ms, latest_ms; /* bounds on the deadline */
    bool ended;                     /* a release or a destroy may have ended it */
    unsigned cancelled;             /* a bit for each sale where a sold part was cancelled */
} life;

#define FOR_EACH_EVENT(e, l)                                                                       \
    for (const bundle_event *(e) = (l)->first; (e) < (l)->end; (e)++)                              \
        if ((e)->begun)

static bool succeeded(const bundle_event *e)
{
    return e->returned && e->answers->status == HF_OK;
}

static bool comes_before(const life *l, const bundle_event *a, const bundle_event *b)
{
    return b->after >> (a - l->first) & 1;
}

static bool share_a_seat(const answer *a, const answer *b)
{
    for (const hf_line *x = a->lines; x < a->lines + a->hold.line_count; x++)
        for (const hf_line *y = b->lines; y < b->lines + b->hold.line_count; y++)
            if (x->kind == HF_LINE_SEAT && y->kind == HF_LINE_SEAT && x->id == y->id)
                return true;
    return false;
}

static bool takes_its_seat(const life *l, const bundle_event *rival)
{
    if (!l->grant || !is_request(rival->call.verb) || !succeeded(rival) ||
        !comes_before(l, l->grant, rival))
        return false;
    for (unsigned i = 0; i < rival->sale_count; i++)
        for (unsigned j = 0; j < l->grant->sale_count; j++)
            if (rival->sales[i] == l->grant->sales[j] && !(l->cancelled & BIT(rival->sales[i])) &&
                share_a_seat(&rival->answers[i], &l->grant->answers[j]))
                return true;
    return false;
}

static bool is_a_part(const life *l, unsigned sale)
{
    for (unsigned i = 0; l->grant && i < l->grant->sale_count; i++)
        if (l->grant->sales[i] == sale)
            return true;
    return false;
}

static bool was_seen_before(const life *l, const bundle_event *later)
{
    FOR_EACH_EVENT(e, l)
    {
        if (e->name == l->name && succeeded(e) && comes_before(l, e, later))
            return true;
    }
    return false;
}

static phase seen_by(const life *l, const bundle_event *e)
{
    const answer *a = e->answers;
    if (!e->returned)
        return UNSEEN;
    if (e->destroys)
        return is_a_part(l, e->sales[0]) ? NOT_HELD : UNSEEN;
    if (e->name != l->name)
        return takes_its_seat(l, e) ? GONE : UNSEEN;
    if (a->status == HF_GONE || a->status == HF_NOT_FOUND)
        return was_seen_before(l, e) && !(l->cancelled & BIT(e->sales[0])) ? GONE : UNSEEN;
    if (a->status == HF_ALREADY_SOLD)
        return SOLD;
    if (a->status == HF_NOT_SOLD || (a->status == HF_INVALID && is_change(e->call.verb)))
        return HELD;
    if (a->status != HF_OK)
        return UNSEEN;
    switch (e->call.verb) {
    case RENEW:
        return HELD;
    case RELEASE:
        return GONE;
    case CANCEL:
        return SOLD;
    case HOLDER:
        return EXISTS;
    default:
        return a->hold.state == HF_HOLD_SOLD ? SOLD : HELD;
    }
}

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t most(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static void survey(life *l, uint32_t max_lifetime_ms)
{
    FOR_EACH_EVENT(e, l)
    {
        const verb v = e->call.verb;
        const bool done = succeeded(e) && !e->answers->hold.repeat;
        l->ended |= e->destroys;
        if (e->name != l->name || (e->returned && !done))
            continue;
        l->grant = is_request(v) && done ? e : l->grant;
        l->ended |= v == RELEASE;
        l->cancelled |= v == CANCEL ? BIT(e->sales[0]) : 0;
        if (v != HOLD && v != RENEW)
            continue;
        l->latest_ms = most(l->latest_ms, e->last_ms + e->call.ttl_ms);
        if (done || v == HOLD)
            l->promised_ms = most(l->promised_ms, e->first_ms + e->call.ttl_ms);
    }
    if (max_lifetime_ms && is_a_part(l, 1)) {
        l->promised_ms = least(l->promised_ms, l->grant->first_ms + max_lifetime_ms);
        l->latest_ms = least(l->latest_ms, l->grant->last_ms + max_lifetime_ms);
    }
}

static const char *has_one_life(const life *l)
{
    unsigned seen = 0, decisions = 0;
    FOR_EACH_EVENT(e, l)
    {
        const phase now = seen_by(l, e);
        const verb v = e->call.verb;
        const bool decides = e->name == l->name && (v == CONFIRM || v == RELEASE) && succeeded(e) &&
                             !e->answers->hold.repeat;
        seen |= BIT(now);
        decisions += decides;
        DEMAND(now != GONE || l->ended || e->last_ms >= l->promised_ms);
        DEMAND((now != HELD && !decides) || e->first_ms < l->latest_ms);
        FOR_EACH_EVENT(earlier, l)
        {
            const phase then = comes_before(l, earlier, e) ? seen_by(l, earlier) : UNSEEN;
            DEMAND(now != HELD || then <= HELD);
            DEMAND(now != EXISTS || then != GONE);
            DEMAND(!decides || then <= HELD);
        }
    }
    DEMAND(!(seen & BIT(SOLD)) || !(seen & BIT(GONE)));
    DEMAND(decisions <= 1);
    return NULL;
}

/* Whether anything but its own duplicates could have stood in its way. */
static bool has_rivals(const life *l, const bundle_event *request)
{
    FOR_EACH_EVENT(e, l)
    {
        const verb v = e->call.verb;
        const bool takes =
            is_request(v) && (e->name != l->name || e->sale_count != request->sale_count);
        if ((takes || v == BLOCK || v == SET_LIMIT) && !comes_before(l, request, e))
            return true;
    }
    return false;
}

static const char *is_answered_fairly(const life *l, const bundle_event *e)
{
    const hf_status status = e->answers->status;
    if (!is_request(e->call.verb))
        return status == HF_BUSY && !is_change(e->call.verb) ? "only a request can be busy" : NULL;
    DEMAND(status == HF_OK || (status == HF_BUSY && e->call.key) || has_rivals(l, e));
    for (unsigned i = 0; status == HF_OK && i < e->sale_count; i++) {
        const answer *part = &e->answers[i];
        DEMAND(part->hold.repeat == e->answers->hold.repeat);
        DEMAND(part->hold.repeat || e == l->grant);
        for (unsigned j = 0; l->grant && j < l->grant->sale_count; j++)
            DEMAND(l->grant->sales[j] != e->sales[i] ||
                   l->grant->answers[j].hold.id == part->hold.id);
        for (uint32_t n = 0; e->same_seats && n < part->hold.line_count; n++)
            DEMAND(part->lines[n].id == e->answers->lines[n].id);
    }
    return NULL;
}

const char *bundle_verdict(const bundle_event *events, unsigned count, uint32_t max_lifetime_ms)
{
    const char *wrong = NULL;
    for (unsigned name = 0; name < SCRIPT_NAMES && !wrong; name++) {
        life l = {events, events + count, name};
        survey(&l, max_lifetime_ms);
        wrong = l.latest_ms ? has_one_life(&l) : NULL;
        FOR_EACH_EVENT(e, &l)
        {
            wrong = !wrong && e->name == name && e->returned ? is_answered_fairly(&l, e) : wrong;
        }
    }
    return wrong;
}
