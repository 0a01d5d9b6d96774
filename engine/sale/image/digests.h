/* Keeping keyed repeats working when seats are renumbered. */
#ifndef HOLDFAST_SALE_IMAGE_DIGESTS_H
#define HOLDFAST_SALE_IMAGE_DIGESTS_H

#include "sale/image/renumber.h"

/* The digest of the request that made a hold, as it would be in the new numbers. `lines` are the
 * hold's, in the old ones. If the request cannot be told from them, the digest stays as it is. */
uint64_t hfi_renumber_digest(const renumbering *numbers, uint64_t digest, const hf_line *lines,
                             uint32_t count);

#endif
