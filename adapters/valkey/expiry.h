/* Moves a shop's clock: before each command, and on an alarm so that notices need no traffic. */
#ifndef HOLDFAST_VALKEY_EXPIRY_H
#define HOLDFAST_VALKEY_EXPIRY_H

#include "shop.h"

void expiry_start(vk_context *context);

/* Retires every hold due at `now_ms`, replicates that, and rests the clock there. Primary only. */
void expiry_settle(vk_context *context, vk_string *name, shop *self, uint64_t now_ms);

/* Makes sure that an alarm rings by the shop's next deadline, and for notices in its outbox. */
void expiry_watch(vk_context *context, const vk_string *name, shop *self, uint64_t now_ms);

/* Sets a first alarm, for a shop that has been loaded or given a new name. */
void expiry_adopt(int db, const vk_string *name, shop *self);

#endif
