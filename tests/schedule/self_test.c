/* The scheduler finds what it should, in code that is wrong on purpose, and nothing else. */
#include "schedule/schedule.h"

#include "base/atomics.h"

#include <stdio.h>
#include <stdlib.h>

static _Atomic uint64_t word, lock;
static bool orders_met[1 << 7];

static void clear(void *context)
{
    (void)context;
    word = lock = 0;
}

static void add_in_two_steps(void *context, unsigned thread)
{
    (void)context, (void)thread;
    const uint64_t seen = LOAD(&word, RELAXED);
    STORE(&word, seen + 1, RELAXED);
}

static void add_under_a_lock(void *context, unsigned thread)
{
    while (SWAP(&lock, 1, ACQUIRE)) {
    }
    add_in_two_steps(context, thread);
    STORE(&lock, 0, RELEASE);
}

static void add_by_cas(void *context, unsigned thread)
{
    (void)context, (void)thread;
    uint64_t seen = LOAD(&word, RELAXED);
    while (!CAS(&word, &seen, seen + 1, RELAXED, RELAXED)) {
    }
}

static void both_added(void *context)
{
    (void)context;
    schedule_assert(word == 2 || schedule_is_frozen(0) || schedule_is_frozen(1));
}

static void append_three_digits(void *context, unsigned thread)
{
    (void)context;
    for (int i = 0; i < 3; i++) {
        hfi_schedule_step(&word, true);
        word = word << 1 | thread;
    }
}

static void note_order(void *context)
{
    (void)context;
    orders_met[word] = true;
}

static bool passes(void (*run)(void *, unsigned), unsigned preemptions, unsigned random_runs,
                   bool freeze)
{
    return schedule_explore(&(schedule_case){
        .name = "wrong on purpose",
        .setup = clear,
        .run = run,
        .check = run == append_three_digits ? note_order : both_added,
        .threads = 2,
        .preemptions = preemptions,
        .random_runs = random_runs,
        .freeze = freeze,
        .max_steps = 100,
    });
}

int main(void)
{
    (void)unsetenv("HOLDFAST_DEPTH");
    schedule_assert(passes(add_in_two_steps, 0, 0, false));
    schedule_assert(!passes(add_in_two_steps, 1, 0, false));
    schedule_assert(!passes(add_in_two_steps, 0, 5000, false));
    schedule_assert(passes(add_under_a_lock, 0, 0, false));
    schedule_assert(!passes(add_under_a_lock, 0, 0, true));
    schedule_assert(passes(add_by_cas, 9, 1000, true));

    schedule_assert(passes(append_three_digits, 9, 0, false));
    int orders = 0;
    for (size_t i = 0; i < sizeof orders_met; i++)
        orders += orders_met[i];
    schedule_assert(orders == 20); /* 6 choose 3 */

    (void)setenv("HOLDFAST_SCHEDULE", "wrong on purpose:a2b3a1", 1);
    schedule_assert(!passes(add_in_two_steps, 0, 0, false));
    (void)setenv("HOLDFAST_SCHEDULE", "wrong on purpose:a3b3", 1);
    schedule_assert(passes(add_in_two_steps, 9, 0, false));
    (void)puts("passed: the failures above are the expected ones");
    return 0;
}
