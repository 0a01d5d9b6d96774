/* Loads events from the database at a start, and saves their live holds at a clean stop. */
#ifndef SERVER_RESTART_H
#define SERVER_RESTART_H

#include "model/events.h"

/* Reads or creates the secret keys, and opens every event that is not retired. A new database gets
 * the event "default". */
bool restart_load(struct server *server, hf_error *error);

/* Opens a new or retired event at the operator's request, with whatever the database has under its
 * name. The settings win over limits that were set earlier. If it returns NULL, nothing has
 * changed. */
struct sale_event *restart_open_event(const struct server *server, const char *name,
                                      json_t *settings, hf_error *error);

/* Undoes each PUT /limits that changed the capacity or a quota which the event's settings give. */
void restart_reset_limits(const struct server *server, const struct sale_event *event);

/* With no other thread running: saves the live holds, and audits each event. */
bool restart_save(const struct server *server, hf_error *error);

#endif
