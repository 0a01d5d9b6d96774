/* holdfast-bench: races Holdfast against its rivals. docs/benchmarks.md gives the method. */
#include "driver/machine.h"
#include "driver/picks.h"
#include "driver/venues.h"
#include "report/report.h"
#include "run/options.h"

#include <stdio.h>
#include <sys/stat.h>

enum {
    EXIT_FAILED = 1,
    EXIT_USAGE = 2
};

static bool is_same_file(const char *one, const char *other)
{
    struct stat a, b;
    return one && other && stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

/* Finds bad paths before the minutes that a run may take. */
static bool files_are_usable(const settings *s)
{
    hf_error error;
    if (s->venue_path && !venue_choose(s->venue_path, &error))
        return complain("--venue %s: %s", s->venue_path, error.message);
    if (is_same_file(s->csv_path, s->venue_path))
        return complain("--csv %s would overwrite the venue", s->csv_path);
    return (!s->charts_path || charts_prepare(s->charts_path)) &&
           (!s->csv_path || csv_prepare(s->csv_path));
}

static bool run_and_report(const matrix *p)
{
    const settings *s = p->settings;
    clock_select(s->clock);
    if (!s->unpinned)
        machine_enable_pinning();
    print_conditions(p);
    (void)fflush(stdout);
    if (!matrix_run(p))
        return false;
    print_results(p);
    print_ratios(p);
    print_winners(p, false);
    print_winners(p, true);
    (void)fflush(stdout);
    const bool has_csv = s->csv_path && csv_write(p, s->csv_path);
    const bool has_charts = s->charts_path && charts_draw(p, s->charts_path);
    if (has_csv || has_charts)
        printf("\n");
    if (has_csv)
        printf("CSV       %s\n", s->csv_path);
    if (has_charts)
        printf("Charts    %s\n", s->charts_path);
    if (fflush(stdout) != 0 || ferror(stdout))
        return complain("cannot write to standard output");
    return (has_csv || !s->csv_path) && (has_charts || !s->charts_path);
}

int main(int argc, char **argv)
{
    const settings s = options_parse(argc, argv);
    matrix p;
    int status = EXIT_USAGE;
    if (matrix_make(&s, &p) && files_are_usable(&s))
        status = run_and_report(&p) ? 0 : EXIT_FAILED;
    matrix_destroy(&p);
    venues_destroy();
    picks_destroy();
    return status;
}
