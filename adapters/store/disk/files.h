/* What the store does with files outside SQLite: locking one, and putting a new one in place.
 *
 * The lock is on a file beside the store, PATH-lock. It cannot be on the store itself: when a
 * second opener in the same process closed its descriptor, SQLite would lose its own locks.
 *
 * That file also says how far the store has got. SQLite takes a write-ahead log that is missing or
 * damaged for one that ends there, so nothing else would show that commits are lost. It is written
 * after each commit and never synced: it may be behind the disk, but is never ahead.
 */
#ifndef STORE_DISK_FILES_H
#define STORE_DISK_FILES_H

#include "format/head.h"

#include <holdfast/status.h>

typedef struct locked_file {
    char *path;      /* absolute, with links followed */
    char *lock_path; /* PATH-lock */
    char *new_path;  /* PATH-new, where a file is made before it takes PATH's place */
    int lock;
} locked_file;

/* `path` need not exist. HF_TAKEN, HF_IO. */
hf_status hfi_store_file_lock(locked_file *file, const char *path, hf_error *error);

/* `whole` says that the store's file now vouches for itself, so that the progress can go. */
void hfi_store_file_unlock(locked_file *file, bool whole);

/* Whether SQLite has left a write-ahead log beside the file. */
bool hfi_store_file_has_log(const locked_file *file);

void hfi_store_file_note_progress(const locked_file *file, const head *committed);

/* HF_CORRUPT if this store is known to have got further than `found`. */
hf_status hfi_store_file_check_progress(const locked_file *file, const head *found,
                                        hf_error *error);

/* HF_NOT_FOUND if there is no file. HF_CORRUPT if it ends inside a page or is empty, which SQLite
 * would take for zeros or for a new database. HF_IO. */
hf_status hfi_store_file_check_size(const locked_file *file, hf_error *error);

/* Makes new_path an empty file that only its owner can read. */
hf_status hfi_store_file_start_new(const locked_file *file, hf_error *error);

/* Syncs new_path, which is closed, and renames it to `path`. */
hf_status hfi_store_file_publish_new(const locked_file *file, hf_error *error);

#endif
