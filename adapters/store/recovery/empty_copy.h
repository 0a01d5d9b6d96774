#ifndef STORE_RECOVERY_EMPTY_COPY_H
#define STORE_RECOVERY_EMPTY_COPY_H

#include <holdfast/store.h>

/* Makes a sale with the venue, settings and limits of `model`, but with no holds, blocks, channels
 * or seed, and with room for `more_notices` more. It is on the store's clock, and in no group. */
hf_status hfi_store_empty_copy(const hf_store_options *store, const hf_sale *model,
                               uint64_t more_notices, hf_sale **copy, hf_error *error);

#endif
