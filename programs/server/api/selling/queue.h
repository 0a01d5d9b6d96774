/* A place in the waiting room, as the API gives it. */
#ifndef SERVER_QUEUE_H
#define SERVER_QUEUE_H

#include <holdfast/room.h>

#include <jansson.h>

json_t *visit_describe(const hf_visit *visit);

#endif
