#include "driver/options.h"

#include "driver/machine.h"
#include "driver/workload.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: holdfast-bench [OPTION]...\n"
    "Races Holdfast against its rivals, and checks the inventory after every run.\n\n"
    "  --venue FILE      seat map for the rushes and the sell-out (default: a generated hall)\n"
    "  --suite LIST      whole suites, or 'all' (default: the main workloads)\n"
    "  --workload LIST   single workloads\n"
    "  --variant LIST    variants (default: all but those on request)\n"
    "  --threads LIST    thread counts (default: 1, 2 and 1, 2 and 4 times the cores)\n"
    "  --repeats N       interleaved rounds (default 3)\n"
    "  --ms N            length of a run (default 30)\n"
    "  --steps N         run N steps a thread instead, for counting instructions\n"
    "  --rate N          steps a second, over all threads, in fixed-rate runs\n"
    "  --no-latency      leave out the fixed-rate runs\n"
    "  --clock NAME      coarse (default), precise or tick, for every variant\n"
    "  --work-us N       hot entry: work between read and write (default 5000)\n"
    "  --ttl-ms N        hot entry: TTL in hot-entry-stale (default: twice the work)\n"
    "  --seed N          (default 1)\n"
    "  --no-pin          let the scheduler place the threads\n"
    "  --csv FILE        write the results as CSV\n"
    "  --charts DIR      draw one SVG a workload, with gnuplot\n"
    "  --list            name the suites, workloads and variants\n"
    "  --help\n\n"
    "Lists are comma-separated. Exit status: 1 if a check or a run failed, 2 for bad options.\n";

static const struct option known[] = {
    {"venue", required_argument, NULL, 'v'},    {"suite", required_argument, NULL, 's'},
    {"workload", required_argument, NULL, 'w'}, {"variant", required_argument, NULL, 'a'},
    {"threads", required_argument, NULL, 't'},  {"repeats", required_argument, NULL, 'r'},
    {"ms", required_argument, NULL, 'm'},       {"steps", required_argument, NULL, 'n'},
    {"rate", required_argument, NULL, 'R'},     {"no-latency", no_argument, NULL, 'L'},
    {"clock", required_argument, NULL, 'k'},    {"work-us", required_argument, NULL, 'W'},
    {"ttl-ms", required_argument, NULL, 'T'},   {"seed", required_argument, NULL, 'S'},
    {"no-pin", no_argument, NULL, 'P'},         {"csv", required_argument, NULL, 'c'},
    {"charts", required_argument, NULL, 'C'},   {"list", no_argument, NULL, 'l'},
    {"help", no_argument, NULL, 'h'},           {0},
};

bool complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)fputs("holdfast-bench: ", stderr);
    (void)vfprintf(stderr, format, arguments);
    (void)fputc('\n', stderr);
    va_end(arguments);
    return false;
}

bool list_has(const char *list, const char *name)
{
    while (list) {
        const size_t length = strcspn(list, ",");
        if (length == strlen(name) && strncmp(list, name, length) == 0)
            return true;
        list = list[length] ? list + length + 1 : NULL;
    }
    return false;
}

static bool parse_number(const char *option, const char *text, uint64_t least, uint64_t most,
                         uint64_t *out)
{
    char *end;
    errno = 0;
    *out = strtoull(text, &end, 10);
    if (isdigit((unsigned char)*text) && !*end && !errno && *out >= least && *out <= most)
        return true;
    return complain("--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", option,
                    least, most, text);
}

static bool parse_u32(const char *option, const char *text, uint32_t least, uint32_t most,
                      uint32_t *out)
{
    uint64_t value;
    const bool good = parse_number(option, text, least, most, &value);
    *out = (uint32_t)value;
    return good;
}

static bool add_thread_count(settings *s, uint32_t threads)
{
    uint32_t at = 0;
    while (at < s->thread_counts && s->threads[at] < threads)
        at++;
    if (at < s->thread_counts && s->threads[at] == threads)
        return true;
    if (s->thread_counts == MAX_THREAD_COUNTS)
        return complain("--threads takes at most %d counts", MAX_THREAD_COUNTS);
    memmove(&s->threads[at + 1], &s->threads[at], (s->thread_counts++ - at) * sizeof *s->threads);
    s->threads[at] = threads;
    return true;
}

static bool accept_threads(settings *s, const char *item)
{
    uint32_t threads;
    return parse_u32("threads", item, 1, MAX_THREADS, &threads) && add_thread_count(s, threads);
}

static bool accept_suite(settings *s, const char *item)
{
    (void)s;
    for (size_t i = 0; suite_at(i); i++)
        if (strcmp(suite_at(i)->name, item) == 0)
            return true;
    return strcmp(item, "all") == 0 || complain("no suite is named '%s'; see --list", item);
}

static bool accept_workload(settings *s, const char *item)
{
    (void)s;
    for (size_t i = 0; suite_at(i); i++)
        for (size_t k = 0; k < suite_at(i)->workload_count; k++)
            if (strcmp(suite_at(i)->workloads[k].name, item) == 0)
                return true;
    return complain("no workload is named '%s'; see --list", item);
}

static bool accept_variant(settings *s, const char *item)
{
    (void)s;
    for (size_t i = 0; variant_at(i); i++)
        if (strcmp(variant_at(i)->name, item) == 0)
            return true;
    return complain("no variant is named '%s'; see --list", item);
}

static bool parse_list(settings *s, const char *list, bool (*accept)(settings *, const char *))
{
    const size_t size = strlen(list) + 1;
    char *copy = memcpy(bench_allocate(size, 1), list, size);
    bool good = true;
    for (char *rest = copy; good && rest;)
        good = accept(s, strsep(&rest, ","));
    free(copy);
    return good;
}

static bool parse_clock(const char *text, clock_kind *out)
{
    for (*out = COARSE_CLOCK; clock_name(*out); (*out)++)
        if (strcmp(clock_name(*out), text) == 0)
            return true;
    return complain("--clock takes coarse, precise or tick, not '%s'", text);
}

static bool parse_option(settings *s, const struct option *option, const char *text)
{
    switch (option->val) {
    case 's':
        return parse_list(s, s->suites = text, accept_suite);
    case 'w':
        return parse_list(s, s->workloads = text, accept_workload);
    case 'a':
        return parse_list(s, s->variants = text, accept_variant);
    case 't':
        s->thread_counts = 0;
        return parse_list(s, text, accept_threads);
    case 'r':
        return parse_u32(option->name, text, 1, MAX_REPEATS, &s->repeats);
    case 'm':
        return parse_u32(option->name, text, 1, 600000, &s->run_ms);
    case 'n':
        return parse_u32(option->name, text, 1, 1000000000, &s->steps);
    case 'R':
        return parse_u32(option->name, text, 1, 1000000000, &s->rate);
    case 'W':
        return parse_u32(option->name, text, 0, 1000000, &s->work_us);
    case 'T':
        return parse_u32(option->name, text, 1, 600000, &s->ttl_ms);
    case 'S':
        return parse_number(option->name, text, 0, UINT64_MAX, &s->seed);
    case 'k':
        return parse_clock(text, &s->clock);
    case 'v':
        s->venue_path = text;
        return true;
    case 'c':
        s->csv_path = text;
        return true;
    case 'C':
        s->charts_path = text;
        return true;
    case 'L':
        return s->no_latency = true;
    default:
        return s->unpinned = true;
    }
}

static void print_names(void)
{
    for (size_t i = 0; suite_at(i); i++) {
        const suite *group = suite_at(i);
        printf("Suite %s\n  Workloads\n", group->name);
        for (size_t k = 0; k < group->workload_count; k++)
            printf("  %c %-22s%s\n", group->workloads[k].extra ? ' ' : '*',
                   group->workloads[k].name, group->workloads[k].summary);
        printf("  Variants\n");
        for (size_t k = 0; variant_at(k); k++) {
            const variant *v = variant_at(k);
            bool runs = false;
            for (size_t n = 0; n < group->workload_count; n++)
                runs |= workload_suits(group, &group->workloads[n], v);
            if (runs)
                printf("  %c %-22s%s\n", v->on_request ? ' ' : '*', v->name, v->summary);
        }
        printf("\n");
    }
    printf("* runs by default\n");
}

options_result options_parse(int argc, char **argv, settings *out)
{
    *out = (settings){.repeats = 3, .run_ms = 30, .work_us = 5000, .seed = 1};
    add_thread_count(out, 1);
    add_thread_count(out, 2);
    for (uint32_t times = 1; times <= 4 && times * machine_cores() <= MAX_THREADS; times *= 2)
        add_thread_count(out, times * machine_cores());

    int letter, index = 0;
    while ((letter = getopt_long(argc, argv, "", known, &index)) != -1) {
        if (letter == 'h') {
            printf("%s", usage);
            return OPTIONS_DONE;
        }
        if (letter == 'l') {
            print_names();
            return OPTIONS_DONE;
        }
        if (letter == '?')
            complain("see --help");
        if (letter == '?' || !parse_option(out, &known[index], optarg))
            return OPTIONS_BAD;
    }
    if (optind == argc)
        return OPTIONS_RUN;
    complain("unexpected argument '%s'; see --help", argv[optind]);
    return OPTIONS_BAD;
}
