#include "common/cli.h"

#include "common/integer.h"

#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* What getopt_long returns. Row i of a program's table is FIRST_ROW + i, above every character. */
enum {
    HELP = 'h',
    VERSION = 256,
    FIRST_ROW,
};

static const char *program_name = "holdfast";

/* A refusal exits from inside the functions that allocate. Their memory is kept reachable from
 * here, so that a leak checker does not change the exit status. */
static struct option *long_options;
static char *volatile list_copy;

static _Noreturn void exit_pointing_to_help(void)
{
    (void)fprintf(stderr, "Try %s --help\n", program_name);
    exit(CLI_EXIT_USAGE);
}

static _Noreturn void exit_after_printing(int printed)
{
    exit(printed < 0 || fflush(stdout) != 0 ? EXIT_FAILURE : EXIT_SUCCESS);
}

static void *allocated(void *memory)
{
    if (!memory) {
        (void)fprintf(stderr, "%s: out of memory\n", program_name);
        exit(EXIT_FAILURE);
    }
    return memory;
}

void cli_refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)fprintf(stderr, "%s: ", program_name);
    (void)vfprintf(stderr, format, arguments);
    (void)fputc('\n', stderr);
    va_end(arguments);
    exit_pointing_to_help();
}

uint64_t cli_integer(cli_value value, uint64_t least, uint64_t most)
{
    uint64_t number;
    if (integer_parse(value.text, least, most, &number))
        return number;
    const bool only_digits = value.text[strspn(value.text, "0123456789")] == '\0';
    cli_refuse("--%s takes a %s from %" PRIu64 " to %" PRIu64 ", not '%s'", value.option,
               only_digits ? "number" : "whole number", least, most, value.text);
}

double cli_scan_decimal(const char **text)
{
    char *end = NULL;
    const double value = strtod(*text, &end);
    if (end == *text || end != *text + strspn(*text, "0123456789."))
        return NAN;
    *text = end;
    return value;
}

void cli_each_item(cli_value list, void (*read)(cli_value item, void *target), void *target)
{
    char *const copy = list_copy = allocated(strdup(list.text));
    for (char *rest = copy; rest;)
        read((cli_value){list.option, strsep(&rest, ",")}, target);
    free(copy);
}

static struct option *describe_for_getopt(const cli_program *program)
{
    int count = 0;
    while (program->options && program->options[count].name)
        count++;
    /* The three more are --help, --version and the zeros that end the array. */
    struct option *described = allocated(calloc((size_t)count + 3, sizeof *described));
    for (int i = 0; i < count; i++) {
        const cli_option *option = &program->options[i];
        const int argument = option->implied ? optional_argument : required_argument;
        described[i] = (struct option){option->name, option->flag ? no_argument : argument, NULL,
                                       FIRST_ROW + i};
    }
    described[count] = (struct option){"help", no_argument, NULL, HELP};
    if (program->version)
        described[count + 1] = (struct option){"version", no_argument, NULL, VERSION};
    return described;
}

static void apply(const cli_option *option, const char *text)
{
    const cli_value value = {option->name, text};
    if (option->flag)
        *option->flag = true;
    else if (option->text)
        *option->text = text;
    else if (option->u32)
        *option->u32 = (uint32_t)cli_integer(value, option->least,
                                             option->most < UINT32_MAX ? option->most : UINT32_MAX);
    else if (option->u64)
        *option->u64 = cli_integer(value, option->least, option->most);
    else
        option->read(value, option->target);
}

int cli_parse(const cli_program *program, int argc, char **argv)
{
    program_name = program->name;
    long_options = describe_for_getopt(program);
    optind = 0; /* makes getopt forget any earlier command line */
    for (int code; (code = getopt_long(argc, argv, "h", long_options, NULL)) != -1;) {
        if (code == HELP)
            exit_after_printing(fputs(program->usage, stdout));
        if (code == VERSION)
            exit_after_printing(printf("%s %s\n", program->name, program->version));
        if (code < FIRST_ROW)
            exit_pointing_to_help(); /* getopt has printed what is wrong */
        const cli_option *option = &program->options[code - FIRST_ROW];
        const char *text = optarg;
        /* getopt itself finds an optional value only after an equals sign. */
        if (option->implied && !text)
            text = optind < argc && argv[optind][0] != '-' ? argv[optind++] : option->implied;
        apply(option, text);
    }
    free(long_options);
    if (optind < argc && !program->takes_operands)
        cli_refuse("unexpected argument '%s'", argv[optind]);
    return optind;
}
