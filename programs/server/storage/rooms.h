/* A waiting room's settings, which outlast a restart. Its visitors do not. For the writer thread.
 */
#ifndef SERVER_ROOMS_H
#define SERVER_ROOMS_H

#include "model/events.h"

#define ROOM_FIELDS "admit_per_second batch max_active paused opens_in_ms max_visitors"

/* Opens a room, or changes the one that is open. Its opening time and size are set only once. */
bool room_configure(struct sale_event *event, const json_t *settings, hf_error *error);

void room_save(const struct server *server, struct sale_event *event);
bool room_restore(struct sale_event *event, const json_t *saved, hf_error *error);

#endif
