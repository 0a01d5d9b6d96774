/* GET /seats and GET /availability, whose cost grows with the venue. */
#ifndef SERVER_POLLING_H
#define SERVER_POLLING_H

#include "model/process/server.h"

/* On each tick of a loop: answers the requests that were waiting for a new rendering. Once the
 * server is stopping, it answers them all. */
void pollers_tick(struct server *server, uint32_t loop);

#endif
