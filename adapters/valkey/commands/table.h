/* Declares the commands to the server: their handlers, flags, keys and documentation. */
#ifndef HOLDFAST_VALKEY_TABLE_H
#define HOLDFAST_VALKEY_TABLE_H

#include "host/server.h"

bool commands_register(vk_context *context);

#endif
