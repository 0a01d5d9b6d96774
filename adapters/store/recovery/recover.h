#ifndef STORE_RECOVERY_RECOVER_H
#define STORE_RECOVERY_RECOVER_H

#include "commit/state.h"

/* Reads the whole file, and sets up the head, the sales, the group and the writer's counts from it.
 * It writes nothing. After a failure, the caller frees what was set up. */
hf_status hfi_store_recover(hf_store *store, hf_error *error);

#endif
