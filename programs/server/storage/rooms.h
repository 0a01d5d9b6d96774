/* A waiting room's settings, which outlast a restart. Its visitors do not. While the writer thread
 * runs, only it may call these. */
#ifndef SERVER_ROOMS_H
#define SERVER_ROOMS_H

#include "model/events.h"

#define ROOM_FIELDS "admit_per_second batch max_active paused opens_in_ms max_visitors"

/* Opens a waiting room, or changes the settings given and keeps the others. The exception is
 * "paused": a request that gives a rate resumes admission unless it also says "paused".
 * HF_INVALID: a setting is bad. HF_BUSY: the opening time or the size would change, which the
 * engine cannot do while the room has visitors. Both set `error` and change nothing. */
hf_status room_configure(const struct server *server, struct sale_event *event,
                         const json_t *settings, hf_error *error);

void room_save(const struct server *server, struct sale_event *event);
bool room_restore(const struct server *server, struct sale_event *event, const json_t *saved,
                  hf_error *error);

#endif
