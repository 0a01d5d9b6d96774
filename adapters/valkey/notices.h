/* Expiry notices, from a shop's outbox to the stream beside its key.
 *
 * A slot moves key by key, so for a while the sale and its stream are on different nodes, and a
 * second stream made then would stop the move. Notices therefore wait in the outbox, which is saved
 * and replicated with the sale, until the server accepts an XADD. */
#ifndef HOLDFAST_VALKEY_NOTICES_H
#define HOLDFAST_VALKEY_NOTICES_H

#include "encoding.h"

/* Appends the stream's name. False if no name of this form is in the sale's hash slot. */
bool notices_stream_name(const vk_string *sale_name, buffer *out);

void notices_add(shop *self, const record *lapsed);
void notices_forget(shop *self, uint32_t count);

/* Moves up to `most` notices to the stream, as one transaction with their leaving the outbox.
 * False if the stream refused one. Only for an alarm's context, which has no client's ASKING. */
bool notices_deliver(vk_context *context, vk_string *name, shop *self, uint32_t most);

#endif
