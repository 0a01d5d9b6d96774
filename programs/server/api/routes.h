/* The table of routes. */
#ifndef SERVER_ROUTES_H
#define SERVER_ROUTES_H

#include "dispatch/request.h"

extern const struct route routes[]; /* ends with a NULL path */

#endif
