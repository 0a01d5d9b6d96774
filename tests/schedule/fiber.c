/* makecontext gives each fiber its stack, once. Switches use _longjmp, which unlike swapcontext
 * leaves the signal mask alone. Its fortified form refuses to change stacks. */
#undef _FORTIFY_SOURCE
#include "schedule/fiber.h"

#include <setjmp.h>
#include <stdlib.h>
#include <ucontext.h>

enum {
    STACK_BYTES = 1024 * 1024
};

typedef struct fiber_state {
    jmp_buf base, paused;
    void (*body)(void);
    bool made, fresh;
    const void *stack;
    size_t stack_bytes;
} fiber_state;

unsigned fiber_running;
static fiber_state fibers[FIBERS];
static unsigned came_from;
static _Alignas(64) char stacks[SCHEDULE_MAX_THREADS][STACK_BYTES];

/* Present under AddressSanitizer, which must be told of each change of stack. */
__attribute__((weak)) void __sanitizer_start_switch_fiber(void **, const void *, size_t);
__attribute__((weak)) void __sanitizer_finish_switch_fiber(void *, const void **, size_t *);
__attribute__((weak)) void __asan_unpoison_memory_region(const volatile void *, size_t);

static void arrive(void)
{
    if (__sanitizer_finish_switch_fiber)
        __sanitizer_finish_switch_fiber(NULL, &fibers[came_from].stack,
                                        &fibers[came_from].stack_bytes);
}

/* A fake stack would outlive the frames that a reset drops. */
const char *__asan_default_options(void)
{
    return "detect_stack_use_after_return=0";
}

static void enter(void)
{
    (void)_setjmp(fibers[fiber_running].base);
    arrive();
    fibers[fiber_running].body();
    abort();
}

static void make_and_enter(fiber_state *fiber)
{
    static ucontext_t context;
    fiber->made = true;
    if (getcontext(&context))
        abort();
    context.uc_stack = (stack_t){.ss_sp = (void *)fiber->stack, .ss_size = fiber->stack_bytes};
    makecontext(&context, enter, 0);
    (void)setcontext(&context);
    abort();
}

void fiber_reset(unsigned fiber, void (*body)(void))
{
    fibers[fiber].body = body;
    fibers[fiber].fresh = true;
    fibers[fiber].stack = stacks[fiber - 1];
    fibers[fiber].stack_bytes = STACK_BYTES;
    /* The frames that this drops never returned, so they left their red zones behind. */
    if (__asan_unpoison_memory_region)
        __asan_unpoison_memory_region(stacks[fiber - 1], STACK_BYTES);
}

void fiber_switch(unsigned to)
{
    if (to == fiber_running)
        return;
    if (_setjmp(fibers[fiber_running].paused)) {
        arrive();
        return;
    }
    fiber_state *next = &fibers[to];
    came_from = fiber_running;
    fiber_running = to;
    if (__sanitizer_start_switch_fiber)
        __sanitizer_start_switch_fiber(NULL, next->stack, next->stack_bytes);
    if (!next->fresh)
        _longjmp(next->paused, 1);
    next->fresh = false;
    if (next->made)
        _longjmp(next->base, 1);
    make_and_enter(next);
}
