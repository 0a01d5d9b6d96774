/* The shared random generator, with a seed that a test prints. HOLDFAST_SEED replays a run. */
#ifndef TESTS_SUPPORT_RANDOM_H
#define TESTS_SUPPORT_RANDOM_H

/* Relative, so that a test compiled outside CMake needs only -Itests. */
#include "../../programs/common/integer.h"
#include "../../programs/common/random.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static inline uint64_t test_seed(const char *test)
{
    const char *given = getenv("HOLDFAST_SEED");
    uint64_t seed = (uint64_t)time(NULL);
    if (given && !integer_parse(given, 0, UINT64_MAX, &seed)) {
        (void)fprintf(stderr, "%s: HOLDFAST_SEED must be a whole number, not '%s'\n", test, given);
        abort();
    }
    (void)fprintf(stderr, "%s: HOLDFAST_SEED=%" PRIu64 "\n", test, seed);
    return seed;
}

#endif
