/* Reads the encoding that encoding.h lays out, and makes the changes that it describes. */
#ifndef HOLDFAST_VALKEY_APPLY_H
#define HOLDFAST_VALKEY_APPLY_H

#include "value/sale_object.h"

/* Applies a frame, which may hold any bytes, and expires nothing. A new object takes only a frame
 * that starts with IMAGE, DEFINE or STOPPED. After a failure the sale is consistent, and has the
 * entries that came before the one that failed. */
hf_status apply_frame(sale_object *self, const char *frame, size_t size, hf_error *error);

#endif
