#include <criterion/criterion.h>

#include <stdlib.h>

static void *volatile last;

/* Many blocks, since a register may still point to one. */
Test(planted, leak)
{
    for (int i = 0; i < 16; i++)
        last = malloc(64);
    cr_assert(last);
}
