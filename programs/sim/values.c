#include "values.h"

#include "common/integer.h"
#include "model/study.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SHORTEST_MS = 1000,
    LONGEST_MS = 86400000,
    MAX_SIGMA = 3,
    MAX_WEIGHT = 1000000000,
};

/* From 0 to `most`, as a decimal or a quotient of two. */
static double parse_real(cli_value given, double most)
{
    const char *rest = given.text;
    double value = cli_scan_decimal(&rest);
    if (*rest == '/') {
        rest++;
        const double divisor = cli_scan_decimal(&rest);
        value = divisor > 0 ? value / divisor : NAN;
    }
    if (*rest || !(value <= most))
        cli_refuse("--%s takes a number from 0 to %.0f, not '%s'", given.option, most, given.text);
    return value;
}

void read_fraction(cli_value value, void *fraction)
{
    *(double *)fraction = parse_real(value, 1);
}

void read_sigma(cli_value value, void *sigma)
{
    *(double *)sigma = parse_real(value, MAX_SIGMA);
}

static uint32_t parse_time_ms(cli_value given)
{
    static const struct {
        const char *name;
        double ms;
    } units[] = {{"s", 1000}, {"m", MINUTE_MS}, {"min", MINUTE_MS}, {"h", 60.0 * MINUTE_MS}};
    const char *unit = given.text;
    const double value = cli_scan_decimal(&unit);
    for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
        const double ms = round(value * units[i].ms);
        if (strcmp(unit, units[i].name) == 0 && ms >= SHORTEST_MS && ms <= LONGEST_MS)
            return (uint32_t)ms;
    }
    cli_refuse("--%s takes a time from 1s to 24h with its unit, such as 90s or 4m, not '%s'",
               given.option, given.text);
}

void read_time(cli_value value, void *time_ms)
{
    *(uint32_t *)time_ms = parse_time_ms(value);
}

static void add_to_sweep(cli_value item, void *target)
{
    sweep *holds = target;
    if (holds->count == MAX_SWEEP)
        cli_refuse("--%s takes at most %d times", item.option, MAX_SWEEP);
    holds->ttl_ms[holds->count++] = parse_time_ms(item);
}

void read_sweep(cli_value value, void *holds)
{
    ((sweep *)holds)->count = 0;
    cli_each_item(value, add_to_sweep, holds);
}

static void add_party(cli_value item, void *weights)
{
    const char *colon = strchrnul(item.text, ':');
    uint64_t size;
    if (!integer_parse_bytes(item.text, (size_t)(colon - item.text), 1, MAX_PARTY, &size))
        cli_refuse("--%s takes sizes from 1 to %d, not '%s'", item.option, MAX_PARTY, item.text);
    ((double *)weights)[size] +=
        *colon ? parse_real((cli_value){item.option, colon + 1}, MAX_WEIGHT) : 1;
}

void read_parties(cli_value value, void *weights)
{
    double *by_size = weights;
    memset(by_size, 0, (MAX_PARTY + 1) * sizeof *by_size);
    cli_each_item(value, add_party, by_size);
    for (int size = 1; size <= MAX_PARTY; size++)
        if (by_size[size] > 0)
            return;
    cli_refuse("--%s needs a size whose weight is above 0", value.option);
}
