/* SVG charts, drawn by gnuplot. Each function that returns false has printed why. */
#ifndef BENCH_REPORT_CHARTS_H
#define BENCH_REPORT_CHARTS_H

#include "report/phrases.h"

/* Makes the folder, and makes sure that gnuplot runs. */
bool charts_prepare(const char *folder);

/* The name of the file that chart_draw writes. */
phrase chart_file_name(cell_range series, metric m);

/* Draws METRIC_USEFUL or METRIC_P999, in a panel for each thread count that measured it: as lines
 * if the series is a sweep, and otherwise as bars. */
bool chart_draw(const matrix *all, cell_range series, metric m, const char *path);

#endif
