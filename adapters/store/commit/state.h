/* An open store.
 *
 * The file has a checkpoint of the sales' state, and the feed's batches since then. A batch is
 * committed whole and in order, so whatever a crash leaves is a state that the engine allowed.
 *
 * Threads take turns at writing (turns.h). Whoever has the turn is the leader: it alone reads the
 * feed and uses `db`. A field is guarded by the turn, by `mutex`, or by both, in which case either
 * is enough to read it. Nobody holds `mutex` while waiting for the disk.
 */
#ifndef STORE_COMMIT_STATE_H
#define STORE_COMMIT_STATE_H

#include "commit/registry.h"
#include "disk/database.h"
#include "disk/files.h"

#include <holdfast/store.h>

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

/* A checkpoint that has been taken into memory, and is being written a few parts at a time. */
typedef struct snapshot {
    bool taken;
    uint64_t batch; /* it is the state after this one */
    vector parts;   /* of vectors of bytes */
    size_t written; /* parts */
    uint64_t bytes;
    uint64_t debt_when_taken, debt_at_last_step;
} snapshot;

/* Guarded by the turn. */
typedef struct writer {
    database db;
    list_writer list;
    hf_batch unwritten; /* read from the feed but not committed, if its count is not 0 */
    stamp read_at;      /* the time of the last read */
    uint64_t
        carts_until_ms; /* the store time by which every cart has lapsed, and every merge is due */
    uint64_t batch_bytes;     /* of all the batches in the file */
    uint64_t checkpoint_size; /* in bytes */
    /* The bytes that a new checkpoint would free: those of the batches since the last one, and of
     * the holds that they end. */
    uint64_t debt;
    uint64_t retry_checkpoint_at_ms; /* on the monotonic clock, after one has failed */
    snapshot snapshot;
} writer;

/* Guarded by `mutex`. A round reads the feed and commits what it finds. Rounds count from 1, and a
 * mark is the number of the next one to start. */
typedef struct rounds {
    uint64_t wanted;  /* the last that a mark stands for */
    uint64_t claimed; /* the last that has a thread to lead it */
    uint64_t started;
    /* A thread that waits for a round reads these without the mutex. */
    _Atomic uint64_t ended;
    _Atomic uint64_t durable; /* the last that succeeded */
    uint64_t started_at_ms;
    hf_status failure; /* of the last that failed */
    hf_error cause;
    /* Futexes that count the ends of rounds, by their parity, so that an end wakes only its own
     * waiters. */
    _Atomic uint32_t ends[2];
} rounds;

/* Guarded by `mutex`. Turns are given in the order of asking. */
typedef struct turns {
    uint64_t next_ticket, serving;
    bool taken;
    pthread_t leader;
    pthread_cond_t passed;
} turns;

/* A pipe: the host reads one end, and the end of a round writes to the other. */
typedef struct watch {
    int read_end, write_end;
} watch;

struct hf_store {
    /* Fixed once open. */
    hf_store_options options; /* with the defaults filled in */
    locked_file file;
    hf_group *group;
    uint64_t clock_to_store_ms; /* added to the clock, it gives store time */
    pthread_t thread;

    writer writer;

    /* Guarded by both. */
    head head; /* as committed, and with the last batch's number and time */
    registry sales;

    pthread_mutex_t mutex;
    rounds rounds;
    turns turns;
    vector watches;
    uint64_t announced_batch; /* the last that the watches were woken for */
    uint64_t acknowledged;
    hf_store_stats stats;
    bool checkpoint_wanted, closing;
    pthread_cond_t work; /* wakes the store's thread */

    /* Batches are read back on a connection of their own, so that no commit waits for a reader. */
    pthread_mutex_t reader_mutex;
    database reader;
};

struct hf_store_batch {
    hf_store *store;
    uint64_t number;
    list_reader list;
    uint8_t bytes[]; /* of a batch that was read back */
};

static inline void store_lock(hf_store *store)
{
    (void)pthread_mutex_lock(&store->mutex);
}

static inline void store_unlock(hf_store *store)
{
    (void)pthread_mutex_unlock(&store->mutex);
}

static inline uint64_t system_ms(clockid_t clock)
{
    struct timespec now;
    (void)clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

/* 0 if `later` is not later. */
static inline uint64_t ms_between(uint64_t earlier, uint64_t later)
{
    return (int64_t)(later - earlier) > 0 ? later - earlier : 0;
}

static inline stamp store_now(const hf_store *store)
{
    return (stamp){hf_clock_now_ms(store->options.clock) + store->clock_to_store_ms,
                   system_ms(CLOCK_REALTIME)};
}

/* What an entry adds to the debt besides its own bytes. An ending makes garbage of the entry that
 * made its hold, and counts that twice, so that a checkpoint is due before half the state ends. */
static inline uint64_t extra_debt(const hf_feed_entry *entry, size_t entry_bytes)
{
    return kind_ends_hold(entry->kind) ? 2 * entry_bytes : 0;
}

/* Notes when a hold lapses or a merge is due, from any entry as of `store_ms`. */
static inline void writer_note_deadline(writer *w, const hf_feed_entry *entry, uint64_t store_ms)
{
    const uint32_t in_ms = entry->kind == HF_FEED_MERGE ? entry->in_ms : entry->hold.ms_left;
    if (in_ms)
        w->carts_until_ms += ms_between(w->carts_until_ms, store_ms + in_ms);
}

/* Adds an entry of the last read to the writer's list. False if memory runs out. A link to a sale
 * that has been removed is written as one that leads nowhere. */
static inline bool writer_add_entry(hf_store *store, stored_sale *stored, hf_feed_entry *entry)
{
    writer *w = &store->writer;
    stored_sale *next = stored;
    if (entry->kind == HF_FEED_BUNDLE &&
        !(next = hfi_store_registry_of(&store->sales, entry->next_part.sale))) {
        next = stored;
        entry->next_part.id = 0;
    }
    writer_note_deadline(w, entry, w->read_at.store_ms);
    return hfi_store_list_add(&w->list, entry, (listed_sale){&stored->label, &stored->mention},
                              (listed_sale){&next->label, &next->mention});
}

#endif
