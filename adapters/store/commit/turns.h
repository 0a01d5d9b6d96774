/* Who writes when: turns, the rounds that syncs share, and the store's own thread.
 *
 * A read of the feed has every change that took effect before it began. So a sync needs the first
 * round that starts after it, or any later one, to succeed. The first thread to need a round leads
 * it and the others wait, so a lone thread commits for itself and hands nothing over.
 */
#ifndef STORE_COMMIT_TURNS_H
#define STORE_COMMIT_TURNS_H

#include "commit/state.h"

/* Makes the caller the leader, for work other than a round. HF_INVALID from inside a hook. */
hf_status hfi_store_take_turn(hf_store *store, hf_error *error);
void hfi_store_pass_turn(hf_store *store);

/* The thread leads rounds for marks and every flush_ms, and takes the checkpoints. */
hf_status hfi_store_start_thread(hf_store *store, hf_error *error);

/* HF_INVALID from inside a hook. */
hf_status hfi_store_stop_thread(hf_store *store, hf_error *error);

#endif
