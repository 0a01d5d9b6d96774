/* What a thread knows is a vector clock. Writes to a word, and sequentially consistent accesses,
 * are ordered as they were run. The latter have a place of their own in each clock, as if one more
 * thread had seen every value that they read or wrote. */
#include "schedule/weak_memory.h"

#include "base/atomics.h"
#include "base/hash.h"
#include "schedule/fiber.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    TOTAL_ORDER = MAIN_FIBER, /* its place in a clock, which the main fiber does not need */
    PLACES = WEAK_MAX_THREADS + 1,
    MOST_WRITES = 1 << 15,
    SLOTS = 1 << 10,
};

typedef struct vector_clock {
    uint32_t at[PLACES];
} vector_clock;

typedef struct past_write {
    const volatile void *address;
    struct past_write *earlier;      /* to the same word */
    struct past_write *next_in_slot; /* kept for each word's newest write */
    uint64_t replaced;
    vector_clock first_seen; /* when each thread made it or first read it; 0: never */
    vector_clock released;   /* what a thread learns by acquiring it */
    unsigned missed_by;      /* a bit for each fiber that has read past it */
} past_write;

typedef struct thread_view {
    vector_clock known;
    vector_clock read;   /* what its next acquire fence will learn */
    vector_clock fenced; /* what it knew at its last release fence */
} thread_view;

static stale_chooser *choose_stale; /* NULL while the model is off */
static past_write writes[MOST_WRITES];
static struct {
    past_write *slots[SLOTS];
    uint32_t write_count;
    thread_view threads[PLACES];
    vector_clock total_order; /* what every sequentially consistent load must know of */
    vector_clock host;        /* see schedule_publish */
} memory;

void weak_memory_start(stale_chooser *choose)
{
    memset(&memory, 0, sizeof memory);
    choose_stale = choose;
}

void weak_memory_stop(void)
{
    choose_stale = NULL;
}

/* NULL if the model does not apply. */
static thread_view *running_view(void)
{
    return choose_stale && fiber_running != MAIN_FIBER ? &memory.threads[fiber_running] : NULL;
}

static bool acquires(memory_order order)
{
    return order != RELAXED && order != RELEASE;
}

static bool releases(memory_order order)
{
    return order == RELEASE || order == ACQ_REL || order == SEQ_CST;
}

static void join(vector_clock *to, const vector_clock *from)
{
    for (unsigned i = 0; i < PLACES; i++)
        to->at[i] = to->at[i] > from->at[i] ? to->at[i] : from->at[i];
}

static bool knows_of(const vector_clock *known, const past_write *w)
{
    for (unsigned i = 0; i < PLACES; i++)
        if (w->first_seen.at[i] && w->first_seen.at[i] <= known->at[i])
            return true;
    return false;
}

/* The link to the word's newest write, or to NULL if it has had none. */
static past_write **newest_write(const volatile void *address)
{
    past_write **link = &memory.slots[hash_mix((uintptr_t)address) % SLOTS];
    while (*link && (*link)->address != address)
        link = &(*link)->next_in_slot;
    return link;
}

static void note_seen(thread_view *view, past_write *w, memory_order order)
{
    if (!w->first_seen.at[fiber_running])
        w->first_seen.at[fiber_running] = ++view->known.at[fiber_running];
    if (order == SEQ_CST && !w->first_seen.at[TOTAL_ORDER])
        w->first_seen.at[TOTAL_ORDER] = ++memory.total_order.at[TOTAL_ORDER];
}

/* `w` is NULL for the value that the word had at the start. */
static void read_from(thread_view *view, past_write *w, memory_order order)
{
    if (w) {
        note_seen(view, w, order);
        join(acquires(order) ? &view->known : &view->read, &w->released);
    }
}

/* A thread that has missed a write goes on missing it for as long as it may, with no new choice. */
void hfi_schedule_load(const volatile void *address, void *value, size_t size, memory_order order)
{
    thread_view *view = running_view();
    if (!view)
        return;
    past_write *w = *newest_write(address);
    for (; w && !knows_of(&view->known, w); w = w->earlier) {
        if (order == SEQ_CST && knows_of(&memory.total_order, w))
            break;
        if (!(w->missed_by >> fiber_running & 1) && !choose_stale())
            break;
        w->missed_by |= 1U << fiber_running;
        memcpy(value, &w->replaced, size);
    }
    read_from(view, w, order);
}

void hfi_schedule_write(const volatile void *address, size_t size, memory_order order, bool reads)
{
    thread_view *view = running_view();
    if (!view)
        return;
    if (memory.write_count == MOST_WRITES) {
        (void)fputs("FAILED: the run has too many writes for the weak-memory model\n", stderr);
        abort();
    }
    past_write **link = newest_write(address), *earlier = *link;
    past_write *w = *link = &writes[memory.write_count++];
    *w = (past_write){.address = address,
                      .earlier = earlier,
                      .next_in_slot = earlier ? earlier->next_in_slot : NULL};
    memcpy(&w->replaced, (const void *)address, size);
    if (reads && earlier) {
        read_from(view, earlier, order);
        w->released = earlier->released; /* a release sequence */
    }
    note_seen(view, w, order);
    join(&w->released, releases(order) ? &view->known : &view->fenced);
}

void hfi_schedule_compare(const volatile void *address, const void *expected, size_t size,
                          memory_order success, memory_order failure)
{
    thread_view *view = running_view();
    if (!view)
        return;
    if (memcmp((const void *)address, expected, size) == 0)
        hfi_schedule_write(address, size, success, true);
    else
        read_from(view, *newest_write(address), failure);
}

void hfi_schedule_fence(memory_order order)
{
    static const uint64_t nothing;
    thread_view *view = running_view();
    if (!view)
        return;
    hfi_schedule_step(&nothing, false);
    if (acquires(order))
        join(&view->known, &view->read);
    if (order == SEQ_CST) {
        join(&view->known, &memory.total_order);
        memory.total_order = view->known;
    }
    if (releases(order))
        view->fenced = view->known;
}

void schedule_publish(void)
{
    const thread_view *view = running_view();
    if (view)
        join(&memory.host, &view->known);
}

void schedule_catch_up(void)
{
    thread_view *view = running_view();
    if (view)
        join(&view->known, &memory.host);
}
