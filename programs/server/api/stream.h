/* Seat states as server-sent events. All of these run on the viewer's loop. */
#ifndef SERVER_STREAM_H
#define SERVER_STREAM_H

#include "http/connection.h"

/* Sends each viewer what has changed. */
void streams_feed(struct loop *loop);
void streams_end(struct loop *loop);
void stream_client_left(struct loop *loop, struct viewer *viewer);

#endif
