/* Fields that several of the operator's routes take. A fault is left in request->error. */
#ifndef SERVER_ADMIN_H
#define SERVER_ADMIN_H

#include "dispatch/request.h"

/* "seats", all of which exist; NULL if the request has any fault. */
const json_t *admin_read_seats(struct request *request);

/* "scope" and "id", which name something that has a limit; false if the request has any fault. */
bool admin_read_scope(struct request *request, hf_scope *scope, uint32_t *id);

#endif
