/* musl declares these functions but does not have them. The scheduler (schedule/fiber.c) uses them
 * for one thing: to start a function that never returns on a stack of its own. A signal handler on
 * an alternate stack does the same. */
#include <signal.h>
#include <stddef.h>
#include <ucontext.h>

/* Linux's SS_AUTODISARM: the thread may set another alternate stack while it runs on this one. */
#define DISARM_ON_ENTRY ((int)(1U << 31))

static void (*entry)(void);

static void run_entry(int number)
{
    (void)number;
    entry();
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the names are libc's. */
int getcontext(ucontext_t *context)
{
    *context = (ucontext_t){0};
    return 0;
}

void makecontext(ucontext_t *context, void (*function)(void), int argument_count, ...)
{
    (void)argument_count;
    context->uc_stack.ss_flags = DISARM_ON_ENTRY;
    entry = function;
}

int setcontext(const ucontext_t *context)
{
    const struct sigaction action = {.sa_handler = run_entry, .sa_flags = SA_ONSTACK | SA_NODEFER};
    if (sigaltstack(&context->uc_stack, NULL) == 0 && sigaction(SIGUSR2, &action, NULL) == 0)
        (void)raise(SIGUSR2);
    return -1;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
