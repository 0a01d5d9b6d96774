/* The integer parser and the random generator. */
#include "common/integer.h"
#include "common/random.h"

#include <criterion/criterion.h>

Test(integer, only_digits_within_the_range_are_read)
{
    const char *bad[] = {"",
                         "-1",
                         "+1",
                         " 1",
                         "1 ",
                         "1x",
                         "0x1",
                         "1.0",
                         "/",
                         ":",
                         "\xb1",
                         "18446744073709551616",
                         "99999999999999999999"};
    uint64_t value = 42;
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        cr_assert_not(integer_parse(bad[i], 0, UINT64_MAX, &value), "%s", bad[i]);
    cr_assert(!integer_parse("4", 5, 7, &value) && !integer_parse("8", 5, 7, &value));
    cr_assert_not(integer_parse_bytes("1\0", 2, 0, 99, &value));
    cr_assert_eq(value, 42);
    cr_assert(integer_parse("5", 5, 7, &value) && value == 5);
    cr_assert(integer_parse("007", 5, 7, &value) && value == 7);
    cr_assert(integer_parse("18446744073709551615", 0, UINT64_MAX, &value) && value == UINT64_MAX);
    cr_assert(integer_parse_bytes("123", 2, 0, 99, &value) && value == 12);
}

Test(integer, the_canonical_form_has_no_leading_zeros)
{
    uint64_t value;
    cr_assert_not(integer_parse_canonical("07", 0, 99, &value));
    cr_assert(integer_parse_canonical("0", 0, 99, &value) && value == 0);
    cr_assert(integer_parse_canonical("70", 0, 99, &value) && value == 70);
}

Test(random, the_sequence_is_that_of_splitmix64)
{
    uint64_t state = 0;
    cr_assert_eq(random_next(&state), UINT64_C(0xe220a8397b1dcdaf));
    cr_assert_eq(random_next(&state), UINT64_C(0x6e789e6aa1b965f4));
}

Test(random, draws_cover_their_range_and_stay_inside_it)
{
    uint64_t state = 1, seen = 0;
    for (int i = 0; i < 1000; i++)
        seen |= UINT64_C(1) << random_below(&state, 10);
    cr_assert_eq(seen, 0x3ff);
    state = -UINT64_C(0x9e3779b97f4a7c15); /* the state whose next output is 0 */
    cr_assert_eq(random_fraction(&state), 0x1p-53);
}
