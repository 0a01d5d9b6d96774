#ifndef TESTS_SALE_CASES_H
#define TESTS_SALE_CASES_H

#include "sale/race.h"

/* Each list ends with a race that has no name. */
extern const race written_races[], lease_races[], buyer_races[], pool_races[];
extern const race rule_races[], waiting_races[], move_races[];

#endif
