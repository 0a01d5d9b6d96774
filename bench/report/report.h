/* The results of a matrix, as text, CSV and charts. Those that return false have printed why. */
#ifndef BENCH_REPORT_REPORT_H
#define BENCH_REPORT_REPORT_H

#include "run/matrix.h"

void print_conditions(const matrix *p);
void print_results(const matrix *p);

/* The ratios over a socket, and every case that a lock won. */
void print_ratios(const matrix *p);

/* The fastest variant of each workload and thread count, in process or over a socket. */
void print_winners(const matrix *p, bool networked);

/* Makes sure that the file can be written, and leaves what it holds. */
bool csv_prepare(const char *path);
bool csv_write(const matrix *p, const char *path);

/* Makes the folder, and makes sure that gnuplot runs. */
bool charts_prepare(const char *folder);
bool charts_draw(const matrix *p, const char *folder);

#endif
