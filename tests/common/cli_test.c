/* The option parser. It ends the process, so the cases that exit run in a child. */
#include "common/cli.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static struct {
    bool quiet;
    const char *file, *sweep, *operand;
    uint32_t port;
    uint64_t seed, sum;
} got = {.port = 8080};

static void add_item(cli_value item, void *sum)
{
    *(uint64_t *)sum += cli_integer(item, 1, 9);
}

static void add_list(cli_value list, void *sum)
{
    cli_each_item(list, add_item, sum);
}

static const cli_option options[] = {
    {"quiet", .flag = &got.quiet},
    {"file", .text = &got.file},
    {"port", .u32 = &got.port, .least = 1, .most = 65535},
    {"seed", .u64 = &got.seed, .most = UINT64_MAX},
    {"add", .read = add_list, .target = &got.sum},
    {"sweep", .text = &got.sweep, .implied = "all"},
    {0},
};
static cli_program program = {"demo", "Usage: demo\n", "1.2", options};

static void parse(const char *line)
{
    static char words[256];
    char *argv[16] = {"demo"};
    int argc = 1;
    (void)snprintf(words, sizeof words, "%s", line);
    for (char *word = strtok(words, " "); word; word = strtok(NULL, " "))
        argv[argc++] = word;
    const int first_operand = cli_parse(&program, argc, argv);
    got.operand = argv[first_operand];
}

/* Asserts the exit status, and that `expected` was printed on the stream that goes with it. */
static void exits(const char *line, int status, const char *expected)
{
    FILE *output = tmpfile();
    const pid_t child = fork();
    if (child == 0) {
        dup2(fileno(output), status ? STDERR_FILENO : STDOUT_FILENO);
        parse(line);
        _exit(99);
    }
    int ended;
    cr_assert_eq(waitpid(child, &ended, 0), child);
    char text[512] = "";
    cr_assert_geq(pread(fileno(output), text, sizeof text - 1, 0), 0);
    (void)fclose(output);
    cr_assert(WIFEXITED(ended) && WEXITSTATUS(ended) == status, "%s: %s", line, text);
    cr_assert(strstr(text, expected), "%s: %s", line, text);
    cr_assert(!status || strstr(text, "Try demo --help\n"), "%s: %s", line, text);
}

Test(cli, each_kind_of_option_reaches_its_variable)
{
    parse("");
    cr_assert(got.port == 8080 && !got.quiet && !got.file);
    parse("--quiet --file -x --port=1 --po 65535 --seed 18446744073709551615 --add 1,2 --add 4");
    cr_assert(got.quiet && got.port == 65535 && got.seed == UINT64_MAX && got.sum == 7);
    cr_assert_str_eq(got.file, "-x");
}

Test(cli, an_optional_value_is_the_next_argument_unless_that_is_an_option)
{
    const char *cases[][2] = {
        {"--sweep", "all"}, {"--sweep a", "a"}, {"--sweep --quiet", "all"}, {"--sweep=b", "b"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        parse(cases[i][0]);
        cr_assert_str_eq(got.sweep, cases[i][1]);
    }
    cr_assert(got.quiet);
}

Test(cli, operands_may_come_before_options_if_the_program_takes_any)
{
    exits("--quiet stray", 2, "demo: unexpected argument 'stray'");
    program.takes_operands = true;
    parse("- --port 7");
    cr_assert_str_eq(got.operand, "-");
    cr_assert_eq(got.port, 7);
    parse("-- --port");
    cr_assert_str_eq(got.operand, "--port");
}

Test(cli, a_bad_command_line_names_its_cause_and_exits_with_2)
{
    exits("--port 0", 2, "demo: --port takes a number from 1 to 65535, not '0'");
    exits("--port 4294967297", 2, "--port takes a number");
    exits("--port 1.5", 2, "--port takes a whole number");
    exits("--port=", 2, "not ''");
    exits("--seed -1", 2, "--seed takes");
    exits("--add 1,,2", 2, "--add takes a number from 1 to 9, not ''");
    exits("--port", 2, "--port");
    exits("--quiet=yes", 2, "--quiet");
    exits("--frobnicate", 2, "--frobnicate");
    exits("--s 1", 2, "ambiguous");
}

Test(cli, help_and_version_print_and_exit_with_0)
{
    exits("--help", 0, "Usage: demo\n");
    exits("-h", 0, "Usage: demo\n");
    exits("--version", 0, "demo 1.2\n");
    program.version = NULL;
    program.options = NULL;
    exits("--version", 2, "--version");
    exits("--help", 0, "Usage: demo\n");
}
