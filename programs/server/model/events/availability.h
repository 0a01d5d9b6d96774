/* What is left of an event, as counts and seat by seat. */
#ifndef SERVER_AVAILABILITY_H
#define SERVER_AVAILABILITY_H

#include "model/events/events.h"

/* Writes nothing to the engine, so holds that lapsed a moment ago may still count as held. */
json_t *availability_estimate(const struct sale_event *event);

/* Writes one letter for each seat: f, h, s or b, for free, held, sold or blocked. */
void seat_letters(const struct sale_event *event, char *letters);

/* How long to leave between two calls of each, so that they take a small share of a thread's time
 * however large the venue is. */
uint64_t availability_pause_ms(const struct sale_event *event);
uint64_t seat_letters_pause_ms(const struct sale_event *event);

#endif
