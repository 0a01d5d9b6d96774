#ifndef SERVER_BOX_OFFICE_CARTS_H
#define SERVER_BOX_OFFICE_CARTS_H

#include "model/events/lines.h"

/* A new object that describes a held hold. Without a venue it has no seat names. */
json_t *cart_describe(const struct server *server, const hf_hold *hold, const struct lines *lines,
                      const hf_venue *venue);

#endif
