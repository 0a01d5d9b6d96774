/* A sale's settings and seat map never change. So to change them, the server carries all that is in
 * the sale over to a new one. Each call needs its sales to itself. */
#ifndef SERVER_CARRY_H
#define SERVER_CARRY_H

#include "base/support.h"

#include <holdfast/image.h>

/* Whether the two have the same settings, and venues that are the same in every respect. */
bool sales_are_alike(const hf_sale *a, const hf_sale *b);

/* Which limits `to` takes from `from`, beside those of the pools. */
struct carried_limits {
    bool capacity, quotas;
};

/* Puts the holds, blocks, channels and limits of `from` into the empty sale `to`, matching seats by
 * name. The caller frees `numbers`. Holds that have lapsed stay behind, so sweep `from` afterwards.
 */
bool carry_over(hf_sale *from, hf_sale *to, struct carried_limits limits, hf_renumbering *numbers,
                hf_error *error);

/* An image of the sale with none of its holds. The caller frees it. */
hf_image image_without_holds(hf_sale *sale);

#endif
