/* Opening, changing and retiring an event. These run transactions of their own, so call them
 * outside one; and on the writer thread, once that runs.
 *
 * A new sale enters the store under a name of its own. It becomes the event's in the commit that
 * names it in the event's row, and only then is the old one removed. So a crash leaves one or the
 * other, and the next start removes the sale that no event names. */
#ifndef SERVER_OPENING_H
#define SERVER_OPENING_H

#include "model/events/events.h"

/* Each answers HF_OK, or sets `error` and answers:
 *
 *     HF_INVALID   the settings or the seat map do not fit; nothing has changed
 *     HF_CORRUPT   the stored event is damaged; nothing has changed
 *     HF_IO        the database cannot be written; the change may yet take effect */

/* Opens an event with whatever the database has under its name. `settings` is NULL for those that
 * are stored. New ones win over limits that were set earlier. */
hf_status opening_open(const struct server *server, const char *name, json_t *settings,
                       hf_error *error);

/* Gives an open event settings that differ from its own only in LIVE_EVENT_FIELDS. Its holds stay.
 * The event loops wait meanwhile. */
hf_status opening_change(const struct server *server, struct sale_event *event, json_t *settings,
                         hf_error *error);

hf_status opening_retire(const struct server *server, struct sale_event *event, hf_error *error);

#endif
