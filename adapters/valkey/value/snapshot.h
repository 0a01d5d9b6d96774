/* Writes a whole sale in the encoding that encoding.h lays out. */
#ifndef HOLDFAST_VALKEY_SNAPSHOT_H
#define HOLDFAST_VALKEY_SNAPSHOT_H

#include "value/sale_object.h"

typedef void frame_sink(void *context, const char *frame, size_t size);

/* Passes each frame to `sink`. It changes nothing in the sale, and is safe in a forked child. */
void snapshot_write(const sale_object *self, frame_sink *sink, void *context);

#endif
