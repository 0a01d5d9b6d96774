/* The command line. */
#ifndef SIM_OPTIONS_H
#define SIM_OPTIONS_H

#include "scenario.h"

#include <stdbool.h>

enum {
    MAX_SWEEP = 32,
};

typedef struct options {
    scenario scenario;
    uint32_t seats;
    const char *venue_path; /* NULL: a hall of `seats` */
    uint32_t seeds;
    uint32_t sweep_ms[MAX_SWEEP];
    uint32_t sweep_count;
    const char *html_path;
    bool json;
} options;

/* Ends the program on --help or a bad option. */
options options_parse(int argc, char **argv);

#endif
