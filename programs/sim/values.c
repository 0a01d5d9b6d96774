#include "values.h"

#include "fail.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SHORTEST_MS = 1000,
    LONGEST_MS = 86400000,
    MAX_WEIGHT = 1000000000,
};

/* Reads digits with an optional point and moves past them. NAN if there are none. */
static double scan_decimal(const char **text)
{
    char *end = NULL;
    const double value = strtod(*text, &end);
    if (end == *text || end != *text + strspn(*text, "0123456789."))
        return NAN;
    *text = end;
    return value;
}

uint64_t read_whole(argument a, uint64_t least, uint64_t most)
{
    char *end = NULL;
    errno = 0;
    const uint64_t value = strtoull(a.text, &end, 10);
    if (!isdigit((unsigned char)*a.text) || *end || errno || value < least || value > most)
        fail(EXIT_USAGE, "--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
             a.option, least, most, a.text);
    return value;
}

uint32_t read_count(argument a, uint32_t least, uint32_t most)
{
    return (uint32_t)read_whole(a, least, most);
}

double read_real(argument a, double most)
{
    const char *rest = a.text;
    double value = scan_decimal(&rest);
    if (*rest == '/') {
        rest++;
        const double divisor = scan_decimal(&rest);
        value = divisor > 0 ? value / divisor : NAN;
    }
    if (*rest || !(value <= most))
        fail(EXIT_USAGE, "--%s takes a number from 0 to %.0f, not '%s'", a.option, most, a.text);
    return value;
}

uint32_t read_time_ms(argument a)
{
    static const struct {
        const char *name;
        double ms;
    } units[] = {{"s", 1000}, {"m", MINUTE_MS}, {"min", MINUTE_MS}, {"h", 60.0 * MINUTE_MS}};
    const char *unit = a.text;
    const double value = scan_decimal(&unit);
    for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
        const double ms = round(value * units[i].ms);
        if (strcmp(unit, units[i].name) == 0 && ms >= SHORTEST_MS && ms <= LONGEST_MS)
            return (uint32_t)ms;
    }
    fail(EXIT_USAGE, "--%s takes a time from 1s to 24h with its unit, such as 90s or 4m, not '%s'",
         a.option, a.text);
}

uint32_t read_time_list(argument a, uint32_t times_ms[MAX_SWEEP])
{
    char *const copy = require_memory(strdup(a.text));
    uint32_t count = 0;
    for (char *rest = copy; rest;) {
        if (count == MAX_SWEEP)
            fail(EXIT_USAGE, "--%s takes at most %d times", a.option, MAX_SWEEP);
        times_ms[count++] = read_time_ms((argument){a.option, strsep(&rest, ",")});
    }
    free(copy);
    return count;
}

void read_parties(argument a, double weights[MAX_PARTY + 1])
{
    char *const copy = require_memory(strdup(a.text));
    memset(weights, 0, (MAX_PARTY + 1) * sizeof *weights);
    double total = 0;
    for (char *rest = copy; rest;) {
        char *item = strsep(&rest, ",");
        const uint32_t size = read_count((argument){a.option, strsep(&item, ":")}, 1, MAX_PARTY);
        const double weight = item ? read_real((argument){a.option, item}, MAX_WEIGHT) : 1;
        weights[size] += weight;
        total += weight;
    }
    free(copy);
    if (total == 0)
        fail(EXIT_USAGE, "--%s needs a size whose weight is above 0", a.option);
}
