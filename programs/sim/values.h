/* The kinds of option value that only the simulator has. Each function is a cli_option's `read`. */
#ifndef SIM_VALUES_H
#define SIM_VALUES_H

#include "common/cli.h"

/* Into a double: from 0 to 1, written as 0.25 or 1/4. */
void read_fraction(cli_value value, void *fraction);

/* Into a double: from 0 to 3. */
void read_sigma(cli_value value, void *sigma);

/* Into a uint32_t of milliseconds: from 1s to 24h. */
void read_time(cli_value value, void *time_ms);

/* Into a sweep: TIME,... */
void read_sweep(cli_value value, void *holds);

/* Into a scenario's party_weights: SIZE[:WEIGHT],... */
void read_parties(cli_value value, void *weights);

#endif
