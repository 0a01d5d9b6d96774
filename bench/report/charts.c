/* gnuplot reads its script from standard input and draws to standard output, so no path ever
 * appears in a script. */
#include "report/charts.h"

#include "driver/machine.h"
#include "run/axes.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define OUR_COLOUR "0072b2"
#define ONE_GUARD_COLOUR "e69f00"
#define OTHER_COLOUR "8c8c8c"

enum {
    WIDTH = 960,
    MOST_PANELS_THAT_FIT = 4,
    PANEL_WIDTH = 200, /* of each one beyond those */
    NAMES_WIDTH = 150, /* left of the bars, or right of the lines */
    TITLE_HEIGHT = 80,
    BARS_FOOT_HEIGHT = 64, /* the axis and the caption */
    LINES_FOOT_HEIGHT = 90,
    BAR_HEIGHT = 20,
    LINES_HEIGHT = 340,
};

/* Seven, so that `engine-` and `least-` with the same guard get the same colour. */
static const char *const line_colours[] = {"d55e00", "cc79a7", "56b4e9", "8c8c8c",
                                           "009e73", "000000", "e69f00"};

static bool run_gnuplot(FILE *script, const char *output)
{
    rewind(script);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(script), STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output, O_WRONLY | O_CREAT | O_TRUNC,
                                     0666);
    pid_t child;
    const int error =
        posix_spawnp(&child, "gnuplot", &actions, NULL, (char *[]){"gnuplot", NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    (void)fclose(script);
    if (error)
        return complain("--charts: cannot run gnuplot: %s", strerror(error));
    int status;
    return (waitpid(child, &status, 0) == child && status == 0) ||
           complain("--charts: gnuplot failed to draw %s", output);
}

static FILE *new_script(void)
{
    FILE *script = tmpfile();
    if (!script)
        complain("--charts: cannot make a temporary file: %s", strerror(errno));
    return script;
}

bool charts_prepare(const char *folder)
{
    FILE *script = new_script();
    if (!script || !run_gnuplot(script, "/dev/null"))
        return false;
    struct stat about;
    if ((mkdir(folder, 0777) && errno != EEXIST) || stat(folder, &about) || access(folder, W_OK))
        return complain("--charts %s: %s", folder, strerror(errno));
    return S_ISDIR(about.st_mode) || complain("--charts %s: not a folder", folder);
}

phrase chart_file_name(cell_range series, metric m)
{
    const cell *c = series.first;
    return phrase_of("%s%s%s%s%s.svg", c->workload->name, c->variant->networked ? "-network" : "",
                     c->swept == AXIS_NONE ? "" : "-by-",
                     c->swept == AXIS_NONE ? "" : axis_infos[c->swept].name,
                     m == METRIC_P999 ? "-p999" : "");
}

typedef struct chart {
    FILE *script;
    metric metric;
    bool is_sweep;
    size_t variants; /* every contest of a series has the same ones */
    size_t panel_count;
    cell_range panels[MAX_THREAD_COUNTS];
    double least, most; /* of all that it shows, so that the panels share a scale */
} chart;

static void find_panels(chart *ch, cell_range series)
{
    ch->least = INFINITY;
    for (const cell *c = series.first; c < series.end; c++) {
        const spread value = spread_of(c, ch->metric);
        if (!value.rounds)
            continue;
        if (!ch->panel_count || ch->panels[ch->panel_count - 1].first->threads != c->threads)
            ch->panels[ch->panel_count++].first = c;
        ch->panels[ch->panel_count - 1].end = c + 1;
        ch->least = fmin(ch->least, value.median);
        ch->most = fmax(ch->most, value.high);
    }
}

static void write_layout(const chart *ch, const workload *load)
{
    const size_t extra_panels =
        ch->panel_count > MOST_PANELS_THAT_FIT ? ch->panel_count - MOST_PANELS_THAT_FIT : 0;
    const double width = (double)(WIDTH + PANEL_WIDTH * extra_panels);
    const double foot = ch->is_sweep ? LINES_FOOT_HEIGHT : BARS_FOOT_HEIGHT;
    const double height =
        TITLE_HEIGHT + foot + (ch->is_sweep ? LINES_HEIGHT : BAR_HEIGHT * (double)ch->variants);
    const double left = ch->is_sweep ? 60 : NAMES_WIDTH,
                 right = ch->is_sweep ? NAMES_WIDTH + 40 : 20;
    (void)fprintf(
        ch->script,
        "set terminal svg size %.0f,%.0f font 'sans-serif,12' noenhanced background 'white'\n"
        "set border 3\nset tics nomirror out scale 0.5\nunset key\n"
        "set label 1 \"%s: %s\" at screen 0.5,%f center font ',15'\n"
        "set label 2 '%s: median and confidence interval%s' at screen 0.5,%f center\n"
        "set multiplot layout 1,%zu margins %f,%f,%f,%f spacing %f\n",
        width, height, load->name, load->summary, 1 - 20 / height,
        ch->metric == METRIC_P999 ? "p99.9 of a step, in seconds; lower is better"
                                  : phrase_of("%s a second", useful_work_name(load)).text,
        ch->is_sweep ? "" : ". Orange: one guard over the whole store", 12 / height,
        ch->panel_count, left / width, 1 - right / width, foot / height, 1 - TITLE_HEIGHT / height,
        36 / width);
}

static double plotted(const chart *ch, double value)
{
    return ch->metric == METRIC_P999 ? value / NS_PER_S : value;
}

/* Latencies span decades, and so do the rates of a sweep. */
static double write_scale(const chart *ch, char along)
{
    const bool logarithmic = ch->metric == METRIC_P999 || ch->is_sweep;
    const double top = plotted(ch, fmax(ch->most, 1)) * (logarithmic ? 1.5 : 1.05);
    const double bottom = logarithmic ? fmax(plotted(ch, ch->least) / 2, top / 1e6) : 0;
    if (logarithmic)
        (void)fprintf(ch->script, "set logscale %c\n", along);
    else
        (void)fprintf(ch->script, "set %ctics %g\n", along,
                      pow(10, floor(log10(top / 2))) *
                          ceil(top / 5 / pow(10, floor(log10(top / 2)))));
    (void)fprintf(ch->script,
                  "set %crange [%g:%g]\nset format %c '%%.1s%%c'\nset grid %ctics linetype 1 "
                  "linecolor rgb '#e4e4e4'\n",
                  along, bottom, top, along, along);
    return bottom;
}

static void write_values(const chart *ch, const cell *c, size_t position)
{
    const spread value = spread_of(c, ch->metric);
    (void)fprintf(ch->script, "%zu %g %g %g", position, plotted(ch, value.median),
                  plotted(ch, value.low), plotted(ch, value.high));
}

static void write_bars(const chart *ch, cell_range panel, bool is_first)
{
    const double bottom = write_scale(ch, 'x');
    (void)fputs("$bars << END\n", ch->script);
    for (const cell *c = panel.first; c < panel.end; c++) {
        write_values(ch, c, (size_t)(c - panel.first));
        (void)fprintf(ch->script, " 0x%s \"%s\"\n",
                      c->variant->ours        ? OUR_COLOUR
                      : c->variant->one_guard ? ONE_GUARD_COLOUR
                                              : OTHER_COLOUR,
                      is_first ? c->variant->name : " ");
    }
    (void)fprintf(ch->script,
                  "END\nset yrange [%zu-0.4:-0.6]\nset errorbars 0.5\n"
                  "plot $bars using 2:1:(%g):2:($1-0.35):($1+0.35):5:ytic(6) with boxxyerror "
                  "fillstyle solid noborder linecolor rgb variable, "
                  "$bars using 2:1:3:4 with xerrorbars pointtype 0 linecolor rgb '#222222'\n",
                  ch->variants, bottom);
}

static void write_lines(const chart *ch, cell_range panel, bool is_first, bool is_last)
{
    const axis swept = panel.first->swept;
    const size_t points = (size_t)(panel.end - panel.first) / ch->variants;
    write_scale(ch, 'y');
    for (size_t v = 0; v < ch->variants; v++) {
        (void)fprintf(ch->script, "$line%zu << END\n", v);
        for (size_t i = 0; i < points; i++) {
            const cell *c = panel.first + i * ch->variants + v;
            write_values(ch, c, i);
            (void)fprintf(ch->script, " \"%s\"\n", count_phrase(c->point.at[swept]).text);
        }
        (void)fputs("END\n", ch->script);
    }
    (void)fprintf(ch->script, "%s%sset xlabel \"%s\"\nset xrange [-0.3:%zu-0.7]\nplot ",
                  is_first ? "" : "set format y ''\n",
                  is_last ? "set key at screen 0.995,0.84 right top reverse Left\n" : "",
                  axis_infos[swept].label, points);
    for (size_t v = 0, rivals = 0; v < ch->variants; v++) {
        const variant *drawn = panel.first[v].variant;
        const size_t lap = drawn->ours ? 0 : rivals / COUNT_OF(line_colours);
        const char *colour =
            drawn->ours ? OUR_COLOUR : line_colours[rivals++ % COUNT_OF(line_colours)];
        (void)fprintf(
            ch->script,
            "%s$line%zu using 1:2:xtic(5) with lines title '%s' linecolor rgb '#%s' linewidth %s "
            "dashtype %zu, "
            "$line%zu using 1:3:(0):($4-$3) notitle with vectors nohead linecolor rgb '#80%s'",
            v ? ", " : "", v, drawn->name, colour, drawn->ours ? "4" : "1.5", lap + 1, v, colour);
    }
    (void)fputc('\n', ch->script);
}

bool chart_draw(const matrix *all, cell_range series, metric m, const char *path)
{
    chart ch = {.script = new_script(),
                .metric = m,
                .is_sweep = series.first->swept != AXIS_NONE,
                .variants = (size_t)(contest_of(all, series.first).end - series.first)};
    if (!ch.script)
        return false;
    find_panels(&ch, series);
    write_layout(&ch, series.first->workload);
    for (size_t i = 0; i < ch.panel_count; i++) {
        const cell *first = ch.panels[i].first;
        (void)fprintf(ch.script, "set title '%u thread%s%s'\n", first->threads,
                      first->threads == 1 ? "" : "s",
                      first->threads > machine_cores() ? ", oversubscribed" : "");
        if (ch.is_sweep)
            write_lines(&ch, ch.panels[i], i == 0, i + 1 == ch.panel_count);
        else
            write_bars(&ch, ch.panels[i], i == 0);
        (void)fputs("unset label\n", ch.script);
    }
    (void)fputs("unset multiplot\n", ch.script);
    return run_gnuplot(ch.script, path);
}
