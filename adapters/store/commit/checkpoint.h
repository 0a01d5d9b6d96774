/* Checkpoints. Only the leader makes these calls.
 *
 * The group's state as of the last batch is copied into memory at once, because the next read of
 * the feed would change it. It is then written in steps, between which batches commit as usual.
 * The last step points the head at the new parts, and deletes the old parts and batches.
 */
#ifndef STORE_COMMIT_CHECKPOINT_H
#define STORE_COMMIT_CHECKPOINT_H

#include "commit/transaction.h"

/* Whether there is a step to take. */
bool hfi_store_checkpoint_is_due(const hf_store *store);

/* Takes a step if one is due. A failure loses nothing: the checkpoint starts again later. */
void hfi_store_checkpoint_step(hf_store *store);

/* Makes one due, because a sale has gone and much of the last one may be garbage. */
void hfi_store_checkpoint_soon(hf_store *store);

/* Forgets a checkpoint that is partly written. */
void hfi_store_checkpoint_abandon(hf_store *store);

/* Adds the state of a sale that has just joined to the checkpoint that is in place. */
hf_status hfi_store_checkpoint_add_sale(transaction *t, stored_sale *stored, hf_error *error);

#endif
