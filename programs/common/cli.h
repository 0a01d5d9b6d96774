/* The command line of every program: one table of options over getopt_long.
 *
 *     uint32_t port = 8080;  // an option that is not given leaves its variable alone
 *     bool demo = false;
 *     const cli_option options[] = {
 *         {"port", .u32 = &port, .least = 0, .most = 65535},
 *         {"demo", .flag = &demo},
 *         {0},
 *     };
 *     cli_parse(&(cli_program){.name = "holdfast-x", .usage = usage, .options = options},
 *               argc, argv);
 *     if (demo && port == 80)
 *         cli_refuse("--demo cannot use port 80");
 *
 * An option is written --name VALUE or --name=VALUE, and may be shortened to any unambiguous
 * prefix. Options are applied from left to right, so the last of two wins. Every program has --help
 * and -h. A bad command line ends the program with a message that names the cause, and with
 * status 2.
 */
#ifndef COMMON_CLI_H
#define COMMON_CLI_H

#include <stdbool.h>
#include <stdint.h>

enum {
    CLI_EXIT_USAGE = 2,
};

/* A value as the user typed it, with the option's name for messages. */
typedef struct cli_value {
    const char *option; /* without its dashes */
    const char *text;
} cli_value;

/* Set `name` and exactly one of `flag`, `text`, `u32`, `u64` and `read`. */
typedef struct cli_option {
    const char *name;  /* without its dashes; NULL ends the table */
    bool *flag;        /* takes no value, and sets *flag to true */
    const char **text; /* receives a pointer into argv */
    uint32_t *u32;     /* receives an integer from `least` to `most` */
    uint64_t *u64;     /* likewise */
    uint64_t least, most;
    /* For any other kind of value. It is called with `target` each time that the option is given,
     * and calls cli_refuse if the value is bad. */
    void (*read)(cli_value value, void *target);
    void *target;
    /* If set, the value may be left out, and this text then stands for it. The next argument is
     * taken as the value unless it starts with a dash. */
    const char *implied;
} cli_option;

typedef struct cli_program {
    const char *name;          /* starts every message */
    const char *usage;         /* what --help prints */
    const char *version;       /* if set, --version prints the name and this */
    const cli_option *options; /* NULL if there are none */
    bool takes_operands;       /* otherwise an argument that is not an option is refused */
} cli_program;

/* Applies the options. Exits with 0 after --help or --version, or with 1 if their output cannot be
 * written. Moves the operands to the end of argv, and returns the index of the first (argc if there
 * is none). Call it before starting threads. */
int cli_parse(const cli_program *program, int argc, char **argv);

/* The functions below are for `read` functions, and for checks after cli_parse. */

/* Prints "NAME: message" and a pointer to --help on standard error, and exits with status 2. */
_Noreturn void cli_refuse(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Returns the integer in `value`, or refuses it if it is not one from `least` to `most`. */
uint64_t cli_integer(cli_value value, uint64_t least, uint64_t most);

/* Reads digits with an optional point, and moves *text past them. NAN if there are none, or if they
 * go on with an exponent or in hexadecimal. */
double cli_scan_decimal(const char **text);

/* Calls `read` for each comma-separated item of `list`, empty ones included. An item's text lasts
 * only for that call. */
void cli_each_item(cli_value list, void (*read)(cli_value item, void *target), void *target);

#endif
