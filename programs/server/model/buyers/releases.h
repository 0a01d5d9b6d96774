/* Remembers who released recent carts, so that a page can tell its buyer why one is gone. A later
 * release may take an earlier one's slot. Any thread may call these. Zeroed memory is empty. */
#ifndef SERVER_RELEASES_H
#define SERVER_RELEASES_H

#include <holdfast/sale.h>

#include <stdatomic.h>

enum {
    RELEASE_SLOTS = 2039 /* a prime, so that ids spread whatever their pattern */
};

struct releases {
    _Atomic uint64_t slots[RELEASE_SLOTS]; /* twice a hold's id, plus 1 if the back end did it */
};

/* hf_sale_release, remembered if it succeeds. */
hf_status release_and_remember(struct releases *releases, hf_sale *sale, hf_hold_id id,
                               uint32_t revision, bool by_back_end);

/* "back_end", "buyer", or NULL if no release of the hold is remembered. */
const char *released_by(const struct releases *releases, hf_hold_id id);

#endif
