/* A guard lets threads use a sequential store one at a time. A rival writes its critical sections
 * once, and FOR_EACH_GUARD makes a variant of it under each kind of guard. The kind is a constant
 * in each variant, so the compiler keeps only that kind's code.
 *
 * The store must start with its `guard`. The rest of that cache line is the best place for what
 * every call writes, since it then travels between cores together with the lock. */
#ifndef BENCH_LOCKS_GUARD_H
#define BENCH_LOCKS_GUARD_H

#include "locks/delegation.h"
#ifdef BENCH_HAS_CONCURRENCY_KIT
#include "locks/mcs.h"
#endif

#include <pthread.h>
#include <string.h>

typedef enum guard_kind {
    GUARD_MUTEX,
    GUARD_BACKOFF,
    GUARD_MCS,
    GUARD_COMBINING,
    GUARD_WRITER,
} guard_kind;

/* These expand X(the end of the variant's name, the kind, the end of its summary). */
#ifdef BENCH_HAS_CONCURRENCY_KIT
#define FOR_MCS_GUARD(X) X(mcs, GUARD_MCS, "under one MCS queue lock")
#else
#define FOR_MCS_GUARD(X)
#endif
#define FOR_EACH_SPINNING_GUARD(X)                                                                 \
    X(backoff, GUARD_BACKOFF, "under one spinlock with back-off")                                  \
    X(combining, GUARD_COMBINING, "by flat combining")                                             \
    X(writer, GUARD_WRITER, "on a single writer thread")                                           \
    FOR_MCS_GUARD(X)
#define FOR_EACH_GUARD(X) X(mutex, GUARD_MUTEX, "under one mutex") FOR_EACH_SPINNING_GUARD(X)

typedef union guard {
    pthread_mutex_t mutex;
    struct {
        spinlock spin; /* also the combining lock */
        delegation *shared;
    };
#ifdef BENCH_HAS_CONCURRENCY_KIT
    mcs_lock mcs;
#endif
} guard;

#define GUARD_DELEGATES(kind) ((kind) == GUARD_COMBINING || (kind) == GUARD_WRITER)

/* Sets up the guard at the start of a zeroed store, and returns the store. */
static inline void *guard_init(void *store, guard_kind kind)
{
    guard *g = store;
    if (kind == GUARD_MUTEX)
        pthread_mutex_init(&g->mutex, NULL);
    if (GUARD_DELEGATES(kind))
        g->shared = delegation_create(store, kind == GUARD_WRITER);
    return store;
}

static inline void guard_destroy(void *store, guard_kind kind)
{
    guard *g = store;
    if (kind == GUARD_MUTEX)
        pthread_mutex_destroy(&g->mutex);
    if (GUARD_DELEGATES(kind))
        delegation_destroy(g->shared);
}

static inline void *guard_open(void *store)
{
    return delegation_open(((guard *)store)->shared);
}

static inline void guard_close(void *handle)
{
    delegation_close(handle);
}

/* The fields of a `variant` that follow from its guard. */
#define GUARD_VARIANT_FIELDS(kind)                                                                 \
    .one_guard = true, .own_threads = (kind) == GUARD_WRITER,                                      \
    .open = GUARD_DELEGATES(kind) ? guard_open : NULL,                                             \
    .close = GUARD_DELEGATES(kind) ? guard_close : NULL

/* A call's handle is the caller's mailbox if the guard delegates, and otherwise the store. */
ALWAYS_INLINE void *guard_store(void *handle, guard_kind kind)
{
    return GUARD_DELEGATES(kind) ? ((mailbox *)handle)->store : handle;
}

ALWAYS_INLINE hf_status guard_delegate(mailbox *box, guard_kind kind, critical_section section,
                                       void *call, size_t call_bytes)
{
    guard *g = box->store;
    if (kind == GUARD_WRITER && box->is_first)
        return section(g, call);
    if (kind == GUARD_COMBINING && spinlock_try(&g->spin)) {
        const hf_status status = section(g, call);
        delegation_serve(box);
        spinlock_release(&g->spin);
        return status;
    }
    memcpy(box->call, call, call_bytes);
    if (kind == GUARD_WRITER)
        delegation_ask_writer(box, section);
    else
        delegation_combine(box, section, &g->spin);
    memcpy(call, box->call, call_bytes);
    return box->status;
}

/* Runs `section` on the store, alone. `call` may be copied, and has at most MAX_CALL_BYTES. */
ALWAYS_INLINE hf_status guard_run(void *handle, guard_kind kind, critical_section section,
                                  void *call, size_t call_bytes)
{
    if (GUARD_DELEGATES(kind))
        return guard_delegate(handle, kind, section, call, call_bytes);
    guard *g = handle;
    hf_status status;
    if (kind == GUARD_MUTEX) {
        pthread_mutex_lock(&g->mutex);
        status = section(g, call);
        pthread_mutex_unlock(&g->mutex);
#ifdef BENCH_HAS_CONCURRENCY_KIT
    } else if (kind == GUARD_MCS) {
        alignas(64) mcs_node node;
        mcs_enter(&g->mcs, &node);
        status = section(g, call);
        mcs_leave(&g->mcs, &node);
#endif
    } else {
        spinlock_acquire(&g->spin);
        status = section(g, call);
        spinlock_release(&g->spin);
    }
    return status;
}

#endif
