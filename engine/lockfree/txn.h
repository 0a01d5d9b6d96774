/* Lock-free transactions over words: the room is sequential code run through these.
 *
 * An attempt notes the root's version, reads cells and buffers its writes. To commit, it copies the
 * writes to a log and moves the root from "idle at that version" to "applying this log". That one
 * CAS is the moment when all of it happens. Whoever then finds the root applying carries the log
 * out and makes the root idle, so a thread that stops at any step leaves all of its change or none.
 * Every write raises its cell's serial, so a late helper's CAS finds another word and does nothing.
 * (It would have to sleep through an exact multiple of 2^26 writes to that cell, ending on the same
 * value, between two adjacent instructions.)
 *
 * Reads are checked only by txn_is_valid and by commit. Until then each value is one that its cell
 * has really held, but two values may be from different moments. So code under a transaction must
 * stay in bounds on any such mixture, and check validity in every unbounded loop. */
#ifndef HOLDFAST_ROOM_TXN_H
#define HOLDFAST_ROOM_TXN_H

#include "base/atomics.h"

#include <stdalign.h>

#define CELL_BITS 38
#define CELL_MAX ((UINT64_C(1) << CELL_BITS) - 1)

enum {
    TXN_MAX_WRITES = 42, /* no change to the largest room writes more than 32 */
    TXN_LOGS = 256,      /* a thread that stops while it commits keeps one */
    TXN_LOG_BITS = 9,
};

/* serial:26 | value:38 */
typedef struct cell {
    _Atomic uint64_t word;
} cell;

typedef struct txn_log {
    alignas(CACHE_PAIR) _Atomic uint32_t claimed;
    _Atomic uint32_t count;
    struct {
        _Atomic(cell *) at;
        _Atomic uint64_t before, after;
    } writes[TXN_MAX_WRITES];
} txn_log;

/* Zeroed, it is ready. */
typedef struct txn_domain {
    alignas(CACHE_PAIR) _Atomic uint64_t root; /* version | number of the log being applied, or 0 */
    txn_log logs[TXN_LOGS];
} txn_domain;

typedef struct txn_write {
    cell *at;
    uint64_t before, after;
} txn_write;

typedef struct txn {
    txn_domain *domain;
    uint64_t root;
    uint64_t written; /* a bit for each written cell's address, to spare most reads the search */
    uint32_t count;
    uint32_t losses;
    txn_write writes[TXN_MAX_WRITES];
} txn;

/* Finishes other threads' commits until the root is idle, and returns it. */
uint64_t hfi_txn_help(txn_domain *domain);

/* The buffered write to a cell, or NULL. */
txn_write *hfi_txn_find(txn *tx, const cell *at);

void hfi_txn_set(txn *tx, cell *at, uint64_t value);

/* True if the reads were of one moment and the writes, if any, have been made. */
bool hfi_txn_commit(txn *tx);

static inline void txn_init(txn *tx, txn_domain *domain)
{
    tx->domain = domain;
    tx->losses = 0;
}

static inline bool root_is_idle(uint64_t root)
{
    return root % (1U << TXN_LOG_BITS) == 0;
}

static inline void txn_begin(txn *tx)
{
    /* Acquires the cells that the last commit released by making the root idle. */
    const uint64_t root = LOAD(&tx->domain->root, ACQUIRE);
    tx->root = LIKELY(root_is_idle(root)) ? root : hfi_txn_help(tx->domain);
    tx->written = 0;
    tx->count = 0;
}

/* True if nothing has been committed since the attempt began. */
static inline bool txn_is_valid(const txn *tx)
{
    return LOAD(&tx->domain->root, ACQUIRE) == tx->root;
}

/* Makes the attempt fail. No root has this value. */
static inline void txn_abandon(txn *tx)
{
    tx->root = UINT64_MAX;
}

/* The committed value, whatever the attempt has written. */
static inline uint64_t cell_value(const cell *at)
{
    /* Acquires from the write, so whoever sees it also sees that the root has moved. */
    return LOAD(&at->word, ACQUIRE) & CELL_MAX;
}

static inline uint64_t cell_bit(const cell *at)
{
    return UINT64_C(1) << (uintptr_t)at / sizeof *at % 64;
}

ALWAYS_INLINE uint64_t txn_get(txn *tx, const cell *at)
{
    if (UNLIKELY(tx->written) && tx->written & cell_bit(at)) {
        const txn_write *write = hfi_txn_find(tx, at);
        if (write)
            return write->after & CELL_MAX;
    }
    return cell_value(at);
}

ALWAYS_INLINE uint32_t txn_get32(txn *tx, const cell *at)
{
    return (uint32_t)txn_get(tx, at);
}

static inline void txn_add(txn *tx, cell *at, int64_t change)
{
    hfi_txn_set(tx, at, txn_get(tx, at) + (uint64_t)change);
}

#endif
