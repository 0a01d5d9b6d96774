/* The outbox: a sale's queue of expiry notices that have not reached its stream yet. It is saved
 * and replicated with the sale. */
#ifndef HOLDFAST_VALKEY_OUTBOX_H
#define HOLDFAST_VALKEY_OUTBOX_H

#include "value/encoding.h"
#include "value/sale_object.h"

void outbox_add(sale_object *self, const stored_hold *lapsed);

/* Removes the oldest `count` notices. */
void outbox_remove(sale_object *self, uint32_t count);

#endif
