/* A deterministic scheduler for the engine's own sources. Link holdfast_scheduled in place of
 * holdfast: every atomic access is then a step, before which another thread may be chosen to run.
 *
 * A case runs many times: setup, the threads, check, teardown. It must do the same each time it is
 * given the same schedule. Memory is sequentially consistent, unless the case allows stale reads.
 *
 *   HOLDFAST_CASE=text    runs only the cases whose name contains the text
 *   HOLDFAST_DEPTH=n      allows n more preemptions and stale reads, and makes 10^n times the
 * random runs HOLDFAST_SCHEDULE=... replays what a failure printed, and lists its steps
 */
#ifndef TESTS_SCHEDULE_SCHEDULE_H
#define TESTS_SCHEDULE_SCHEDULE_H

#include <holdfast/allocator.h>
#include <holdfast/clock.h>

#include <stdbool.h>
#include <stdint.h>

#define SCHEDULE_MAX_THREADS 8

typedef struct schedule_case {
    const char *name;
    void *context;
    void (*setup)(void *context);
    void (*run)(void *context, unsigned thread); /* threads number from 0 */
    void (*check)(void *context);                /* once each thread has ended or frozen */
    void (*teardown)(void *context); /* may be NULL; also follows a run that was cut short */
    unsigned threads;
    unsigned preemptions; /* every schedule with at most this many is covered */
    unsigned stale_reads; /* likewise; if not 0, memory is weak (weak_memory.h) */
    unsigned random_runs; /* further schedules, with any number of both */
    bool only_random;     /* for a case too large to search */
    bool freeze;          /* in each schedule, also stop any one thread for ever at any step */
    uint32_t max_steps;   /* more, in one thread or in check, is waiting and fails; 0: 20,000 */
    bool overflow;        /* the threads get no numbers, so they share a sale's overflow state */
} schedule_case;

/* True if every run passed. Otherwise it prints the cause and a schedule that replays. */
bool schedule_explore(const schedule_case *test);

/* Whether the environment lets a case of that name be searched. */
bool schedule_is_wanted(const char *name);

/* Prints how many cases, runs and steps there have been. */
void schedule_print_totals(void);

/* ---- inside a case ---- */

#define schedule_assert(condition)                                                                 \
    ((condition) ? (void)0 : schedule_fail("%s:%d: %s", __FILE__, __LINE__, #condition))

_Noreturn void schedule_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

bool schedule_is_frozen(unsigned thread);
bool schedule_is_replaying(void);

/* A clock that is 0 before each setup. Reading it and advancing it are steps, so readings go
 * stale. schedule_now_ms() looks at it without a step. */
hf_clock schedule_clock(void);
void schedule_advance(uint64_t ms);
uint64_t schedule_now_ms(void);

/* Memory that is taken back before each setup, so nothing made from it needs a teardown. Its
 * addresses repeat from run to run, which lets the search recognise states. */
hf_allocator schedule_allocator(void);

/* In setup: the engine takes the calls that follow for those of that thread, or with
 * SCHEDULE_MAIN for the main context's own again. */
#define SCHEDULE_MAIN SCHEDULE_MAX_THREADS
void schedule_act_as(unsigned thread);

/* On weak memory, what a host's own messages between threads do. A thread that catches up knows all
 * that other threads knew when they published. */
void schedule_publish(void);
void schedule_catch_up(void);

/* A step that touches nothing. */
void schedule_yield(void);

/* The search cuts a run short where every thread has seen just what it had in an earlier run. A
 * thread that reads another's plain variable passes the value through here to make it count. */
uint64_t schedule_observe(uint64_t value);

#endif
