/* Replicas and the append-only log receive what a command did, not the command, because running it
 * again would read another time and make other ids. The command or timer that is running adds
 * entries to one frame, and then sends the frame as HF.APPLY. */
#ifndef HOLDFAST_VALKEY_EFFECTS_H
#define HOLDFAST_VALKEY_EFFECTS_H

#include "host/server.h"
#include "value/encoding.h"
#include "value/sale_object.h"

/* Returns the buffer to which the caller appends the entry's fields. */
buffer *effect_add(const sale_object *self, entry_kind kind);

/* True once the frame is full, and should be sent before more is added. */
bool effects_are_large(void);

/* Sends the entries added so far, if there are any, and marks the key as changed. */
void effects_send(vk_context *context, vk_string *name);

/* Sends the whole of a sale that has just been created. */
void effects_send_snapshot(vk_context *context, vk_string *name, const sale_object *self);

#endif
