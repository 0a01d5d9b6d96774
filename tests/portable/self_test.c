/* The runner must count one of these as passed and four as failed. */
#include "criterion/criterion.h"

#include <signal.h>

static int prepared;

static void prepare(void)
{
    prepared++;
}

TestSuite(runner, .init = prepare);

Test(runner, passes_after_its_suites_init)
{
    cr_assert_eq(prepared, 1);
}

Test(runner, fails_an_assertion)
{
    cr_assert_eq(prepared, 2, "on purpose");
}

Test(runner, fails_an_expectation)
{
    cr_expect_lt(prepared, 1);
}

Test(runner, is_killed)
{
    (void)raise(SIGKILL);
}

Test(runner, exits_early)
{
    exit(0);
}
