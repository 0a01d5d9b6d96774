/* A store: a group of sales that survives a crash, in one SQLite file. Link libholdfast-store.
 *
 * Sell with the ordinary calls, and call hf_store_sync before telling anyone that a sale is made.
 *
 * - After a kill or a power cut, all that was synced is back under the same ids and keys, and
 *   perhaps later changes too. An id that was lost is never issued again, even with a seed.
 * - A sale's calls never wait for the store. If the disk falls behind by `feed_bytes`, some answer
 *   HF_BEHIND (see group.h). The calls below do lock, allocate and wait.
 * - Any threads may overlap any of them, except close. Of the store's calls, a hook may make only
 *   those that find or list sales, read batches or get statistics. The calls that would wait for
 *   the hook answer HF_INVALID.
 * - A commit that fails acknowledges nothing and loses nothing: the store tries it again.
 * - The store has a thread of its own, so the child of a fork must not use it.
 * - While it is open, nothing else in the process may open the file but through SQLite: closing
 *   any descriptor of a file drops the process's locks on it.
 * - `error` may be NULL. Every call answers HF_INVALID for any other NULL, and may answer
 *   HF_NO_MEMORY.
 */
#ifndef HOLDFAST_STORE_H
#define HOLDFAST_STORE_H

#include <holdfast/group.h>
#include <holdfast/sale.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HF_STORE_MAX_NAME 255u /* bytes in a sale's name, which is not empty */

typedef struct hf_store hf_store;
typedef struct hf_store_batch hf_store_batch; /* see "batches" below */
struct sqlite3;

/* A host's work inside one of the store's transactions, on any thread but never on two at once.
 * Any answer but HF_OK rolls the transaction back; put the cause in `error`, which is not NULL.
 *
 * The host may have any tables whose names do not start with "holdfast_", and may use savepoints.
 * It must not end the transaction or set pragmas. `db` is always the same connection, to be used
 * only inside hooks. Statements may be kept if they are reset; close finalizes those left. */
typedef hf_status hf_store_hook(void *context, struct sqlite3 *db, hf_error *error);
typedef hf_status hf_store_batch_hook(void *context, struct sqlite3 *db, hf_store_batch *batch,
                                      hf_error *error);

typedef struct hf_store_options {
    const char *path; /* made if it does not exist, for its owner alone to read */
    /* The clock and the allocator serve all its sales. Downtime counts only between two runs that
     * are both on the system's clock: a zeroed one, or hf_clock_precise. */
    hf_clock clock;
    hf_allocator allocator;
    size_t feed_bytes; /* as in hf_group_options; 0: 64 MiB */
    uint32_t flush_ms; /* with no sync, a commit starts this long after the last; 0: 20 */
    /* A checkpoint writes out the whole state, so that earlier batches need not be replayed. One
     * starts once the batches since the last are larger than both that checkpoint and this many
     * bytes; 0: 4 MiB. */
    uint64_t checkpoint_bytes;
    /* Batches stay for hf_store_read_batch until acknowledged, up to this many bytes; 0: there is
     * no reader. */
    uint64_t keep_bytes;
    /* Runs in each open, before any batch: the place to make the host's tables. May be NULL. */
    hf_store_hook *on_open;
    /* Runs for each batch, in order, so that the host's rows commit with the changes that they are
     * about. A change can be in a batch before its call returns, so note the row under the hold's
     * id before the call. If the commit fails, the same batch comes again, and nothing else commits
     * first. So forget a note only after a sync, or in on_end. May be NULL. */
    hf_store_batch_hook *on_batch;
    /* Runs after every transaction, before the next begins: HF_OK if it is on disk, or else why it
     * was rolled back. It is the place to forget the notes that a hook has written. May be NULL. */
    void (*on_end)(void *context, hf_status outcome, const hf_error *cause);
    void *context; /* for the three hooks */
} hf_store_options;

/* Opens the file, or makes it, and brings back all of its sales or none.
 * HF_TAKEN: it is open elsewhere, in this process or another.
 * HF_CORRUPT: it is damaged, truncated, empty, not a store, or of a later release; it is left as it
 * was. HF_IO. Or what on_open answered. */
hf_status hf_store_open(const hf_store_options *options, hf_store **store, hf_error *error);

/* Writes what is pending, and destroys the sales. No call on them or on the store may overlap it.
 * HF_IO: it is closed all the same, and what was not synced may be lost. NULL is ignored. */
hf_status hf_store_close(hf_store *store, hf_error *error);

/* ---- sales ---- */

/* Adds an empty sale, which is durable on return. The store owns it, and a catalog can borrow it.
 * Never call hf_sale_destroy on it: remove it, or close the store. Every other hf_sale_ call works
 * on it, except that holds and notices cannot be restored into it; see hf_store_adopt_sale.
 * HF_TAKEN: the name is in use. HF_INVALID if `options` has a clock, an allocator or a group.
 * HF_IO. */
hf_status hf_store_create_sale(hf_store *store, const char *name, const hf_sale_options *options,
                               hf_sale **sale, hf_error *error);

/* Takes over a sale with all that is in it, such as one loaded from an image onto an edited map. It
 * must have the store's clock and no group, and no other call on it may overlap. In the same
 * commit, any sale of that name is removed, as by hf_store_remove_sale. That releases the held
 * bundles that name the old sale, so copies of their parts in `sale` are released too. The feed
 * tells only of later changes. Durable on return.
 * If the call fails it destroys `sale`, and the old one stays. HF_IO. */
hf_status hf_store_adopt_sale(hf_store *store, const char *name, hf_sale *sale, hf_error *error);

/* Destroys the sale, so no call on it may overlap or follow. That releases the held bundles that
 * name it. Durable on return. HF_NOT_FOUND. HF_IO: the sale stays. */
hf_status hf_store_remove_sale(hf_store *store, const char *name, hf_error *error);

hf_status hf_store_find_sale(hf_store *store, const char *name, hf_sale **sale); /* HF_NOT_FOUND */

typedef struct hf_store_listing {
    char name[HF_STORE_MAX_NAME + 1];
    hf_sale *sale;
} hf_store_listing;

/* Moves `listing` to the next sale in the order of strcmp. Start with a zeroed one; HF_NOT_FOUND
 * ends the walk. */
hf_status hf_store_next_sale(hf_store *store, hf_store_listing *listing);

/* The group of the store's sales, for hf_group_hold. Only the store may read its feed, add to it,
 * restore a bundle in it or destroy it. */
hf_group *hf_store_group(hf_store *store);

/* ---- waiting for the disk ---- */

/* Waits until all that this thread has done or seen in the store's sales is on disk. Calls that
 * overlap share a commit. HF_IO: the disk or on_batch failed. The changes still stand in memory and
 * may yet reach the disk, so call again, or undo them. */
hf_status hf_store_sync(hf_store *store, hf_error *error);

/* Sync for an event loop, in two halves that never wait for the disk. `mark` stands for all that
 * this thread has done or seen, and starts a commit. Marks never fall, and reach the disk in order.
 * `poll` answers HF_OK once it is on disk and HF_BUSY until then, or HF_IO while commits fail. */
hf_status hf_store_mark(hf_store *store, uint64_t *mark);
hf_status hf_store_poll(hf_store *store, uint64_t mark, hf_error *error);

/* Gives a descriptor that becomes readable when a poll may have a new answer, or there is a new
 * batch. Read it until EAGAIN, then poll. Each loop needs its own. Only unwatch or close may close
 * it. `watch`: HF_IO. `unwatch`: HF_NOT_FOUND. */
hf_status hf_store_watch(hf_store *store, int *descriptor, hf_error *error);
hf_status hf_store_unwatch(hf_store *store, int descriptor);

/* Runs `work` once inside a transaction, which then takes the pending changes as its batch. So
 * `work` may read the host's rows, call the sales and write rows, and all of that is durable on
 * return. With nothing to write, it waits for no disk. HF_IO, or what `work` answered: its rows are
 * then rolled back, but its changes to sales stand, and come to on_batch later. While an earlier
 * batch cannot be committed, `work` does not run. */
hf_status hf_store_transact(hf_store *store, hf_store_hook *work, void *context, hf_error *error);

/* ---- batches ----
 *
 * A batch is the changes that one read of the feed gathered, as in group.h. They are numbered from
 * 1, with no gap over the life of the file. */

typedef struct hf_store_batch_info {
    uint64_t number;
    uint64_t wall_ms; /* since 1970; the holds' age_ms and ms_left are as of then */
    size_t count;     /* of entries */
} hf_store_batch_info;

hf_status hf_store_get_batch_info(const hf_store_batch *batch, hf_store_batch_info *out);

/* Gives the batch's entries in turn, each with the name of its sale; HF_NOT_FOUND ends them. The
 * lines last until the next call, and the name as long as the batch. `entry->sale` and
 * `entry->next_part.sale` are NULL if that sale has been removed. `sale_name` may be NULL. One
 * thread at a time uses a batch. */
hf_status hf_store_next_entry(hf_store_batch *batch, hf_feed_entry *entry, const char **sale_name);

/* Reads a batch that is on disk, also one from before a restart. Free it before closing the store.
 * HF_NOT_FOUND: not yet. HF_GONE: it was acknowledged, or dropped to stay within keep_bytes.
 * HF_CORRUPT, HF_IO. */
hf_status hf_store_read_batch(hf_store *store, uint64_t number, hf_store_batch **batch,
                              hf_error *error);
void hf_store_free_batch(hf_store_batch *batch); /* NULL is ignored */

/* Lets go of the batches up to `number`. That is on disk after the next sync, so a crash may bring
 * them back. HF_INVALID if there is no such batch yet. */
hf_status hf_store_acknowledge(hf_store *store, uint64_t number);

/* ---- operating ---- */

/* Writes a copy of the store as of one moment, while the sales go on. It has all that a sync would
 * have waited for, and the host's tables. It replaces a file at `path` only once it is whole.
 * HF_TAKEN: `path` is an open store. HF_CORRUPT, HF_IO. */
hf_status hf_store_backup(hf_store *store, const char *path, hf_error *error);

typedef struct hf_store_stats {
    uint64_t first_batch, last_batch; /* that can be read; with none, first is last + 1 */
    uint64_t downtime_ms;             /* that the open took off the holds */
    uint64_t commits, failed_commits, checkpoints; /* since the open */
    bool failing; /* changes are waiting for a commit that has failed */
} hf_store_stats;

hf_status hf_store_get_stats(hf_store *store, hf_store_stats *out);

#ifdef __cplusplus
}
#endif
#endif
