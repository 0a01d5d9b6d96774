/* The two ways in which a held hold is kept: a later deadline, and a sale. Each is one CAS on the
 * hold's record, and touches no seat. */
#ifndef HOLDFAST_SALE_LIFECYCLE_KEEP_H
#define HOLDFAST_SALE_LIFECYCLE_KEEP_H

#include "sale/state/thread.h"

/* False if the deadline is no longer `from`. */
bool hfi_move_deadline(hf_sale *sale, hf_hold_id id, deadline from, uint64_t due_ms);

/* False if the status is no longer `seen`. */
bool hfi_sell(const call *c, hf_hold_id id, status seen);

#endif
