/* Moves notices from a sale's outboxes to the streams beside its key.
 *
 * Notices cannot go straight to the stream. A cluster moves a slot key by key, so for a while the
 * sale and its stream are on different nodes, and creating a second stream beside the sale would
 * make the move fail. So they wait in the outbox until the server accepts an XADD. */
#ifndef HOLDFAST_VALKEY_NOTICES_H
#define HOLDFAST_VALKEY_NOTICES_H

#include "host/server.h"
#include "value/sale_object.h"

/* Appends the stream's name. False if no name of this form is in the sale's hash slot. */
bool notices_stream_name(const vk_string *sale_name, topic about, buffer *out);

/* Moves `batch` notices to the stream, and in addition all that are beyond the outbox's bound.
 * False if the stream refused one; only then are those beyond the bound dropped. The XADDs and the
 * removal from the outbox replicate as one transaction.
 *
 * Call it only from a timer: a command's context may carry its client's ASKING flag, with which the
 * server would create the stream in a slot that it is still importing. */
bool notices_deliver(vk_context *context, vk_string *name, sale_object *self, topic about,
                     size_t batch);

#endif
