/* Reads DEFINE, the entry with which version 1 of the encoding starts a snapshot. Nothing writes
 * it. Its limits, blocks and holds follow as entries of their own. In the notation of encoding.h:
 *
 *   DEFINE     areas, each: section[s] category[s] pooled units on_request
 *              rows, each: area name[s] seats, each: label[s] rank aisle_before x y (float bits)
 *              fingerprint[64] capacity buyer_limit max_lifetime_ms max_holds max_lines max_notices
 *              quotas, each: limit;  tariffs, each: quotas, each: quota */
#ifndef HOLDFAST_VALKEY_VERSION1_H
#define HOLDFAST_VALKEY_VERSION1_H

#include "value/sale_object.h"

hf_status version1_define(sale_object *self, reader *in, uint64_t at_ms, hf_error *error);

#endif
