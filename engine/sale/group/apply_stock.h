/* Applying the gathered entries that are not about holds: limits, blocks and channels. `at` is the
 * entry's place in the mirror's words, and there is room for its reports. */
#ifndef HOLDFAST_SALE_GROUP_APPLY_STOCK_H
#define HOLDFAST_SALE_GROUP_APPLY_STOCK_H

#include "sale/group/state.h"

void hfi_apply_limit(hf_group *g, size_t at);
void hfi_apply_seat(hf_group *g, size_t at);
void hfi_apply_assign(hf_group *g, size_t at);
void hfi_apply_merge(hf_group *g, size_t at);

/* Works the limits and blocks out from the copy of a consumed hold, so that they are in its batch
 * however far its thread has got with them. */
void hfi_report_consumed_stock(hf_group *g, size_t at);

/* Comes last in a batch that may have consumed holds. */
void hfi_finish_net_limits(hf_group *g);

#endif
