/* One SVG a workload: bars of calls a second, grouped by thread count. gnuplot reads its script
 * from standard input and draws to standard output, so no path ever appears in a script. */
#include "driver/machine.h"
#include "report/report.h"
#include "report/spread.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char style[] =
    "set terminal svg size 960,480 font 'sans-serif,13' noenhanced background 'white'\n"
    "set style data histograms\n"
    "set style histogram errorbars gap 2 linewidth 1\n"
    "set style fill solid 0.9 border rgb '#333333'\n"
    "set errorbars 0.4\n"
    "set key outside right top reverse Left\n"
    "set grid ytics linecolor rgb '#cccccc'\n"
    "set border 3\n"
    "set tics nomirror\n"
    "set yrange [0:*]\n"
    "set format y '%.1s%c'\n"
    "set ylabel 'calls a second (median and range)'\n"
    "set xlabel 'threads (* oversubscribed)'\n";

static const char *const colours[] = {"0072b2", "999999", "d55e00", "009e73", "e69f00",
                                      "cc79a7", "56b4e9", "f0e442", "333333"};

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

static void write_script(FILE *script, const matrix *p, const cell *first, const cell *end,
                         bool networked)
{
    (void)fprintf(script, "%sset title \"%s: %s\"\n$rates << END", style, first->workload->name,
                  first->workload->summary);
    size_t groups = 0;
    for (const cell *c = first; c < end; c++) {
        const spread calls = spread_of(p, c, METRIC_CALLS);
        if (c == first || c->threads != c[-1].threads) {
            groups++;
            (void)fprintf(script, "\n\"%u%s\"", c->threads,
                          c->threads > machine_cores() ? "*" : "");
        }
        if (c->variant->networked == networked)
            (void)fprintf(script, " %f %f %f", calls.median, calls.low, calls.high);
    }
    (void)fprintf(script, "\nEND\nset xrange [-0.5:%zu.5]\nplot", groups - 1);
    size_t bar = 0;
    for (const cell *c = first; c < end && c->threads == first->threads; c++) {
        if (c->variant->networked != networked)
            continue;
        (void)fprintf(script, "%s $rates using %zu:%zu:%zu:xtic(1) title '%s' linecolor rgb '#%s'",
                      bar ? "," : "", 3 * bar + 2, 3 * bar + 3, 3 * bar + 4, c->variant->name,
                      colours[bar % COUNT_OF(colours)]);
        bar++;
    }
    (void)fputc('\n', script);
}

static bool draw(const matrix *p, const cell *first, const char *folder, bool networked)
{
    const cell *end = matrix_workload_end(p, first);
    bool has_bars = false;
    for (const cell *c = first; c < end; c++)
        has_bars |= c->workload->steps && c->variant->networked == networked;
    if (!has_bars)
        return true;
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%s%s.svg", folder, first->workload->name,
                 networked ? "-network" : "") >= (int)sizeof path)
        return complain("--charts: the path is too long");
    FILE *script = new_script();
    if (!script)
        return false;
    write_script(script, p, first, end, networked);
    return run_gnuplot(script, path);
}

bool charts_draw(const matrix *p, const char *folder)
{
    for (const cell *c = p->cells; c < p->cells + p->cell_count; c = matrix_workload_end(p, c))
        if (!draw(p, c, folder, false) || !draw(p, c, folder, true))
            return false;
    return true;
}
