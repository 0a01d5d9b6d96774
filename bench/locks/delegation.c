#include "locks/delegation.h"

#include "driver/machine.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* A waiter mostly watches its own mailbox, because looking at the lock slows the combiner. */
    SPINS_BETWEEN_LOCK_TRIES = 8,
    COMBINING_SPINS_BEFORE_YIELD = 256,
    /* The writer has its own core, so giving up a core rarely brings an answer sooner. */
    WRITER_SPINS_BEFORE_YIELD = 16384,
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): it keeps reads apart from writes */
struct delegation {
    _Atomic(mailbox *) mailboxes; /* only grows, until the store is destroyed */
    atomic_bool stop_writer;
    void *store;
    bool has_writer;
    uint32_t writer_spins;

    alignas(CACHE_LINE) pthread_mutex_t opening; /* guards the rest, and adding a mailbox */
    uint32_t callers;                            /* open mailboxes, apart from the first */
    pthread_t writer;
};

static bool serve_posted(const delegation *shared)
{
    bool served = false;
    for (mailbox *box = atomic_load_explicit(&shared->mailboxes, memory_order_acquire); box;
         box = box->next) {
        /* Acquires the call that post() released. */
        const critical_section section = atomic_load_explicit(&box->posted, memory_order_acquire);
        if (!section)
            continue;
        box->status = section(shared->store, box->call);
        atomic_store_explicit(&box->posted, NULL, memory_order_release);
        served = true;
    }
    return served;
}

void delegation_serve(const mailbox *box)
{
    serve_posted(box->shared);
}

static void post(mailbox *box, critical_section section)
{
    atomic_store_explicit(&box->posted, section, memory_order_release);
}

/* Acquires the results that serve_posted() released. */
static bool is_answered(const mailbox *box)
{
    return !atomic_load_explicit(&box->posted, memory_order_acquire);
}

static void spin_or_yield(uint32_t spins, uint32_t most_spins)
{
    if (spins < most_spins)
        spin_pause();
    else
        sched_yield();
}

void delegation_combine(mailbox *box, critical_section section, spinlock *combining_lock)
{
    post(box, section);
    for (uint32_t spins = 1; !is_answered(box); spins++) {
        const bool looks =
            spins % SPINS_BETWEEN_LOCK_TRIES == 0 || spins > COMBINING_SPINS_BEFORE_YIELD;
        if (looks && spinlock_try(combining_lock)) {
            serve_posted(box->shared);
            spinlock_release(combining_lock);
            return;
        }
        spin_or_yield(spins, COMBINING_SPINS_BEFORE_YIELD);
    }
}

void delegation_ask_writer(mailbox *box, critical_section section)
{
    post(box, section);
    for (uint32_t spins = 0; !is_answered(box); spins++)
        spin_or_yield(spins, box->shared->writer_spins);
}

static void *run_writer(void *argument)
{
    const delegation *shared = argument;
    machine_pin(machine_cores() - 1);
    for (uint32_t idle = 0; !atomic_load_explicit(&shared->stop_writer, memory_order_relaxed);) {
        if (serve_posted(shared))
            idle = 0;
        else
            spin_or_yield(idle++, shared->writer_spins);
    }
    return NULL;
}

delegation *delegation_create(void *store, bool has_writer)
{
    delegation *shared = bench_allocate(1, sizeof *shared);
    shared->store = store;
    shared->has_writer = has_writer;
    shared->writer_spins = machine_cores() > 1 ? WRITER_SPINS_BEFORE_YIELD : 0;
    pthread_mutex_init(&shared->opening, NULL);
    return shared;
}

void delegation_destroy(delegation *shared)
{
    for (mailbox *box = atomic_load(&shared->mailboxes), *next; box; box = next) {
        next = box->next;
        free(box);
    }
    pthread_mutex_destroy(&shared->opening);
    free(shared);
}

static bool add_caller(delegation *shared)
{
    if (shared->has_writer && shared->callers == 0) {
        atomic_store(&shared->stop_writer, false);
        const int error = pthread_create(&shared->writer, NULL, run_writer, shared);
        if (error)
            return bench_fail("cannot start the writer thread: %s", strerror(error));
    }
    shared->callers++;
    return true;
}

mailbox *delegation_open(delegation *shared)
{
    mailbox *box = bench_allocate(1, sizeof *box);
    box->store = shared->store;
    box->shared = shared;
    pthread_mutex_lock(&shared->opening);
    box->next = atomic_load(&shared->mailboxes);
    box->is_first = !box->next;
    atomic_store(&shared->mailboxes, box);
    const bool opened = box->is_first || add_caller(shared);
    pthread_mutex_unlock(&shared->opening);
    return opened ? box : NULL;
}

void delegation_close(mailbox *box)
{
    delegation *shared = box->shared;
    pthread_mutex_lock(&shared->opening);
    if (!box->is_first && --shared->callers == 0 && shared->has_writer) {
        atomic_store(&shared->stop_writer, true);
        pthread_join(shared->writer, NULL);
    }
    pthread_mutex_unlock(&shared->opening);
}
