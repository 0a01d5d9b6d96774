/* Reads the values of options. A bad one ends the program with a message that names the option. */
#ifndef SIM_VALUES_H
#define SIM_VALUES_H

#include "options.h"

typedef struct argument {
    const char *option; /* without its dashes */
    const char *text;
} argument;

uint64_t read_whole(argument a, uint64_t least, uint64_t most);
uint32_t read_count(argument a, uint32_t least, uint32_t most);

/* From 0 to `most`, as 0.25 or 1/4. */
double read_real(argument a, double most);

/* From 1s to 24h. */
uint32_t read_time_ms(argument a);

/* Returns how many times the list has. */
uint32_t read_time_list(argument a, uint32_t times_ms[MAX_SWEEP]);

/* SIZE[:WEIGHT],... */
void read_parties(argument a, double weights[MAX_PARTY + 1]);

#endif
