/* The queue of expiry notices. */
#ifndef HOLDFAST_SALE_STOCK_NOTICES_H
#define HOLDFAST_SALE_STOCK_NOTICES_H

#include "sale/state/thread.h"

/* Copies the hold into a notice, which takes over its chunks. False if the notice was dropped. */
bool hfi_notice_post(const call *c, const body *from, uint32_t set);

/* Hands out the oldest notice. HF_NOT_FOUND, HF_NO_ROOM. */
hf_status hfi_notice_take(call *c, hf_hold *out, hf_line *lines, uint32_t room);

#endif
