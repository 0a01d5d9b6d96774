/* Turns a database of version 1, which is no store, into one of version 2. This copies the rows.
 * Each event's sale is made from them when that event opens: see storage/lifecycle/rebuild.h. */
#ifndef SERVER_UPGRADE_H
#define SERVER_UPGRADE_H

#include "base/support.h"

/* Does nothing to any other file. The new file takes the name only once it is whole, and the old
 * one stays as PATH.v1. */
bool upgrade_if_old(const char *path, hf_error *error);

#endif
