/* The queue of expiry notices. */
#ifndef HOLDFAST_SALE_NOTICES_H
#define HOLDFAST_SALE_NOTICES_H

#include "sale/lane.h"

/* Copies the hold into a notice, which takes over its chunks. False if the notice was dropped. */
bool hfi_notice_post(const call *c, const body *from, uint32_t set);

#endif
