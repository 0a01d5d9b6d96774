#include "report/spread.h"

#include <math.h>

spread spread_of_ratio(const matrix *p, const cell *above, const cell *below, metric m)
{
    double sorted[MAX_REPEATS];
    size_t count = 0;
    for (uint32_t round = 0; round < p->settings->repeats; round++) {
        const double value = above->rounds[round][m] / (below ? below->rounds[round][m] : 1);
        if (!isfinite(value))
            continue;
        size_t at = count++;
        for (; at > 0 && sorted[at - 1] > value; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = value;
    }
    if (!count)
        return (spread){NAN, NAN, NAN};
    return (spread){(sorted[(count - 1) / 2] + sorted[count / 2]) / 2, sorted[0],
                    sorted[count - 1]};
}

spread spread_of(const matrix *p, const cell *c, metric m)
{
    return spread_of_ratio(p, c, NULL, m);
}
