/* What is left, for one request or for all viewers. */
#ifndef SERVER_AVAILABILITY_H
#define SERVER_AVAILABILITY_H

#include "model/events.h"

/* Writes nothing to the engine, so holds that lapsed a moment ago may still count as held. */
json_t *availability_estimate(const struct sale_event *event);

/* A string with one of f, h, s and b for each seat. The caller frees it. */
char *seat_letters(const struct sale_event *event);

#endif
