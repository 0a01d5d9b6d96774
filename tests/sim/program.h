/* Runs holdfast-sim as a user would. Arguments go through the shell. */
#ifndef TESTS_SIM_PROGRAM_H
#define TESTS_SIM_PROGRAM_H

#include <jansson.h>

typedef struct result {
    int status;
    char text[32768]; /* standard output and standard error */
} result;

result sim(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Adds --json, and asserts that the run succeeded (so passed its audit) and that its books balance.
 * The document lasts until the fourth call after this. */
json_t *sim_json(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Assert that what they look for is there. */
double number(const json_t *object, const char *key);
double figure(const json_t *run, const char *policy, const char *key);

#endif
