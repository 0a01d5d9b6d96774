#include "run/options.h"

#include "common/cli.h"
#include "driver/machine.h"
#include "run/axes.h"
#include "run/suites.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: holdfast-bench [OPTION]...\n"
    "Races Holdfast against its rivals, and checks the inventory after every run.\n\n"
    "What runs\n"
    "  --suite LIST      whole suites, or 'all' (default: the main workloads)\n"
    "  --workload LIST   single workloads\n"
    "  --variant LIST    variants (default: all but those on request)\n"
    "  --threads LIST    thread counts (default: 1, the cores, and 4 times the cores)\n"
    "  --venue FILE      seat map for the rushes and the sell-out (default: a generated one)\n"
    "  --list            name the suites, workloads and variants\n\n"
    "Sweeps: one value applies to every run, and several are swept\n"
    "  --seats LIST      seats in play, from 1 to 80000\n"
    "  --skew LIST       Zipf exponent of the seats' popularity, from 0 to 4\n"
    "  --host-ns LIST    the host's own work after each call, in nanoseconds\n"
    "  --sweep LIST      seats, skew, host-ns or all, over their usual values\n\n"
    "How it runs\n"
    "  --repeats N       interleaved rounds (default 5)\n"
    "  --ms N            length of a run (default 10)\n"
    "  --steps N         run N steps a thread instead, for counting instructions\n"
    "  --rate N          steps a second, over all threads, in fixed-rate runs\n"
    "  --no-latency      leave out the fixed-rate runs\n"
    "  --clock NAME      coarse (default), precise or tick, for every variant\n"
    "  --work-us N       hot entry: work between read and write (default 5000)\n"
    "  --ttl-ms N        hot entry: TTL in hot-entry-stale (default: twice the work)\n"
    "  --seed N          (default 1)\n"
    "  --no-pin          let the scheduler place the threads\n\n"
    "Output\n"
    "  --full            print every variant's figures, before the summary\n"
    "  --csv FILE        write the medians as CSV\n"
    "  --samples FILE    write each round's figures as CSV\n"
    "  --charts DIR      write report.html and its SVG charts, with gnuplot\n"
    "  --help\n\n"
    "Lists are comma-separated. Exit status: 1 if a check or a run failed, 2 for bad options.\n";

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

/* Keeps the counts ascending, and each one once. */
static void add_thread_count(settings *s, uint32_t threads)
{
    uint32_t at = 0;
    while (at < s->thread_counts && s->threads[at] < threads)
        at++;
    if (at < s->thread_counts && s->threads[at] == threads)
        return;
    if (s->thread_counts == MAX_THREAD_COUNTS)
        cli_refuse("--threads takes at most %d counts", MAX_THREAD_COUNTS);
    memmove(&s->threads[at + 1], &s->threads[at], (s->thread_counts++ - at) * sizeof *s->threads);
    s->threads[at] = threads;
}

static void read_thread_count(cli_value item, void *target)
{
    add_thread_count(target, (uint32_t)cli_integer(item, 1, MAX_THREADS));
}

static void read_threads(cli_value list, void *target)
{
    ((settings *)target)->thread_counts = 0;
    cli_each_item(list, read_thread_count, target);
}

static bool names_a_suite(const char *name)
{
    for (size_t i = 0; suite_at(i); i++)
        if (strcmp(suite_at(i)->name, name) == 0)
            return true;
    return strcmp(name, "all") == 0;
}

static bool names_a_variant(const char *name)
{
    for (size_t i = 0; variant_at(i); i++)
        if (strcmp(variant_at(i)->name, name) == 0)
            return true;
    return false;
}

static void check_name(cli_value item, void *unused)
{
    (void)unused;
    const bool known = strcmp(item.option, "suite") == 0     ? names_a_suite(item.text)
                       : strcmp(item.option, "variant") == 0 ? names_a_variant(item.text)
                                                             : workload_named(item.text) != NULL;
    if (!known)
        cli_refuse("no %s is named '%s'; --list gives the names", item.option, item.text);
}

static void read_names(cli_value list, void *target)
{
    cli_each_item(list, check_name, NULL);
    *(const char **)target = list.text;
}

static void read_clock(cli_value value, void *target)
{
    clock_kind *kind = target;
    for (*kind = COARSE_CLOCK; clock_name(*kind); (*kind)++)
        if (strcmp(clock_name(*kind), value.text) == 0)
            return;
    cli_refuse("--clock takes coarse, precise or tick, not '%s'", value.text);
}

static double read_decimal(cli_value value, const axis_info *info)
{
    const char *rest = value.text;
    const double number = cli_scan_decimal(&rest);
    if (*rest || !(number <= info->most))
        cli_refuse("--%s takes a number from %u to %u, not '%s'", value.option, info->least,
                   info->most, value.text);
    return number;
}

static axis axis_named(const char *name)
{
    axis a = 0;
    while (a < AXIS_COUNT && strcmp(axis_infos[a].name, name) != 0)
        a++;
    return a;
}

static void read_axis_value(cli_value item, void *target)
{
    axis_values *chosen = target;
    const axis_info *info = &axis_infos[axis_named(item.option)];
    const double value =
        info->whole ? (double)cli_integer(item, info->least, info->most) : read_decimal(item, info);
    for (uint32_t i = 0; i < chosen->count; i++)
        if (chosen->values[i] == value)
            return;
    if (chosen->count == MAX_AXIS_VALUES)
        cli_refuse("--%s takes at most %d values", item.option, MAX_AXIS_VALUES);
    chosen->values[chosen->count++] = value;
}

static void read_axis(cli_value list, void *target)
{
    ((axis_values *)target)->count = 0;
    cli_each_item(list, read_axis_value, target);
}

static void read_sweep_name(cli_value item, void *target)
{
    const axis named = axis_named(item.text);
    if (named == AXIS_NONE && strcmp(item.text, "all") != 0)
        cli_refuse("--sweep takes seats, skew, host-ns or all, not '%s'", item.text);
    for (axis a = 0; a < AXIS_COUNT; a++)
        if (named == AXIS_NONE || named == a)
            ((settings *)target)->axes[a] = axis_infos[a].usual_sweep;
}

static void read_sweep(cli_value list, void *target)
{
    cli_each_item(list, read_sweep_name, target);
}

static void print_names(void)
{
    for (size_t i = 0; suite_at(i); i++) {
        const suite *group = suite_at(i);
        printf("Suite %s\n  Workloads\n", group->name);
        for (size_t k = 0; k < group->workload_count; k++)
            printf("  %c %-25s%s\n", group->workloads[k].extra ? ' ' : '*',
                   group->workloads[k].name, group->workloads[k].summary);
        printf("  Variants\n");
        const char *listed = NULL;
        for (size_t k = 0; variant_at(k); k++) {
            const variant *v = variant_at(k);
            bool runs = false;
            for (size_t n = 0; n < group->workload_count; n++)
                runs |= workload_suits(group, &group->workloads[n], v);
            const bool is_listed = listed && strcmp(listed, v->name) == 0;
            if (runs && !is_listed) {
                listed = v->name;
                printf("  %c %-25s%s\n", v->on_request ? ' ' : '*', v->name, v->summary);
            }
        }
        printf("\n");
    }
    printf("* runs by default\n");
}

settings options_parse(int argc, char **argv)
{
    settings s = {.repeats = 5, .run_ms = 10, .work_us = 5000, .seed = 1};
    add_thread_count(&s, 1);
    add_thread_count(&s, machine_cores() > 1 ? machine_cores() : 2);
    add_thread_count(&s, 4 * machine_cores());

    bool list = false;
    const cli_option options[] = {
        {"venue", .text = &s.venue_path},
        {"suite", .read = read_names, .target = &s.suites},
        {"workload", .read = read_names, .target = &s.workloads},
        {"variant", .read = read_names, .target = &s.variants},
        {"threads", .read = read_threads, .target = &s},
        {"repeats", .u32 = &s.repeats, .least = 1, .most = MAX_REPEATS},
        {"ms", .u32 = &s.run_ms, .least = 1, .most = 600000},
        {"steps", .u32 = &s.steps, .least = 1, .most = 1000000000},
        {"rate", .u32 = &s.rate, .least = 1, .most = 1000000000},
        {"no-latency", .flag = &s.no_latency},
        {"clock", .read = read_clock, .target = &s.clock},
        {"seats", .read = read_axis, .target = &s.axes[AXIS_SEATS]},
        {"skew", .read = read_axis, .target = &s.axes[AXIS_SKEW]},
        {"host-ns", .read = read_axis, .target = &s.axes[AXIS_HOST_NS]},
        {"sweep", .read = read_sweep, .target = &s},
        {"work-us", .u32 = &s.work_us, .most = 1000000},
        {"ttl-ms", .u32 = &s.ttl_ms, .least = 1, .most = 600000},
        {"seed", .u64 = &s.seed, .most = UINT64_MAX},
        {"no-pin", .flag = &s.unpinned},
        {"csv", .text = &s.csv_path},
        {"samples", .text = &s.samples_path},
        {"full", .flag = &s.full},
        {"charts", .text = &s.charts_path},
        {"list", .flag = &list},
        {0},
    };
    cli_parse(&(cli_program){.name = "holdfast-bench", .usage = usage, .options = options}, argc,
              argv);
    if (list) {
        print_names();
        exit(0);
    }
    return s;
}
