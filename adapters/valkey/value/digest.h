/* A sale's state as bytes that are equal on every node that has an equal sale, for DEBUG DIGEST. An
 * image will not do: its times count from the sale's clock, which a primary advances without
 * telling its replicas. */
#ifndef HOLDFAST_VALKEY_DIGEST_H
#define HOLDFAST_VALKEY_DIGEST_H

#include "value/sale_object.h"

void digest_write(const sale_object *self, buffer *out);

#endif
