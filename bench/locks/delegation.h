/* Two ways to have another thread make a call on a sequential store, so that the store's data stays
 * in one core's cache. Each caller has a mailbox, which is a queue of one, since it waits for its
 * answer.
 *
 * - Flat combining: the caller that gets the lock also makes the calls that others have posted.
 * - A single writer: one extra thread, on a core of its own, makes every call. */
#ifndef BENCH_LOCKS_DELEGATION_H
#define BENCH_LOCKS_DELEGATION_H

#include "locks/spinlock.h"

enum {
    MAX_CALL_BYTES = 48
};

/* Runs with the store to itself. `call` has its arguments, and receives its results. */
typedef hf_status (*critical_section)(void *store, void *call);

typedef struct delegation delegation;

typedef struct mailbox {
    /* A call and its answer travel in this one cache line. */
    alignas(CACHE_LINE) _Atomic(critical_section) posted; /* NULL once answered */
    hf_status status;
    alignas(uint64_t) unsigned char call[MAX_CALL_BYTES];

    /* Fixed once the mailbox is open. */
    alignas(CACHE_LINE) void *store;
    delegation *shared;
    struct mailbox *next;
    bool is_first;
} mailbox;

delegation *delegation_create(void *store, bool has_writer);
void delegation_destroy(delegation *shared);

/* The first mailbox is the main thread's, which prepares and checks the store. It must not be used
 * while another is, and its calls need no writer. The writer runs while any other is open. */
mailbox *delegation_open(delegation *shared);
void delegation_close(mailbox *box);

/* For the thread that holds the combining lock: makes every call that is posted. */
void delegation_serve(const mailbox *box);

/* These post the call that is in the mailbox, and return once it has been made. */
void delegation_combine(mailbox *box, critical_section section, spinlock *combining_lock);
void delegation_ask_writer(mailbox *box, critical_section section);

#endif
