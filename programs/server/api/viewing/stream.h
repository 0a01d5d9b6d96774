/* Seat states as server-sent events. */
#ifndef SERVER_STREAM_H
#define SERVER_STREAM_H

#include "model/process/server.h"

/* On each tick of a loop: sends its viewers what has changed. Once the server is stopping, it ends
 * their streams instead. */
void streams_tick(struct server *server, uint32_t loop);

#endif
