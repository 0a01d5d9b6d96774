#include "lockfree/txn.h"

#include <stddef.h>

enum {
    /* How long to let a committer work before helping it. If it is running, it finishes sooner
     * alone than if two threads compete for the same cells. */
    GRACE_SPINS = 8,
    MAX_BACKOFF_SHIFT = 7,
};

static void spin(uint32_t spins)
{
    while (spins--)
        cpu_relax();
}

static void apply(txn_write write)
{
    /* This fails only if another thread has made the write. The failure acquires that write, so
     * that make_idle() releases it along with this thread's own. */
    (void)CAS(&write.at->word, &write.before, write.after, ACQ_REL, ACQUIRE);
}

static void make_idle(txn_domain *domain, uint64_t sequence)
{
    const uint64_t idle_sequence = sequence >> TXN_LOG_BITS << TXN_LOG_BITS;
    (void)CAS(&domain->sequence, &sequence, idle_sequence, ACQ_REL, ACQUIRE);
}

/* Applies another thread's log. A log is reused only once the sequence word no longer names it. So
 * an entry belongs to this commit if that word is still the same after the entry was read. */
static void help_apply(txn_domain *domain, uint64_t sequence)
{
    const txn_log *log = &domain->logs[sequence % (1U << TXN_LOG_BITS) - 1];
    const uint32_t count = LOAD(&log->count, ACQUIRE);
    for (uint32_t i = 0; i < count; i++) {
        txn_write write;
        write.at = LOAD(&log->writes[i].at, ACQUIRE);
        write.before = LOAD(&log->writes[i].before, ACQUIRE);
        write.after = LOAD(&log->writes[i].after, ACQUIRE);
        if (LOAD(&domain->sequence, ACQUIRE) != sequence)
            return;
        apply(write);
    }
    make_idle(domain, sequence);
}

uint64_t hfi_txn_help(txn_domain *domain)
{
    for (uint64_t seen = 0;;) {
        const uint64_t sequence = LOAD(&domain->sequence, ACQUIRE);
        if (sequence_is_idle(sequence))
            return sequence;
        if (sequence == seen)
            help_apply(domain, sequence);
        else
            spin(GRACE_SPINS);
        seen = sequence;
    }
}

txn_write *hfi_txn_find(txn *tx, const cell *at)
{
    for (uint32_t i = 0; i < tx->count; i++)
        if (tx->writes[i].at == at)
            return &tx->writes[i];
    return NULL;
}

void hfi_txn_set(txn *tx, cell *at, uint64_t value)
{
    value &= CELL_MAX;
    txn_write *write = tx->written & cell_bit(at) ? hfi_txn_find(tx, at) : NULL;
    if (write) {
        write->after = (write->after & ~CELL_MAX) | value;
        return;
    }
    const uint64_t before = LOAD(&at->word, ACQUIRE);
    if ((before & CELL_MAX) == value)
        return;
    if (UNLIKELY(tx->count == TXN_MAX_WRITES)) {
        txn_abandon(tx);
        return;
    }
    tx->written |= cell_bit(at);
    tx->writes[tx->count++] = (txn_write){at, before, ((before | CELL_MAX) + 1) | value};
}

/* Takes the lowest free log, so that the pages of the higher ones are never touched. Returns
 * TXN_LOGS if none is free. */
static uint32_t claim_log(txn_domain *domain)
{
    uint32_t i = 0;
    for (; i < TXN_LOGS; i++) {
        _Atomic uint32_t *claimed = &domain->logs[i].claimed;
        /* Acquires from the last owner, who let go only after the sequence word had stopped naming
         * this log. */
        if (!LOAD(claimed, RELAXED) && !SWAP(claimed, 1, ACQUIRE))
            break;
    }
    return i;
}

static bool publish(txn *tx)
{
    txn_domain *domain = tx->domain;
    const uint32_t index = claim_log(domain);
    if (index == TXN_LOGS)
        return false;
    txn_log *log = &domain->logs[index];
    STORE(&log->count, tx->count, RELEASE);
    for (uint32_t i = 0; i < tx->count; i++) {
        STORE(&log->writes[i].at, tx->writes[i].at, RELEASE);
        STORE(&log->writes[i].before, tx->writes[i].before, RELEASE);
        STORE(&log->writes[i].after, tx->writes[i].after, RELEASE);
    }
    uint64_t expected = tx->sequence;
    const uint64_t applying = expected + (1U << TXN_LOG_BITS) + index + 1;
    const bool won = CAS(&domain->sequence, &expected, applying, ACQ_REL, ACQUIRE);
    if (won) {
        for (uint32_t i = 0; i < tx->count; i++)
            apply(tx->writes[i]);
        make_idle(domain, applying);
    }
    STORE(&log->claimed, 0, RELEASE);
    return won;
}

bool hfi_txn_commit(txn *tx)
{
    if (txn_is_valid(tx) && (!tx->count || publish(tx)))
        return true;
    /* Backing off lets the thread that won make several commits while the cells are in its cache.
     */
    if (tx->count && tx->losses < MAX_BACKOFF_SHIFT)
        tx->losses++;
    spin(2U << tx->losses);
    return false;
}
