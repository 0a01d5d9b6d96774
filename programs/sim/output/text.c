#include "output/text.h"

#include <holdfast/room.h>

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define NORMAL_95TH_PERCENTILE 1.6449

typedef struct cell {
    char text[80];
} cell;

typedef struct column {
    figure figure;
    const char *heading;
} column;

static const column columns[] = {
    {SOLD, "sold"},
    {UNSOLD, "unsold"},
    {FAILED_AT_PAYMENT, "failed at payment"},
    {WASTED_SEAT_MINUTES, "wasted seat-min"},
    {HOARDED_SEAT_MINUTES, "hoarded seat-min"},
    {NEVER_ADMITTED, "never admitted"},
    {SOLD_OUT_MINUTE, "sold out at minute"},
};

enum {
    COLUMN_COUNT = sizeof columns / sizeof *columns,
};

static cell time_cell(double ms)
{
    cell c;
    if (ms < MINUTE_MS)
        (void)snprintf(c.text, sizeof c.text, "%.3g s", ms / 1000);
    else
        (void)snprintf(c.text, sizeof c.text, "%g min", round(ms * 100 / MINUTE_MS) / 100);
    return c;
}

static void describe_parties(FILE *out, const scenario *s)
{
    double total = 0;
    for (uint32_t size = 1; size <= MAX_PARTY; size++)
        total += s->party_weights[size];
    const char *before = "Party sizes: ";
    for (uint32_t size = 1; size <= MAX_PARTY; size++) {
        if (s->party_weights[size] > 0) {
            (void)fprintf(out, "%s%u (%.3g%%)", before, size, 100 * s->party_weights[size] / total);
            before = ", ";
        }
    }
    (void)fputs(".\n", out);
}

void text_describe(FILE *out, const study_settings *settings, const inventory *stock)
{
    const scenario *s = &settings->scenario;
    const double slow_ms = s->checkout_median_ms * exp(NORMAL_95TH_PERCENTILE * s->checkout_sigma);
    (void)fprintf(out, "%u seats, %u buyers, %s. Arrivals are exponential with mean %s.\n",
                  stock->seats, s->buyers, time_cell(s->duration_ms).text,
                  time_cell(s->arrival_mean_ms).text);
    (void)fprintf(
        out, "Checkout is log-normal with median %s and sigma %g: 1 in 20 takes over %s.\n",
        time_cell(s->checkout_median_ms).text, s->checkout_sigma, time_cell(slow_ms).text);
    if (scenario_largest_party(s) > 1)
        describe_parties(out, s);
    if (s->bots)
        (void)fprintf(out, "%u bots want %u seats each.\n", s->bots, s->bot_seats);
    if (s->buyer_limit)
        (void)fprintf(out, "The buyer limit is %u.\n", s->buyer_limit);
    if (s->room_rate == HF_ROOM_MAX_RATE) /* as with --room-cap alone */
        (void)fputs("A waiting room admits visitors as soon as there is room.\n", out);
    else if (s->room_rate)
        (void)fprintf(out, "A waiting room admits up to %u a second.\n", s->room_rate);
    if (s->room_cap)
        (void)fprintf(out, "At most %u are admitted at once.\n", s->room_cap);
}

static cell figure_cell(const study *s, const trial *t, figure f)
{
    const summary *v = &t->summaries[f];
    if (v->count == 0)
        return (cell){"never"};
    cell c;
    const int decimals = f == SOLD_OUT_MINUTE;
    if (v->least == v->most)
        (void)snprintf(c.text, sizeof c.text, "%.*f", decimals, v->least);
    else
        (void)snprintf(c.text, sizeof c.text, "%.*f (%.*f-%.*f)", f != WASTED_SEAT_MINUTES,
                       v->total / v->count, decimals, v->least, decimals, v->most);
    const size_t used = strlen(c.text);
    if (v->count < s->seeds)
        (void)snprintf(c.text + used, sizeof c.text - used, " on %u of %u", v->count, s->seeds);
    return c;
}

/* 0 hides the column: hoarding needs bots, and admission needs a waiting room. */
static int column_width(const scenario *sc, const study *s, column c)
{
    if ((c.figure == HOARDED_SEAT_MINUTES && !sc->bots) ||
        (c.figure == NEVER_ADMITTED && !sc->room_rate))
        return 0;
    size_t width = strlen(c.heading);
    for (uint32_t i = 0; i < s->count; i++) {
        const size_t length = strlen(figure_cell(s, &s->trials[i], c.figure).text);
        width = length > width ? length : width;
    }
    return (int)width;
}

static void print_table(FILE *out, const scenario *sc, const study *s)
{
    int widths[COLUMN_COUNT];
    (void)fprintf(out, "%-7s  %8s", "policy", "hold");
    for (size_t c = 0; c < COLUMN_COUNT; c++) {
        widths[c] = column_width(sc, s, columns[c]);
        if (widths[c])
            (void)fprintf(out, "  %*s", widths[c], columns[c].heading);
    }
    for (uint32_t i = 0; i < s->count; i++) {
        const trial *t = &s->trials[i];
        const cell ttl = t->policy.ttl_ms ? time_cell(t->policy.ttl_ms) : (cell){"-"};
        (void)fprintf(out, "%s%-7s  %8s", i == POLICY_COUNT ? "\n\n" : "\n", t->policy.name,
                      ttl.text);
        for (size_t c = 0; c < COLUMN_COUNT; c++)
            if (widths[c])
                (void)fprintf(out, "  %*s", widths[c], figure_cell(s, t, columns[c].figure).text);
    }
    (void)fputc('\n', out);
}

void text_advise(FILE *out, const study *s)
{
    const trial *best = study_best_hold(s);
    if (best)
        (void)fprintf(out,
                      "Of the fixed holds that fail at most %d%% of payments, %s sells most.\n"
                      "It fails %g%% of them.\n",
                      TOLERATED_FAILURE_PERCENT, time_cell(best->policy.ttl_ms).text,
                      trial_failed_percent(best));
    else
        (void)fprintf(out, "Each fixed hold fails over %d%% of payments: go longer, or renew.\n",
                      TOLERATED_FAILURE_PERCENT);
}

void text_print(FILE *out, const study_settings *settings, const inventory *stock, const study *s)
{
    const scenario *sc = &settings->scenario;
    text_describe(out, settings, stock);
    (void)fprintf(out, "%.3g%% walk away. ", 100 * sc->abandon);
    if (s->seeds == 1)
        (void)fprintf(out, "Seed %" PRIu64 ".\n\n", sc->seed);
    else
        (void)fprintf(out, "Mean (least-most) over seeds %" PRIu64 " to %" PRIu64 ".\n\n", sc->seed,
                      sc->seed + s->seeds - 1);
    print_table(out, sc, s);
    if (s->count > POLICY_COUNT) {
        (void)fputc('\n', out);
        text_advise(out, s);
    }
}
