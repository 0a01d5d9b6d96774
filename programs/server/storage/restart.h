/* From the database to the engine at a start, and back at a clean stop. */
#ifndef SERVER_RESTART_H
#define SERVER_RESTART_H

#include "model/events.h"

/* Reads or makes the keys, and opens every event that is not retired, with "default" if new. */
bool restart_load(struct server *server, hf_error *error);

/* Lists an event with whatever the database has under its name. NULL changes nothing. */
struct sale_event *restart_open_event(const struct server *server, const char *name,
                                      json_t *settings, hf_error *error);

/* With no other thread running: saves the live holds, and audits each event. */
bool restart_save(const struct server *server, hf_error *error);

#endif
