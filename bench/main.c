/* holdfast-bench: races Holdfast against its rivals. docs/benchmarks.md gives the method. */
#include "driver/machine.h"
#include "driver/picks.h"
#include "driver/venues.h"
#include "report/charts.h"
#include "report/csv.h"
#include "report/details.h"
#include "report/html.h"
#include "report/summary.h"
#include "run/options.h"
#include "run/rounds.h"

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
    if (is_same_file(s->samples_path, s->venue_path))
        return complain("--samples %s would overwrite the venue", s->samples_path);
    if ((s->charts_path && !charts_prepare(s->charts_path)) ||
        (s->csv_path && !csv_prepare("csv", s->csv_path)) ||
        (s->samples_path && !csv_prepare("samples", s->samples_path)))
        return false;
    return !is_same_file(s->csv_path, s->samples_path) ||
           complain("--csv and --samples name the same file");
}

/* Tries each, even after another has failed. */
static bool write_files(const matrix *m)
{
    const settings *s = m->settings;
    const bool has_csv = s->csv_path && csv_write_medians(m, s->csv_path);
    const bool has_samples = s->samples_path && csv_write_samples(m, s->samples_path);
    const bool has_charts = s->charts_path && html_write(m, s->charts_path);
    if (has_csv)
        printf("CSV       %s\n", s->csv_path);
    if (has_samples)
        printf("Samples   %s\n", s->samples_path);
    if (has_charts)
        printf("Charts    %s/" REPORT_FILE_NAME "\n", s->charts_path);
    return (has_csv || !s->csv_path) && (has_samples || !s->samples_path) &&
           (has_charts || !s->charts_path);
}

static bool run_and_report(const matrix *m)
{
    const settings *s = m->settings;
    clock_select(s->clock);
    if (!s->unpinned)
        machine_enable_pinning();
    if (!run_rounds(m))
        return false;
    /* Only now is it known whether pinning worked. */
    print_conditions(stdout, m);
    if (s->full)
        print_details(stdout, m);
    print_summary(stdout, m);
    if (!s->full)
        printf("--full prints every variant's figures.\n");
    (void)fflush(stdout);
    const bool written = write_files(m);
    if (fflush(stdout) != 0 || ferror(stdout))
        return complain("cannot write to standard output");
    return written;
}

int main(int argc, char **argv)
{
    const settings s = options_parse(argc, argv);
    matrix m;
    int status = EXIT_USAGE;
    if (matrix_make(&s, &m) && files_are_usable(&s))
        status = run_and_report(&m) ? 0 : EXIT_FAILED;
    matrix_destroy(&m);
    venues_destroy();
    picks_destroy();
    return status;
}
