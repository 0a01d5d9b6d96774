/* The names, limits and usual values of the axes that can be swept. */
#ifndef BENCH_RUN_AXES_H
#define BENCH_RUN_AXES_H

#include "driver/settings.h"

typedef struct axis_info {
    const char *name;  /* as an option, in --sweep, in the CSV and in a chart's file name */
    const char *label; /* for a reader */
    uint32_t least, most;
    bool whole;
    axis_values usual_sweep;
} axis_info;

extern const axis_info axis_infos[AXIS_COUNT];

/* Whether any axis has several values. */
bool is_sweeping(const settings *s);

#endif
