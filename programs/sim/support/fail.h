/* Ends the program when a run cannot go on. */
#ifndef SIM_FAIL_H
#define SIM_FAIL_H

#include "common/cli.h"

#include <holdfast/status.h>

/* Prints the message. The status is CLI_EXIT_USAGE for bad input, and otherwise EXIT_FAILURE. */
_Noreturn void fail(int exit_status, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Fails unless `status` is HF_OK. */
void require_ok(hf_status status, const char *action);

/* Fails if `memory` is NULL, and otherwise returns it. */
void *require_memory(void *memory) __attribute__((returns_nonnull));

#endif
