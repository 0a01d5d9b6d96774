/* The database at a start, while the server runs, and at a clean stop. */
#ifndef SERVER_RESTART_H
#define SERVER_RESTART_H

#include "model/events/events.h"

/* Upgrades, opens and checks the database, and reads or creates the secret keys. */
bool restart_open_database(struct server *server, hf_error *error);

/* Opens every event that is not retired. A new database gets the event "default". An event that no
 * longer fits its seat map stays closed, and is no failure. */
bool restart_load(struct server *server, hf_error *error);

/* Ten times a second, inside a transaction: expires holds, saves queues, and deletes old rows. */
void restart_keep_up(const struct server *server);

/* With no other thread running: saves the queues, and audits each event. */
bool restart_save(const struct server *server, hf_error *error);

#endif
