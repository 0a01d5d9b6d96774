/* The command line. */
#ifndef SIM_OPTIONS_H
#define SIM_OPTIONS_H

#include "model/study.h"

#include <stdbool.h>

typedef struct options {
    study_settings study;
    sweep report_sweep; /* the study's, or without --sweep the usual one */
    uint32_t seats;
    const char *venue_path; /* NULL: a hall of `seats` */
    const char *html_path;
    bool json;
} options;

/* Ends the program on --help or a bad option. */
options options_parse(int argc, char **argv);

#endif
