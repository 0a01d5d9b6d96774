#include "report/compare.h"

#include <math.h>

#define TIE_MARGIN 0.02

comparison compare(const cell *one, const cell *other, metric m)
{
    const spread ratio =
        m == METRIC_P999 ? spread_of_ratio(other, one, m) : spread_of_ratio(one, other, m);
    if (ratio.rounds < 2)
        return (comparison){ratio, VERDICT_NONE};
    if ((ratio.low <= 1 && ratio.high >= 1) || fabs(ratio.median - 1) < TIE_MARGIN)
        return (comparison){ratio, VERDICT_TIE};
    return (comparison){ratio, ratio.median > 1 ? VERDICT_WIN : VERDICT_LOSS};
}

const char *verdict_name(verdict v)
{
    return (const char *const[]){"", "win", "tie", "loss"}[v];
}

bool is_in_field(const cell *c, field among)
{
    const variant *v = c->variant;
    switch (among) {
    case FIELD_OURS:
        return v->ours;
    case FIELD_RIVALS:
        return !v->ours && !v->baseline;
    case FIELD_ONE_GUARD:
        return v->one_guard;
    case FIELD_BASELINES:
        return v->baseline;
    default:
        return !v->baseline;
    }
}

const cell *best_of(cell_range contest, field among, metric m)
{
    const cell *best = NULL;
    double best_score = -INFINITY;
    for (const cell *c = contest.first; c < contest.end; c++) {
        const double median = spread_of(c, m).median, score = m == METRIC_P999 ? -median : median;
        if (is_in_field(c, among) && score > best_score) {
            best = c;
            best_score = score;
        }
    }
    return best;
}

const cell *toughest_for(const cell *ours, cell_range contest, field among, metric m)
{
    const cell *toughest = best_of(contest, among, m);
    for (const cell *c = contest.first; c < contest.end && toughest; c++)
        if (is_in_field(c, among) &&
            compare(ours, c, m).ratio.median < compare(ours, toughest, m).ratio.median)
            toughest = c;
    return toughest;
}
