/* Commits. Only the leader makes these calls. */
#ifndef STORE_COMMIT_TRANSACTION_H
#define STORE_COMMIT_TRANSACTION_H

#include "commit/state.h"

/* What the store will know once the transaction has committed. */
typedef struct transaction {
    hf_store *store;
    database *db;
    head head;
    uint64_t batch_bytes;
    bool writes_head; /* true to start with */
} transaction;

typedef hf_status transaction_body(transaction *t, void *context, hf_error *error);

/* Commits what `body` writes, or leaves the file and the store as they were. */
hf_status hfi_store_run_transaction(hf_store *store, transaction_body *body, void *context,
                                    hf_error *error);

/* A host's hook, as a body. Its context is a host_work. */
typedef struct host_work {
    hf_store_hook *hook; /* may be NULL */
    void *context;
} host_work;

hf_status hfi_store_run_host_work(transaction *t, void *context, hf_error *error);

/* Commits every change that took effect before the call. HF_IO, HF_NO_MEMORY. */
hf_status hfi_store_flush(hf_store *store, hf_error *error);

/* Runs the host's work, and commits it together with every change up to its end. */
hf_status hfi_store_flush_with(hf_store *store, host_work work, hf_error *error);

/* Deletes the batches that neither recovery nor a reader needs. */
hf_status hfi_store_trim_batches(transaction *t, hf_error *error);

#endif
