#include "program.h"

#include <criterion/criterion.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

static result run_program(const char *first, const char *format, va_list arguments)
{
    char rest[1024], command[2048];
    (void)vsnprintf(rest, sizeof rest, format, arguments);
    (void)snprintf(command, sizeof command, "'%s' 2>&1 %s %s", SIM_PROGRAM, first, rest);
    FILE *pipe = popen(command, "r");
    cr_assert(pipe);
    result r = {0};
    cr_assert_lt(fread(r.text, 1, sizeof r.text - 1, pipe), sizeof r.text - 1);
    const int status = pclose(pipe);
    cr_assert(WIFEXITED(status), "%s", command);
    r.status = WEXITSTATUS(status);
    return r;
}

result sim(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const result r = run_program("", format, arguments);
    va_end(arguments);
    return r;
}

double number(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    cr_assert(json_is_number(value), "no number %s", key);
    return json_number_value(value);
}

double figure(const json_t *run, const char *policy, const char *key)
{
    const json_t *policies = json_object_get(run, "policies");
    for (size_t i = 0; i < json_array_size(policies); i++) {
        const json_t *p = json_array_get(policies, i);
        if (strcmp(json_string_value(json_object_get(p, "name")), policy) == 0)
            return number(p, key);
    }
    cr_assert_fail("no policy %s", policy);
    return 0;
}

static void check_books(const json_t *run, const char *list)
{
    const json_t *policies = json_object_get(run, list);
    for (size_t i = 0; i < json_array_size(policies); i++) {
        const json_t *p = json_array_get(policies, i);
        cr_assert_eq(number(p, "sold") + number(p, "unsold"), number(run, "seats"));
        cr_assert_leq(number(p, "held_at_close"), number(p, "unsold"));
        cr_assert_eq(number(p, "bought") + number(p, "failed_at_payment") +
                         number(p, "walked_away") + number(p, "turned_away") +
                         number(p, "in_checkout_at_close") + number(p, "never_admitted"),
                     number(run, "buyers"));
        cr_assert_leq(number(p, "wasted_seat_minutes") + number(p, "hoarded_seat_minutes"),
                      number(run, "seats") * number(run, "duration_ms") / 60000 + 0.01);
        cr_assert_eq(json_is_null(json_object_get(p, "sold_out_minute")), number(p, "unsold") > 0);
    }
}

json_t *sim_json(const char *format, ...)
{
    static json_t *kept[4];
    static size_t calls;
    va_list arguments;
    va_start(arguments, format);
    const result r = run_program("--json", format, arguments);
    va_end(arguments);
    cr_assert_eq(r.status, 0, "%s", r.text);
    json_t **run = &kept[calls++ % 4];
    json_decref(*run);
    *run = json_loads(r.text, JSON_REJECT_DUPLICATES, NULL);
    cr_assert(*run, "not JSON: %s", r.text);
    cr_assert_eq(json_array_size(json_object_get(*run, "policies")), 4);
    check_books(*run, "policies");
    check_books(*run, "sweep");
    return *run;
}
