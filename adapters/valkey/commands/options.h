/* Reads the lines and options of the commands that make and change holds. */
#ifndef HOLDFAST_VALKEY_OPTIONS_H
#define HOLDFAST_VALKEY_OPTIONS_H

#include "commands/arguments.h"

#include <holdfast/group.h>

/* What may follow a command's fixed arguments. */
enum {
    TAKES_LINES = 1,
    TAKES_KEY = 2,
    TAKES_REVISION = 4,
    TAKES_BUYER = 8,
    TAKES_SAME_SEATS = 16,
    TAKES_GUARDS = TAKES_REVISION | TAKES_BUYER,
};

typedef struct hold_options {
    const hf_line *lines;
    uint32_t line_count;
    uint32_t flags;
    uint64_t key;
    uint32_t revision;
    bool has_buyer;
    uint64_t buyer;
} hold_options;

/* Stops at the first word that is none of those. One command may call it several times, for up to
 * HF_SALE_MAX_LINES lines in all, which stay valid until the next command. */
hold_options take_hold_options(invocation *self, unsigned takes);

#endif
