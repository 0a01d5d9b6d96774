/* Small races on weak memory: the model's own litmus tests, and the tree of bounds by itself. */
#include "schedule/schedule.h"

#include "lockfree/bounds_tree.h"

#include <stdio.h>

/* The orderings of a litmus test. RELAXED stands for no fence. */
typedef struct orderings {
    memory_order store, load, fence;
} orderings;

static _Atomic uint64_t words[2];
static uint64_t seen[2];
static bool outcomes[2][2];

static void clear(void *context)
{
    (void)context;
    words[0] = words[1] = 0;
}

static void fence(memory_order order)
{
    if (order == SEQ_CST)
        fence_full();
    else if (order == ACQUIRE)
        fence_after_loads();
}

/* Each thread writes its word and reads the other's. Weak: neither sees a 1. */
static void store_buffering(void *context, unsigned thread)
{
    const orderings *with = context;
    (void)SWAP(&words[thread], 1, with->store);
    fence(with->fence);
    seen[thread] = LOAD(&words[!thread], with->load);
}

/* One thread writes data and then a flag. Weak: the other sees the flag without the data. */
static void message_passing(void *context, unsigned thread)
{
    const orderings *with = context;
    if (thread == 0) {
        STORE(&words[0], 1, RELAXED);
        STORE(&words[1], 1, with->store);
    } else {
        seen[1] = !LOAD(&words[1], with->load);
        fence(with->fence);
        seen[0] = LOAD(&words[0], RELAXED);
    }
}

/* Never allowed: a thread sees a word's new value and then its old one. */
static void reading_twice(void *context, unsigned thread)
{
    const orderings *with = context;
    if (thread == 0) {
        STORE(&words[0], 1, with->store);
    } else {
        seen[1] = !LOAD(&words[0], with->load);
        seen[0] = LOAD(&words[0], with->load);
    }
}

static void note_outcome(void *context)
{
    (void)context;
    outcomes[seen[0]][seen[1]] = true;
}

static bool is_weak(void (*run)(void *, unsigned), orderings with)
{
    outcomes[0][0] = false;
    schedule_assert(schedule_explore(&(schedule_case){.name = "litmus",
                                                      .context = &with,
                                                      .setup = clear,
                                                      .run = run,
                                                      .check = note_outcome,
                                                      .threads = 2,
                                                      .preemptions = 9,
                                                      .stale_reads = 9}));
    return outcomes[0][0];
}

static void model_follows_c11(void)
{
    schedule_assert(is_weak(store_buffering, (orderings){RELEASE, ACQUIRE, RELAXED}));
    schedule_assert(is_weak(store_buffering, (orderings){RELEASE, SEQ_CST, RELAXED}));
    schedule_assert(is_weak(store_buffering, (orderings){SEQ_CST, RELAXED, ACQUIRE}));
    schedule_assert(!is_weak(store_buffering, (orderings){SEQ_CST, SEQ_CST, RELAXED}));
    schedule_assert(!is_weak(store_buffering, (orderings){RELAXED, RELAXED, SEQ_CST}));
    schedule_assert(is_weak(message_passing, (orderings){RELAXED, ACQUIRE, RELAXED}));
    schedule_assert(is_weak(message_passing, (orderings){RELEASE, RELAXED, RELAXED}));
    schedule_assert(!is_weak(message_passing, (orderings){RELEASE, ACQUIRE, RELAXED}));
    schedule_assert(!is_weak(message_passing, (orderings){RELEASE, RELAXED, ACQUIRE}));
    schedule_assert(!is_weak(reading_twice, (orderings){RELAXED, RELAXED, RELAXED}));
}

/* ---- a tree of one leaf, which stands for words[0] and is measured by a relaxed load ---- */

static bounds_tree tree;

static void plant_tree(void *context)
{
    clear(context);
    (void)hfi_tree_shape(&tree, TREE_OF_CEILINGS, 1);
    tree.nodes = &words[1];
}

static uint64_t measure(void *context, uint32_t leaf)
{
    (void)context;
    return LOAD(&words[leaf], RELAXED);
}

static void raise_or_narrow(void *context, unsigned thread)
{
    if (thread == 0) {
        (void)SWAP(&words[0], 1, SEQ_CST);
        tree_widen(&tree, TREE_OF_CEILINGS, 0, 1);
    } else {
        hfi_tree_narrow(&tree, 0, measure, context);
    }
}

static void nothing_is_hidden(void *context)
{
    (void)context;
    schedule_assert(hfi_tree_covers(&tree, 0, 1));
}

int main(void)
{
    if (schedule_is_wanted("litmus"))
        model_follows_c11();
    const bool passed = schedule_explore(&(schedule_case){.name = "a leaf rises as it is narrowed",
                                                          .setup = plant_tree,
                                                          .run = raise_or_narrow,
                                                          .check = nothing_is_hidden,
                                                          .threads = 2,
                                                          .preemptions = 9,
                                                          .stale_reads = 9});
    schedule_print_totals();
    return !passed;
}
