/* Finds, stores and reports on the sale under a key. */
#ifndef HOLDFAST_VALKEY_KEYS_H
#define HOLDFAST_VALKEY_KEYS_H

#include "host/server.h"
#include "value/sale_object.h"

/* The data type of such keys, which datatype.c registers. */
extern vk_type *sale_type;

/* NULL if the key is missing or has another type. `exists`, which may be NULL, tells which. */
sale_object *key_find_sale(vk_context *context, vk_string *name, int mode, bool *exists);
void key_store_sale(vk_context *context, vk_string *name, sale_object *self);

/* Writes to the server's log that a sale is stopped, and why. `name` may be NULL. */
void key_log_stopped(const vk_string *name, const sale_object *self);

#endif
