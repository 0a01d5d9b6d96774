/* Durable sales in a store, against the bare disk and PostgreSQL. Every round makes each run once,
 * and a ratio is taken within a round. */
#include "common/cli.h"
#include "store/runs.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_ROUNDS = 99,
    CROWD = 60, /* threads */
};

static const char usage[] = "Usage: holdfast-bench-store [options]\n"
                            "Measures durable sales in a store against the bare disk. Under ./dev "
                            "compare --only store, it\n"
                            "measures PostgreSQL's too.\n"
                            "\n"
                            "  --folder DIR  on the disk to measure; /var/tmp\n"
                            "  --repeats N   rounds; 3\n"
                            "  --ms N        the length of a run that syncs each sale; 500\n"
                            "  --seats N     sold in a run that syncs every 8,192; 1000000\n"
                            "  --help\n";

typedef enum figure {
    ONE, /* to divide by */
    BARE,
    EACH_ALONE,
    EACH_IN_CROWD,
    POSTGRES_ALONE,
    POSTGRES_IN_CROWD,
    BULK_BUYS,
    BULK_CONFIRMS,
    SELLING_MS,
    MAKING_MS,
    OPENING_MS,
    FIGURE_COUNT
} figure;

static double figures[MOST_ROUNDS][FIGURE_COUNT];
static uint32_t rounds = 3, ms = 500, seats = 1000000;

/* The best of its variants; 0 if there is no server. */
static double run_postgres(uint32_t threads)
{
    double best = 0;
    const variant *v;
    for (size_t i = 0; (v = variant_at(i)); i++) {
        if (strncmp(v->name, "pg-", 3) != 0 || v->unavailable())
            continue;
        const double rate = run_sync_each(v, threads, ms);
        best = rate > best ? rate : best;
    }
    return best;
}

static void run_round(double *f)
{
    f[ONE] = 1;
    f[EACH_ALONE] = run_sync_each(NULL, 1, ms);
    f[BARE] = run_bare_disk(ms);
    f[EACH_IN_CROWD] = run_sync_each(NULL, CROWD, ms);
    const bulk_times buys = run_bulk(seats, true);
    f[BULK_BUYS] = seats / buys.selling_s;
    f[SELLING_MS] = 1e3 * buys.selling_s;
    f[MAKING_MS] = 1e3 * buys.making_s;
    f[OPENING_MS] = 1e3 * buys.opening_s;
    f[BULK_CONFIRMS] = seats / run_bulk(seats, false).selling_s;
    f[POSTGRES_ALONE] = run_postgres(1);
    f[POSTGRES_IN_CROWD] = run_postgres(CROWD);
}

static int compare_doubles(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static void print_row(const char *title, figure above, figure below)
{
    double values[MOST_ROUNDS];
    if (!(figures[0][above] > 0 && figures[0][below] > 0))
        return;
    for (uint32_t i = 0; i < rounds; i++)
        values[i] = figures[i][above] / figures[i][below];
    qsort(values, rounds, sizeof *values, compare_doubles);
    const int digits = below == ONE ? 0 : 2;
    printf("%-54s %10.*f  (%.*f to %.*f)\n", title, digits,
           (values[rounds / 2] + values[(rounds - 1) / 2]) / 2, digits, values[0], digits,
           values[rounds - 1]);
}

static void print_results(void)
{
    printf("The median of %u rounds, with the least and the greatest.\n", rounds);
    print_row("Bare pwrite and fdatasync, commits a second", BARE, ONE);
    print_row("1 thread, a sync each sale, sales a second", EACH_ALONE, ONE);
    print_row("  over the bare rate", EACH_ALONE, BARE);
    print_row("  over PostgreSQL's best", EACH_ALONE, POSTGRES_ALONE);
    print_row("60 threads, a sync each sale, sales a second", EACH_IN_CROWD, ONE);
    print_row("  over the bare rate", EACH_IN_CROWD, BARE);
    print_row("  over PostgreSQL's best", EACH_IN_CROWD, POSTGRES_IN_CROWD);
    print_row("1 thread, a sync every 8,192 buys, sales a second", BULK_BUYS, ONE);
    print_row("  over the bare rate", BULK_BUYS, BARE);
    print_row("The same with a hold and a confirm, sales a second", BULK_CONFIRMS, ONE);
    print_row("  over the bare rate", BULK_CONFIRMS, BARE);
    print_row("Opening the store of those buys, ms", OPENING_MS, ONE);
    print_row("  over making the venue, the sale and the buys", OPENING_MS, MAKING_MS);
    print_row("  over the buys alone", OPENING_MS, SELLING_MS);
}

int main(int argc, char **argv)
{
    const char *parent = "/var/tmp";
    const cli_option options[] = {
        {"folder", .text = &parent},
        {"repeats", .u32 = &rounds, .least = 1, .most = MOST_ROUNDS},
        {"ms", .u32 = &ms, .least = 1, .most = 60000},
        {"seats", .u32 = &seats, .least = 1, .most = 4000000},
        {0},
    };
    cli_parse(&(cli_program){.name = "holdfast-bench-store", .usage = usage, .options = options},
              argc, argv);
    char folder[] = "holdfast-bench-XXXXXX";
    if (chdir(parent) != 0 || !mkdtemp(folder) || chdir(folder) != 0)
        cli_refuse("cannot make a folder in %s: %s", parent, strerror(errno));
    for (uint32_t round = 0; round < rounds && !bench_has_failed(); round++)
        run_round(figures[round]);
    if (chdir("..") != 0 || rmdir(folder) != 0)
        complain("%s/%s is left behind", parent, folder);
    if (bench_has_failed())
        return !complain("%s", bench_failure());
    print_results();
    return EXIT_SUCCESS;
}
