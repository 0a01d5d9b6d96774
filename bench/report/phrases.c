#include "report/phrases.h"

#include "driver/machine.h"
#include "run/axes.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

phrase phrase_of(const char *format, ...)
{
    phrase made;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(made.text, sizeof made.text, format, arguments);
    va_end(arguments);
    return made;
}

/* Never with an exponent, for the values that the benchmark meets. */
static phrase digits_phrase(double value)
{
    return fabs(value) < 999.5 ? phrase_of("%.3g", value) : phrase_of("%.0f", value);
}

/* Each unit is 1,000 times the one before. */
static phrase scaled_phrase(double value, const char *const units[3])
{
    if (isnan(value))
        return phrase_of("-");
    size_t unit = 0;
    for (; unit < 2 && value >= 999.5; unit++)
        value /= 1000;
    return phrase_of("%s%s", digits_phrase(value).text, units[unit]);
}

phrase count_phrase(double count)
{
    return scaled_phrase(count, (const char *const[]){"", "k", "M"});
}

phrase time_phrase(double ns)
{
    return scaled_phrase(ns, (const char *const[]){"ns", "us", "ms"});
}

static phrase factor_phrase(double factor)
{
    return phrase_of("%.*f",
                     factor < 0.0095  ? 3
                     : factor < 9.995 ? 2
                     : factor < 99.95 ? 1
                                      : 0,
                     factor);
}

phrase ratio_phrase(spread ratio)
{
    if (ratio.rounds < 2)
        return ratio.rounds ? factor_phrase(ratio.median) : phrase_of("-");
    return phrase_of("%s (%s-%s)", factor_phrase(ratio.median).text, factor_phrase(ratio.low).text,
                     factor_phrase(ratio.high).text);
}

phrase threads_phrase(uint32_t threads)
{
    return phrase_of("%u%s", threads, threads > machine_cores() ? "*" : "");
}

phrase workload_phrase(const cell *c)
{
    if (c->swept == AXIS_NONE)
        return phrase_of("%s", c->workload->name);
    return phrase_of("%s %s=%.7g", c->workload->name, axis_infos[c->swept].name,
                     c->point.at[c->swept]);
}

phrase figures_phrase(const cell *c)
{
    phrase all = {""};
    for (uint32_t i = 0; i < MAX_FIGURES && c->figure_names[i]; i++)
        all = phrase_of("%s%s%s %s", all.text, i ? "  " : "", c->figure_names[i],
                        digits_phrase(spread_of(c, (metric)(METRIC_FIGURE + i)).median).text);
    return all;
}

const char *useful_work_name(const workload *load)
{
    return load->every_call_is_useful ? "calls" : "grants";
}

const char *pinning_name(void)
{
    return (const char *const[]){
        [PINNING_OFF] = "not pinned", [PINNING_ON] = "pinned", [PINNING_FAILED] = "pinning failed"}
        [machine_pinning()];
}
