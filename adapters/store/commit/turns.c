#include "commit/turns.h"

#include "base/fail.h"
#include "commit/checkpoint.h"

#include <limits.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The static functions are called with the mutex held, unless they say otherwise. */

static hf_status refuse_inside_hook(const hf_store *store, hf_error *error)
{
    if (store->turns.taken && pthread_equal(store->turns.leader, pthread_self()))
        return FAIL(error, HF_INVALID, "a hook cannot wait for the store that is running it");
    return HF_OK;
}

static void wait_for_turn(hf_store *store)
{
    turns *t = &store->turns;
    for (const uint64_t ticket = t->next_ticket++; t->serving != ticket;)
        (void)pthread_cond_wait(&t->passed, &store->mutex);
    t->taken = true;
    t->leader = pthread_self();
}

static void end_turn(hf_store *store)
{
    if (!store->checkpoint_wanted && hfi_store_checkpoint_is_due(store)) {
        store->checkpoint_wanted = true;
        (void)pthread_cond_signal(&store->work);
    }
    store->turns.taken = false;
    store->turns.serving++;
    (void)pthread_cond_broadcast(&store->turns.passed);
}

/* A full pipe is readable already. */
static void wake_watches(const hf_store *store)
{
    const watch *watches = store->watches.items;
    for (size_t i = 0; i < store->watches.count; i++)
        (void)!write(watches[i].write_end, "", 1);
}

/* Watches hear of every batch, whichever turn committed it. */
static void announce_batches(hf_store *store, bool wake_anyway)
{
    if (wake_anyway || store->announced_batch != store->head.last_batch)
        wake_watches(store);
    store->announced_batch = store->head.last_batch;
}

hf_status hfi_store_take_turn(hf_store *store, hf_error *error)
{
    store_lock(store);
    const hf_status status = refuse_inside_hook(store, error);
    if (status == HF_OK)
        wait_for_turn(store);
    store_unlock(store);
    return status;
}

void hfi_store_pass_turn(hf_store *store)
{
    store_lock(store);
    announce_batches(store, false);
    end_turn(store);
    store_unlock(store);
}

/* Returns without the mutex. */
static void lead_round(hf_store *store, uint64_t round)
{
    rounds *r = &store->rounds;
    r->claimed = round;
    wait_for_turn(store);
    r->started = round;
    r->started_at_ms = system_ms(CLOCK_MONOTONIC);
    store_unlock(store);

    hf_error cause;
    const hf_status status = hfi_store_flush(store, &cause);

    store_lock(store);
    const bool marks_waited = r->wanted > r->durable;
    if (status == HF_OK) {
        r->durable = round;
    } else {
        r->failure = status;
        r->cause = cause;
    }
    r->ended = round;
    announce_batches(store, marks_waited);
    end_turn(store);
    store_unlock(store);
    r->ends[round % 2]++;
    (void)syscall(SYS_futex, &r->ends[round % 2], FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

/* Leads the next round or waits for it, and gives its number. Returns without the mutex: woken by a
 * condition variable, a crowd would queue for that, one switch of threads after another. */
static uint64_t join_next_round(hf_store *store)
{
    rounds *r = &store->rounds;
    const uint64_t round = r->started + 1;
    if (r->claimed < round) {
        lead_round(store, round);
        return round;
    }
    store_unlock(store);
    _Atomic uint32_t *ends = &r->ends[round % 2];
    for (uint32_t seen = *ends; r->ended < round; seen = *ends)
        (void)syscall(SYS_futex, ends, FUTEX_WAIT_PRIVATE, seen, NULL, NULL, 0);
    return round;
}

static hf_status outcome_of(const rounds *r, uint64_t round, hf_error *error)
{
    if (r->durable >= round)
        return HF_OK;
    return r->ended < round ? HF_BUSY : FAIL(error, r->failure, "%s", r->cause.message);
}

hf_status hf_store_sync(hf_store *store, hf_error *error)
{
    if (!store)
        return FAIL(error, HF_INVALID, "the store is NULL");
    store_lock(store);
    hf_status status = refuse_inside_hook(store, error);
    if (status == HF_OK) {
        const uint64_t round = join_next_round(store);
        if (store->rounds.durable >= round)
            return HF_OK;
        store_lock(store);
        status = outcome_of(&store->rounds, round, error);
    }
    store_unlock(store);
    return status;
}

hf_status hf_store_mark(hf_store *store, uint64_t *mark)
{
    if (!store || !mark)
        return HF_INVALID;
    rounds *r = &store->rounds;
    store_lock(store);
    *mark = r->wanted = r->started + 1;
    const bool needs_leader = r->claimed < r->wanted;
    store_unlock(store);
    if (needs_leader)
        (void)pthread_cond_signal(&store->work);
    return HF_OK;
}

hf_status hf_store_poll(hf_store *store, uint64_t mark, hf_error *error)
{
    if (!store)
        return FAIL(error, HF_INVALID, "the store is NULL");
    store_lock(store);
    const hf_status status = mark && mark <= store->rounds.wanted
                                 ? outcome_of(&store->rounds, mark, error)
                                 : FAIL(error, HF_INVALID, "this store gave no such mark");
    store_unlock(store);
    return status;
}

/* ---- the store's thread ---- */

static void take_checkpoint_step(hf_store *store)
{
    wait_for_turn(store);
    store_unlock(store);
    hfi_store_checkpoint_step(store);
    store_lock(store);
    store->checkpoint_wanted = false;
    announce_batches(store, false);
    end_turn(store);
}

/* Called without the mutex. */
static void *run_thread(void *argument)
{
    hf_store *store = argument;
    const rounds *r = &store->rounds;
    store_lock(store);
    while (!store->closing) {
        const uint64_t due_ms = r->started_at_ms + store->options.flush_ms;
        const bool round_is_due = r->wanted > r->claimed || system_ms(CLOCK_MONOTONIC) >= due_ms;
        if (round_is_due) {
            (void)join_next_round(store);
            store_lock(store);
        }
        if (store->checkpoint_wanted) {
            take_checkpoint_step(store);
        } else if (!round_is_due) {
            const struct timespec until = {(time_t)(due_ms / 1000),
                                           (long)(due_ms % 1000) * 1000000};
            (void)pthread_cond_timedwait(&store->work, &store->mutex, &until);
        }
    }
    store_unlock(store);
    return NULL;
}

hf_status hfi_store_start_thread(hf_store *store, hf_error *error)
{
    store->rounds.started_at_ms = system_ms(CLOCK_MONOTONIC);
    /* The host's signals are for its own threads. */
    sigset_t all, before;
    (void)sigfillset(&all);
    (void)pthread_sigmask(SIG_SETMASK, &all, &before);
    const int failure = pthread_create(&store->thread, NULL, run_thread, store);
    (void)pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure)
        return FAIL(error, HF_NO_MEMORY, "the store cannot start its thread: %s",
                    strerror(failure));
    return HF_OK;
}

hf_status hfi_store_stop_thread(hf_store *store, hf_error *error)
{
    store_lock(store);
    const hf_status status = refuse_inside_hook(store, error);
    store->closing = status == HF_OK;
    (void)pthread_cond_signal(&store->work);
    store_unlock(store);
    if (status == HF_OK)
        (void)pthread_join(store->thread, NULL);
    return status;
}
