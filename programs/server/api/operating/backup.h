#ifndef SERVER_BACKUP_H
#define SERVER_BACKUP_H

#include "model/process/server.h"

/* Returns once no backup is being written, and the last one's answer has been passed to its loop.
 */
void backup_wait(struct server *server);

#endif
