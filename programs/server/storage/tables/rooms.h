/* A waiting room's settings and visitors, which outlast a restart. Call these inside a transaction.
 */
#ifndef SERVER_ROOMS_H
#define SERVER_ROOMS_H

#include "model/events/events.h"

#define ROOM_FIELDS "admit_per_second batch max_active paused opens_in_ms max_visitors"

/* Opens a waiting room, or changes the settings given and keeps the others. The exception is
 * "paused": a request that gives a rate resumes admission unless it also says "paused".
 * HF_INVALID: a setting is bad. HF_BUSY: the opening time or the size would change, which the
 * engine cannot do while the room has visitors. Both set `error` and change nothing. */
hf_status room_configure(const struct server *server, struct sale_event *event,
                         const json_t *settings, hf_error *error);

void room_save(const struct server *server, struct sale_event *event);

/* Saves the queue if it has changed. A long one is saved less often, unless `now` is set. The event
 * loops wait while it is copied. */
void room_save_visitors(const struct server *server, struct sale_event *event, bool now);

bool room_restore(const struct server *server, struct sale_event *event, const json_t *saved,
                  hf_error *error);

#endif
