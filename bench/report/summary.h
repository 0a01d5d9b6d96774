/* The summary: for each contest, Holdfast against the best of its rivals. */
#ifndef BENCH_REPORT_SUMMARY_H
#define BENCH_REPORT_SUMMARY_H

#include "report/phrases.h"

#include <stdio.h>

enum {
    SUMMARY_OPPONENTS = 2 /* the best rival, and the best with one guard over the whole store */
};

typedef struct opponent {
    phrase name; /* empty if there is none */
    phrase ratio;
    verdict verdict;
} opponent;

/* A row has a value with its opponents, or a note, or neither. */
typedef struct summary_row {
    phrase label, threads, value;
    opponent opponents[SUMMARY_OPPONENTS];
    phrase note;
} summary_row;

extern const char *const opponent_headings[SUMMARY_OPPONENTS];

void summary_for_each_row(const matrix *m, void (*visit)(const summary_row *row, void *context),
                          void *context);

/* The machine, the build and the settings; and how to read the summary. */
void print_conditions(FILE *out, const matrix *m);
void print_legend(FILE *out, const matrix *m);

/* The table and its legend. */
void print_summary(FILE *out, const matrix *m);

#endif
