/* A table for each series, with every variant's figures. */
#ifndef BENCH_REPORT_DETAILS_H
#define BENCH_REPORT_DETAILS_H

#include "run/matrix.h"

#include <stdio.h>

void print_details(FILE *out, const matrix *m);

#endif
