/* Finds damage in the server's tables. SQLite does not notice a changed value, so rows are compared
 * with their seals, or with other rows that repeat what they say. */
#ifndef SERVER_CHECKS_H
#define SERVER_CHECKS_H

#include "storage/database/database.h"

/* False, with the first damaged row named in `error`. */
bool check_tables(struct database *database, hf_error *error);

#endif
