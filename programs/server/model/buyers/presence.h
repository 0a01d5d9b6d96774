/* Ends the admission of a visitor whose page has closed. An open page calls in every few seconds,
 * so its silence means more than that of other clients, to which the room gives five minutes.
 * Any thread may call these. */
#ifndef SERVER_PRESENCE_H
#define SERVER_PRESENCE_H

#include <holdfast/room.h>

struct presence *presence_create(uint32_t absence_ms);
void presence_destroy(struct presence *presence); /* NULL is ignored */

/* hf_room_poll, for a page. An admitted visitor must now call again within `absence_ms`. */
hf_status presence_poll(struct presence *presence, hf_room *room, uint64_t visitor,
                        hf_visit *visit);

/* Passes on the places of those who are overdue. It needs no timer: whoever waits calls it. */
void presence_sweep(struct presence *presence, hf_room *room);

#endif
