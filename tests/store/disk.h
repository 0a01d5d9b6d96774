/* A disk that fails, fills, loses power or kills its user. Linking it replaces the C library's
 * pwrite, ftruncate, fsync, fdatasync, rename and unlink, for SQLite too. No sync reaches the real
 * disk, which keeps the tests quick. */
#ifndef TESTS_STORE_DISK_H
#define TESTS_STORE_DISK_H

#include <stdbool.h>
#include <stdint.h>

typedef enum disk_fault {
    DISK_WORKS,
    DISK_IS_FULL,      /* no file can grow */
    DISK_FAILS_WRITES, /* with EIO */
    DISK_FAILS_SYNCS,  /* and, as on Linux, what they were to write is never tried again */
    DISK_STALLS,       /* syncs wait until the fault is changed */
} disk_fault;

void disk_set_fault(disk_fault next);

/* Whether a sync is waiting. */
bool disk_is_stalled(void);

/* Calls `hook` before each of those calls, on its thread, while no other can run. NULL: none. */
void disk_before_each_call(void (*hook)(void));

/* Starts to keep track of what is synced in a folder, which is empty. NULL stops and forgets. */
void disk_track(const char *folder);

/* From a hook: makes a folder with what a power cut might leave of the tracked one. Each sector and
 * each name that was not synced is old or new, at random. */
void disk_cut_power(const char *into, uint64_t *random);

#endif
