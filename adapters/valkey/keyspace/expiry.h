/* Expires a sale's holds and advances its clock. That happens before each command, and on a timer,
 * so that offers are made and notices are written even when no commands arrive. */
#ifndef HOLDFAST_VALKEY_EXPIRY_H
#define HOLDFAST_VALKEY_EXPIRY_H

#include "host/server.h"
#include "value/sale_object.h"

/* Called once, when the module loads. */
void expiry_register(vk_context *context);

/* Expires every hold that is due at `now_ms`, replicates that, and sets the sale's clock to
 * `now_ms`. Only on a primary. */
void expiry_catch_up(vk_context *context, vk_string *name, sale_object *self, uint64_t now_ms);

/* Makes sure that a timer fires by the sale's next deadline, or at once if it has offers to make or
 * notices to deliver. */
void expiry_schedule(vk_context *context, const vk_string *name, sale_object *self,
                     uint64_t now_ms);

/* Sets the first timer of a sale that has just been loaded, copied, renamed or moved. */
void expiry_start_timer(int db, const vk_string *name, sale_object *self);

#endif
