#ifndef TESTS_SALE_CASES_H
#define TESTS_SALE_CASES_H

#include "sale/race.h"

/* Ends with a race that has no name. */
extern const race written_races[];

#endif
