/* Lock-free transactions over words. Sequential code that reads and writes only cells, through
 * these functions, behaves as if the threads that run it took turns.
 *
 * All transactions of a domain share one sequence word. It holds a version, and the number of the
 * log that is being applied, if there is one. An attempt notes that word, reads cells, and buffers
 * its writes. To commit, it copies the writes to a log and swaps the sequence word from "idle at
 * the version that I noted" to "applying my log". The whole transaction takes effect at that swap.
 * Any thread that then finds a log being applied makes its writes and sets the word back to idle.
 * So a thread that stops at any step leaves all of its change or none of it.
 *
 * Every write raises its cell's generation. A helper that comes late therefore finds a different
 * word, and its compare-and-swap does nothing. To be fooled, it would have to sleep between two
 * adjacent instructions through an exact multiple of 2^26 writes to that cell, ending on the same
 * value.
 *
 * Reads are checked only by txn_is_valid and by the commit. Until then, each value read is one that
 * its cell has really held, but two values may be from different moments. So code in a transaction
 * must stay in bounds on any such mixture, and must call txn_is_valid in every unbounded loop. */
#ifndef HOLDFAST_LOCKFREE_TXN_H
#define HOLDFAST_LOCKFREE_TXN_H

#include "base/atomics.h"

#include <stdalign.h>

#define CELL_BITS 38
#define CELL_MAX ((UINT64_C(1) << CELL_BITS) - 1)

enum {
    TXN_MAX_WRITES = 42, /* distinct cells in one transaction */
    TXN_LOGS = 256,      /* a thread that stops while it commits keeps one for ever */
    TXN_LOG_BITS = 9,
};

/* generation:26 | value:38 */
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
    /* version:55 | log:9, where the log being applied is numbered from 1, and 0 means idle */
    alignas(CACHE_PAIR) _Atomic uint64_t sequence;
    txn_log logs[TXN_LOGS];
} txn_domain;

typedef struct txn_write {
    cell *at;
    uint64_t before, after;
} txn_write;

typedef struct txn {
    txn_domain *domain;
    uint64_t sequence; /* as the attempt found it */
    uint64_t written;  /* a Bloom filter of the cells in `writes`, so that most reads skip them */
    uint32_t count;
    uint32_t losses; /* failed commits, which lengthen the backoff */
    txn_write writes[TXN_MAX_WRITES];
} txn;

/* Finishes other threads' commits until the sequence word is idle, and returns it. */
uint64_t hfi_txn_help(txn_domain *domain);

/* The buffered write to a cell, or NULL. */
txn_write *hfi_txn_find(txn *tx, const cell *at);

/* Buffers a write. One past TXN_MAX_WRITES is dropped and makes the attempt fail, so the caller
 * must make sure that a valid attempt never needs more. */
void hfi_txn_set(txn *tx, cell *at, uint64_t value);

/* True if all the reads were from one moment and the writes, if any, have been made. */
bool hfi_txn_commit(txn *tx);

static inline void txn_init(txn *tx, txn_domain *domain)
{
    tx->domain = domain;
    tx->losses = 0;
}

static inline bool sequence_is_idle(uint64_t sequence)
{
    return sequence % (1U << TXN_LOG_BITS) == 0;
}

static inline void txn_begin(txn *tx)
{
    /* Acquires the cells that the last commit released in make_idle(). */
    const uint64_t sequence = LOAD(&tx->domain->sequence, ACQUIRE);
    tx->sequence = LIKELY(sequence_is_idle(sequence)) ? sequence : hfi_txn_help(tx->domain);
    tx->written = 0;
    tx->count = 0;
}

/* True if nothing has been committed since the attempt began. */
static inline bool txn_is_valid(const txn *tx)
{
    return LOAD(&tx->domain->sequence, ACQUIRE) == tx->sequence;
}

/* Makes the attempt fail. The sequence word never has this value. */
static inline void txn_abandon(txn *tx)
{
    tx->sequence = UINT64_MAX;
}

/* The committed value, whatever the attempt has written. */
static inline uint64_t cell_value(const cell *at)
{
    /* Acquires from apply(). A thread that sees a newer commit's write will therefore also see that
     * the sequence word has changed. */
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
