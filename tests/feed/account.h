/* Whether the feed accounts for the answers that callers got. NULL, or what is wrong. */
#ifndef TESTS_FEED_ACCOUNT_H
#define TESTS_FEED_ACCOUNT_H

#include "feed/replica.h"
#include "sale/history.h"

/* The replica has all that these calls, a bit for each, did or saw. */
const char *account_covers(replica *r, const history *past, uint64_t calls);

/* It has no more than all the calls did, a frozen one included. If a sale was destroyed, bundles
 * may also have been released. */
const char *account_adds_nothing(replica *r, const history *past, bool destroys);

#endif
