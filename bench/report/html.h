/* The report: one HTML file that needs no other, with the summary, the charts and every figure. */
#ifndef BENCH_REPORT_HTML_H
#define BENCH_REPORT_HTML_H

#include "run/matrix.h"

#define REPORT_FILE_NAME "report.html"

/* Writes it into `folder`, and each chart beside it as well. False if it has printed an error. */
bool html_write(const matrix *m, const char *folder);

#endif
