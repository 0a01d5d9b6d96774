#include "room/txn.h"

#include <stddef.h>

enum {
    GRACE_SPINS = 8, /* a running committer is done sooner than two threads sharing its cells */
    MAX_BACKOFF_SHIFT = 7,
};

static void idle(uint32_t spins)
{
    while (spins--)
        cpu_relax();
}

static void apply(txn_write write)
{
    /* It fails only if another thread has made this write; acquiring that lets us vouch for it. */
    (void)CAS(&write.at->word, &write.before, write.after, ACQ_REL, ACQUIRE);
}

static void make_idle(txn_domain *domain, uint64_t root)
{
    const uint64_t idle_root = root >> TXN_LOG_BITS << TXN_LOG_BITS;
    (void)CAS(&domain->root, &root, idle_root, ACQ_REL, ACQUIRE);
}

/* A log is refilled only after the root has left it, so an entry is good if the root is unchanged
 * after it was read. */
static void finish(txn_domain *domain, uint64_t root)
{
    const txn_log *log = &domain->logs[root % (1U << TXN_LOG_BITS) - 1];
    const uint32_t count = LOAD(&log->count, ACQUIRE);
    for (uint32_t i = 0; i < count; i++) {
        txn_write write;
        write.at = LOAD(&log->writes[i].at, ACQUIRE);
        write.before = LOAD(&log->writes[i].before, ACQUIRE);
        write.after = LOAD(&log->writes[i].after, ACQUIRE);
        if (LOAD(&domain->root, ACQUIRE) != root)
            return;
        apply(write);
    }
    make_idle(domain, root);
}

uint64_t hfi_txn_help(txn_domain *domain)
{
    for (uint64_t seen = 0;;) {
        const uint64_t root = LOAD(&domain->root, ACQUIRE);
        if (root_is_idle(root))
            return root;
        if (root == seen)
            finish(domain, root);
        else
            idle(GRACE_SPINS);
        seen = root;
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
    tx->written |= cell_bit(at);
    tx->writes[tx->count++] = (txn_write){at, before, ((before | CELL_MAX) + 1) | value};
}

/* The lowest free log, so that the others' pages are never touched. TXN_LOGS if there is none. */
static uint32_t claim_log(txn_domain *domain)
{
    uint32_t i = 0;
    for (; i < TXN_LOGS; i++) {
        _Atomic uint32_t *claimed = &domain->logs[i].claimed;
        /* Acquires the last owner's release, which followed the root's leaving this log. */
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
    uint64_t expected = tx->root;
    const uint64_t applying = expected + (1U << TXN_LOG_BITS) + index + 1;
    const bool won = CAS(&domain->root, &expected, applying, ACQ_REL, ACQUIRE);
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
    /* Standing back lets the winner make several changes while their cache lines are its own. */
    if (tx->count && tx->losses < MAX_BACKOFF_SHIFT)
        tx->losses++;
    idle(2U << tx->losses);
    return false;
}
