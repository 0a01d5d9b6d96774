#ifndef SERVER_RENUMBER_H
#define SERVER_RENUMBER_H

#include "model/process/server.h"

#include <holdfast/image.h>

/* Inside a transaction: gives an event's rows the numbers of an edited
 * seat map. */
void renumber_rows(const struct server *server, const char *event, const hf_renumbering *numbers);

#endif
