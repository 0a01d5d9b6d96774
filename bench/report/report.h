/* The results of a plan, as text, CSV and charts. Those that return false have printed why. */
#ifndef BENCH_REPORT_REPORT_H
#define BENCH_REPORT_REPORT_H

#include "driver/plan.h"

void print_conditions(const plan *p);
void print_results(const plan *p);

/* Every case that a lock won, then the ratios that have targets. */
void print_ratios(const plan *p);

/* The fastest variant of each workload and thread count, in process or over a socket. */
void print_winners(const plan *p, bool networked);

/* Makes sure that the file can be written, and leaves what it holds. */
bool csv_prepare(const char *path);
bool csv_write(const plan *p, const char *path);

/* Makes the folder, and makes sure that gnuplot runs. */
bool charts_prepare(const char *folder);
bool charts_draw(const plan *p, const char *folder);

#endif
