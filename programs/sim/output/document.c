#include "output/document.h"

#include "support/fail.h"

#include <math.h>
#include <stdlib.h>

enum {
    DOCUMENT_VERSION = 1,
};

static const char *const figure_keys[FIGURE_COUNT] = {
    [SOLD] = "sold",
    [UNSOLD] = "unsold",
    [HELD_AT_CLOSE] = "held_at_close",
    [BOUGHT] = "bought",
    [FAILED_AT_PAYMENT] = "failed_at_payment",
    [WALKED_AWAY] = "walked_away",
    [TURNED_AWAY] = "turned_away",
    [IN_CHECKOUT_AT_CLOSE] = "in_checkout_at_close",
    [NEVER_ADMITTED] = "never_admitted",
    [BOUGHT_LATE] = "bought_late",
    [BOT_LIMIT_REFUSALS] = "bot_limit_refusals",
    [WASTED_SEAT_MINUTES] = "wasted_seat_minutes",
    [HOARDED_SEAT_MINUTES] = "hoarded_seat_minutes",
    [SOLD_OUT_MINUTE] = "sold_out_minute",
};

void document_set(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) != 0)
        fail(EXIT_FAILURE, "out of memory");
}

void document_append(json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) != 0)
        fail(EXIT_FAILURE, "out of memory");
}

static json_t *figure_value(figure f, double value)
{
    if (f < WASTED_SEAT_MINUTES)
        return json_integer((json_int_t)value);
    return isnan(value) ? json_null() : json_real(round(value * 100) / 100);
}

static json_t *trial_object(const trial *t, bool with_timeline)
{
    json_t *object = json_object();
    document_set(object, "name", json_string(t->policy.name));
    document_set(object, "ttl_ms", json_integer(t->policy.ttl_ms));
    document_set(object, "heartbeat_ms", json_integer(t->policy.heartbeat_ms));
    for (figure f = 0; f < FIGURE_COUNT; f++)
        document_set(object, figure_keys[f], figure_value(f, t->first.figures[f]));
    if (with_timeline) {
        json_t *timeline = json_array();
        for (size_t step = 0; step <= TIMELINE_STEPS; step++) {
            const hf_count c = t->first.timeline[step];
            document_append(timeline, json_pack("[iii]", (int)c.free, (int)c.held, (int)c.sold));
        }
        document_set(object, "timeline", timeline);
    }
    return object;
}

static json_t *trial_array(const trial *trials, uint32_t count, bool timelines)
{
    json_t *array = json_array();
    for (uint32_t i = 0; i < count; i++)
        document_append(array, trial_object(&trials[i], timelines));
    return array;
}

static json_t *mean_value(const trial *t, figure f)
{
    return json_real(round(t->summaries[f].total / t->summaries[f].count * 100) / 100);
}

/* What the advice rests on: each of the sweep's holds over all the seeds. */
static json_t *sweep_means(const study *s)
{
    static const figure shown[] = {SOLD, UNSOLD, FAILED_AT_PAYMENT, WASTED_SEAT_MINUTES};
    json_t *array = json_array();
    for (const trial *t = s->trials + POLICY_COUNT; t < s->trials + s->count; t++) {
        json_t *object = json_object();
        document_set(object, "ttl_ms", json_integer(t->policy.ttl_ms));
        document_set(object, "failed_percent", json_real(trial_failed_percent(t)));
        for (size_t i = 0; i < sizeof shown / sizeof *shown; i++)
            document_set(object, figure_keys[shown[i]], mean_value(t, shown[i]));
        document_append(array, object);
    }
    return array;
}

static json_t *party_array(const scenario *s)
{
    json_t *array = json_array();
    for (int size = 1; size <= MAX_PARTY; size++)
        if (s->party_weights[size] > 0)
            document_append(array,
                            json_pack("{sisf}", "size", size, "weight", s->party_weights[size]));
    return array;
}

json_t *document_build(const study_settings *settings, const inventory *stock, const study *s,
                       bool timelines)
{
    const scenario *sc = &settings->scenario;
    json_t *root = json_object();
    document_set(root, "version", json_integer(DOCUMENT_VERSION));
    document_set(root, "seed", json_integer((json_int_t)sc->seed));
    document_set(root, "seats", json_integer(stock->seats));
    document_set(root, "buyers", json_integer(sc->buyers));
    document_set(root, "duration_ms", json_integer(sc->duration_ms));
    document_set(root, "abandon", json_real(sc->abandon));
    document_set(root, "arrival_mean_ms", json_integer(sc->arrival_mean_ms));
    document_set(root, "checkout_median_ms", json_integer(sc->checkout_median_ms));
    document_set(root, "checkout_sigma", json_real(sc->checkout_sigma));
    document_set(root, "party_sizes", party_array(sc));
    document_set(root, "buyer_limit", json_integer(sc->buyer_limit));
    document_set(root, "bots", json_integer(sc->bots));
    document_set(root, "bot_seats", json_integer(sc->bot_seats));
    document_set(root, "room_rate", json_integer(sc->room_rate));
    document_set(root, "room_cap", json_integer(sc->room_cap));
    document_set(root, "policies", trial_array(s->trials, POLICY_COUNT, timelines));
    if (s->count > POLICY_COUNT) {
        const trial *best = study_best_hold(s);
        document_set(root, "sweep",
                     trial_array(s->trials + POLICY_COUNT, s->count - POLICY_COUNT, false));
        document_set(root, "sweep_seeds", json_integer(s->seeds));
        document_set(root, "sweep_means", sweep_means(s));
        document_set(root, "best_ttl_ms", best ? json_integer(best->policy.ttl_ms) : json_null());
    }
    return root;
}
