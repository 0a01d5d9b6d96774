/* The command line. */
#ifndef BENCH_RUN_OPTIONS_H
#define BENCH_RUN_OPTIONS_H

#include "driver/settings.h"

/* Exits after --help or --list, and with a message and status 2 after a bad option. */
settings options_parse(int argc, char **argv);

/* Whether a comma-separated list, which may be NULL, has `name`. */
bool list_has(const char *list, const char *name);

#endif
