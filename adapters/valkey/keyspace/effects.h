/* Replicas and the append-only log receive what a command did, not the command, because running it
 * again would read another time and make other ids. The command or timer that is running adds
 * entries to one frame, and then sends the frame as HF.APPLY.
 *
 * Entries say how things now stand, so a step over several holds needs no entry of its own: it ends
 * each hold that it touched, and then gives those that remain. With the endings first, a replica
 * never needs more room than the result takes. A frame is applied whole, and the server wraps the
 * frames of one command in a transaction. */
#ifndef HOLDFAST_VALKEY_EFFECTS_H
#define HOLDFAST_VALKEY_EFFECTS_H

#include "host/server.h"
#include "value/encoding.h"
#include "value/sale_object.h"

/* Returns the buffer to which the caller appends the entry's fields. */
buffer *effect_add(sale_object *self, entry_kind kind);

/* A hold that is new or has changed, with its lines in hold_lines. */
void effect_hold(sale_object *self, const hf_hold *hold);
void effect_end(sale_object *self, hf_hold_id id);
/* The scope's limit as it now stands, which is returned. */
uint32_t effect_limit(sale_object *self, hf_scope scope, uint32_t id);

/* True once the frame is full, and should be sent before more is added. */
bool effects_are_large(void);

/* Sends the entries added so far, if there are any, and marks the key as changed. */
void effects_send(vk_context *context, vk_string *name);

/* Sends the whole of a sale that has just been created. */
void effects_send_snapshot(vk_context *context, vk_string *name, const sale_object *self);

#endif
