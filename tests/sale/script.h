/* Races written as text. Calls are parted by semicolons; each is a verb of operation.h and then:
 *
 *   A..H           the hold that it names, or the name for the hold that it gets
 *   s3             seat 3, which is also what block, unblock, assign and holder take
 *   p2  q2  c2     2 units of the first pool, of the second, or of either
 *   b2  m2         the best 2 seats: together, or split if need be
 *   k2  f2         2 seats, or 2 units of either pool, with HF_PACK
 *   s3/1           any of those on tariff 1 (quota 0), 2 (quotas 0 and 1) or 3 (quota 1)
 *   s3/4           with `channels` (race.h): tariff 4 takes channel 1, and 5 takes channels 0 and 1
 *   A>C  A+B       starts a move from A: to a new hold named C, or into B. The lines, buyer, key
 *                  and revision that follow are that move's
 *   ch1            the channel to merge or count; `assign s3 1` and `merge ch1 0 ttl=50` name the
 *                  seat's or channel's new one by a number
 *   sale pool seats quota0 quota1     the scope for count and limit; `clear pool` clears the first
 *   ttl=100 buyer=1 key=0 rev=any     with these defaults
 *   on=a           before the threads start: the call is made on the first thread's state
 *   50             the milliseconds to wait, the new limit, the units to add (or -50), or the most
 * to sweep
 *
 * The hall has a row of seats 0-3, a worse one of 4-5, and two pools of 2 units.
 * Each quota is 2 units. In a roomy race (race.h) pools and quotas have 200. */
#ifndef TESTS_SALE_SCRIPT_H
#define TESTS_SALE_SCRIPT_H

#include "sale/operation.h"

enum {
    SCRIPT_SEATS = 6,
    SCRIPT_NAMES = 8,
    NO_NAME = SCRIPT_NAMES
};

enum {
    SEATED_AREA,
    FIRST_POOL,
    SECOND_POOL
};

/* Who makes a call, and what the script calls its hold. */
typedef struct script_names {
    unsigned hold; /* or NO_NAME */
    struct {
        unsigned from, to;
        bool merges;
    } moves[CALL_MOVES];
    char thread; /* the letter after on=, or 0 */
} script_names;

/* Reads one call and moves *text past it. False at the end. It aborts on a slip of the pen. */
bool script_read(const char **text, operation *c, script_names *names);

#endif
