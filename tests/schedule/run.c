#include "schedule/run.h"

#include "base/hash.h"
#include "schedule/fiber.h"
#include "schedule/weak_memory.h"

#include <inttypes.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_MAX_STEPS = 20000,
    MAX_CHOICES = 1 << 20,
    ARENA_BYTES = 64 << 20,
    FIRST_UNNUMBERED = 64 /* see hfi_schedule_thread in sale/state/thread_number.h */
};

typedef enum outcome {
    COMPLETE,
    CUT,
    FAILED
} outcome;

static struct {
    const schedule_case *test; /* NULL between runs */
    strategy choose;
    bool replaying;
    outcome outcome;
    unsigned runnable, frozen;
    unsigned acting_as; /* the fiber that the main context stands in for */
    uint32_t max_steps, steps[FIBERS];
    uint64_t seen[FIBERS], all_seen;
    uint32_t choice_count;
} run;

uint64_t total_runs, total_steps;
static uint8_t choices[MAX_CHOICES];
static jmp_buf main_failed;
static hf_tick tick;
static _Alignas(4096) char arena[ARENA_BYTES];
static size_t arena_used;

/* A letter is a thread, with the steps it takes in a row; a dot freezes it. A tilde makes a
 * load miss a write, and a load that could have missed one more counts as a further step. */
static void print_schedule(void)
{
    (void)fprintf(stderr, "  replay: HOLDFAST_SCHEDULE='%s:", run.test->name);
    for (uint32_t i = 0, end = 0; i < run.choice_count; i = end) {
        end++;
        while (end < run.choice_count && choices[end] == choices[i] && choices[i] != CHOOSE_STALE)
            end++;
        if (choices[i] >= CHOOSE_FREEZE)
            (void)fputc(choices[i] == CHOOSE_FREEZE ? '.' : '~', stderr);
        else
            (void)fprintf(stderr, "%c%u", 'a' + choices[i], end - i);
    }
    (void)fputs("'\n", stderr);
}

void schedule_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)fprintf(stderr, "FAILED %s: ", run.test ? run.test->name : "outside a case");
    (void)vfprintf(stderr, format, arguments);
    (void)fputc('\n', stderr);
    va_end(arguments);
    if (!run.test)
        exit(1);
    print_schedule();
    run.outcome = FAILED;
    fiber_switch(MAIN_FIBER);
    _longjmp(main_failed, 1);
}

/* Printing is safe enough here: the process is ending, and has one thread. */
static void report_crash(int number)
{
    if (run.test) {
        (void)fprintf(stderr, "FAILED %s: signal %d\n", run.test->name, number);
        print_schedule();
    }
    (void)raise(number);
}

static void report_crashes(void)
{
    const struct sigaction once = {.sa_handler = report_crash, .sa_flags = SA_RESETHAND};
    (void)sigaction(SIGSEGV, &once, NULL);
    (void)sigaction(SIGABRT, &once, NULL);
}

static unsigned choose_and_note(const choice_point *point)
{
    const unsigned choice = run.choose(point);
    if (run.choice_count == MAX_CHOICES)
        schedule_fail("the run is too long");
    choices[run.choice_count++] = (uint8_t)choice;
    return choice;
}

static bool ask_if_stale(void)
{
    const unsigned thread = fiber_running - 1;
    const choice_point point = {.running = thread, .runnable = 1U << thread, .is_load = true};
    const bool stale = choose_and_note(&point) == CHOOSE_STALE;
    if (stale && run.replaying)
        (void)fputs("    and misses a write\n", stderr);
    return stale;
}

static unsigned ask(unsigned running)
{
    const choice_point point = {
        .running = running,
        .runnable = run.runnable,
        .may_freeze = run.test->freeze && !run.frozen && running != NO_THREAD,
        .state = run.all_seen + hash_mix(running | run.runnable << 8 | run.frozen << 16),
    };
    return choose_and_note(&point);
}

static void dispatch(unsigned running)
{
    while (run.runnable) {
        const unsigned choice = ask(running);
        if (choice == CHOOSE_CUT) {
            run.outcome = CUT;
            break;
        }
        if (choice != CHOOSE_FREEZE) {
            fiber_switch(choice + 1);
            return;
        }
        run.frozen |= 1U << running;
        run.runnable &= ~run.frozen;
        running = NO_THREAD;
    }
    fiber_switch(MAIN_FIBER);
}

uint64_t schedule_observe(uint64_t value)
{
    if (fiber_running != MAIN_FIBER) {
        uint64_t *seen = &run.seen[fiber_running];
        run.all_seen ^= *seen;
        *seen = hash_mix(*seen + value + fiber_running * UINT64_C(0x9e3779b97f4a7c15));
        run.all_seen ^= *seen;
    }
    return value;
}

/* The width of an access is not known, so this reads the aligned word around it. */
__attribute__((no_sanitize("address"))) static uint64_t word_around(const volatile void *address)
{
    return *(const volatile uint64_t *)((uintptr_t)address & ~(uintptr_t)7);
}

void hfi_schedule_step(const volatile void *address, bool writes)
{
    if (!run.test)
        return;
    if (++run.steps[fiber_running] > run.max_steps)
        schedule_fail("%s is still going after %u steps: it waits or loops",
                      fiber_running == MAIN_FIBER ? "the main context" : "a thread", run.max_steps);
    if (fiber_running == MAIN_FIBER)
        return;
    total_steps++;
    dispatch(fiber_running - 1);
    const uint64_t word = schedule_observe(word_around(address));
    if (run.replaying)
        (void)fprintf(stderr, "  %c %s %p, holding %016" PRIx64 ", from %p\n",
                      'a' + fiber_running - 1, writes ? "writes" : "reads ", (void *)address, word,
                      (void *)((char *)__builtin_return_address(0) - 1));
}

uint32_t hfi_schedule_thread(void)
{
    const unsigned fiber = fiber_running == MAIN_FIBER ? run.acting_as : fiber_running;
    return fiber != MAIN_FIBER && run.test->overflow ? FIRST_UNNUMBERED : fiber;
}

void schedule_act_as(unsigned thread)
{
    run.acting_as = thread == SCHEDULE_MAIN ? MAIN_FIBER : thread + 1;
}

static void thread_body(void)
{
    const unsigned thread = fiber_running - 1;
    (void)schedule_observe(0); /* Having started is part of the state. */
    run.test->run(run.test->context, thread);
    run.runnable &= ~(1U << thread % SCHEDULE_MAX_THREADS);
    dispatch(NO_THREAD);
}

bool run_once(const schedule_case *test, strategy choose, bool replaying)
{
    if (!total_runs++)
        report_crashes();
    memset(&run, 0, sizeof run);
    memset(arena, 0, arena_used);
    arena_used = 0;
    tick.opaque = 0;
    run.test = test;
    run.choose = choose;
    run.replaying = replaying;
    run.max_steps = test->max_steps ? test->max_steps : DEFAULT_MAX_STEPS;
    run.runnable = (1U << test->threads) - 1;
    for (unsigned t = 0; t < test->threads; t++)
        fiber_reset(t + 1, thread_body);
    if (!_setjmp(main_failed)) {
        test->setup(test->context);
        schedule_act_as(SCHEDULE_MAIN);
        if (test->stale_reads)
            weak_memory_start(ask_if_stale);
        dispatch(NO_THREAD);
        run.steps[MAIN_FIBER] = 0;
        if (run.outcome == COMPLETE)
            test->check(test->context);
    }
    weak_memory_stop();
    run.acting_as = MAIN_FIBER;
    run.test = NULL;
    if (test->teardown)
        test->teardown(test->context);
    return run.outcome != FAILED;
}

bool schedule_is_frozen(unsigned thread)
{
    return run.frozen >> thread & 1;
}

bool schedule_is_replaying(void)
{
    return run.replaying;
}

void schedule_yield(void)
{
    static const uint64_t nothing;
    hfi_schedule_step(&nothing, false);
}

hf_clock schedule_clock(void)
{
    return hf_clock_tick(&tick);
}

void schedule_advance(uint64_t ms)
{
    hfi_schedule_step(&tick, true);
    tick.opaque += ms;
}

uint64_t schedule_now_ms(void)
{
    return schedule_observe(tick.opaque);
}

static void *arena_allocate(void *context, size_t size)
{
    (void)context;
    if (size > ARENA_BYTES - arena_used)
        return NULL;
    void *memory = arena + arena_used;
    arena_used += (size + 15) / 16 * 16;
    return memory;
}

static void arena_release(void *context, void *memory, size_t size)
{
    (void)context, (void)memory, (void)size;
}

hf_allocator schedule_allocator(void)
{
    return (hf_allocator){.allocate = arena_allocate, .release = arena_release};
}
