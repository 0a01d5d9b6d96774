/* The shop as a data type of the server: saved, loaded, rewritten, copied and measured. */
#ifndef HOLDFAST_VALKEY_DATATYPE_H
#define HOLDFAST_VALKEY_DATATYPE_H

#include "shop.h"

bool datatype_register(vk_context *context);

#endif
