/* The callbacks through which the server saves, loads, rewrites, copies and measures a sale. */
#ifndef HOLDFAST_VALKEY_DATATYPE_H
#define HOLDFAST_VALKEY_DATATYPE_H

#include "host/server.h"

bool datatype_register(vk_context *context);

#endif
