/* Mending what a stopped thread has left undone in the seats and the seating index. */
#ifndef HOLDFAST_SALE_SEATING_REPAIR_H
#define HOLDFAST_SALE_SEATING_REPAIR_H

#include "sale/state/thread.h"

/* If a thread may have stopped while at work on seats, frees every stale seat, widens the index,
 * and returns true. That reads every seat, so it happens at most once in HF_STALL_MS. */
bool hfi_index_repair(call *c);

#endif
