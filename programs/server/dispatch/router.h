/* Takes a request to its handler: finds the route, identifies the caller, and reads the body. */
#ifndef SERVER_ROUTER_H
#define SERVER_ROUTER_H

#include "dispatch/request.h"

/* `routes` ends with a NULL path. `request` needs only its server, loop, connection and http. */
void router_dispatch(const struct route *routes, struct request *request);

#endif
