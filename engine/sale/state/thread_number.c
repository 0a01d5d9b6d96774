/* A thread returns its number when it exits, through a hook. Where no hook can be armed without
 * allocating, a number passes on in another way. Each is marked with the address of its thread's
 * hfi_thread_number. No two living threads share that address, so a new thread that finds its own
 * address there knows that the number's last owner has exited. The C library reuses the stacks of
 * exited threads, and with them these addresses. */
#include "sale/state/thread_number.h"

#include "base/atomics.h"

#ifdef HOLDFAST_SCHEDULED
uint32_t hfi_thread_number_claim(void)
{
    return thread_number();
}
#else
THREAD_LOCAL uint32_t hfi_thread_number;
static THREAD_LOCAL bool has_searched;

static _Atomic uintptr_t owners[PRIVATE_THREADS + 1];
static _Atomic uint32_t numbers_taken;
static thread_exit_hook exit_hook;
static bool has_exit_hook;

static void return_number(void *owner)
{
    hfi_thread_number = NO_THREAD_NUMBER;
    /* Releases this number's state in every sale to the next thread that claims it. */
    STORE((_Atomic uintptr_t *)owner, 0, RELEASE);
    SUB(&numbers_taken, 1, RELAXED);
}

__attribute__((constructor)) static void create_exit_hook(void)
{
    has_exit_hook = hfi_thread_exit_hook_create(&exit_hook, return_number);
}

static void inherit_number(uintptr_t self)
{
    for (uint32_t number = 1; number <= PRIVATE_THREADS; number++)
        if (LOAD(&owners[number], RELAXED) == self)
            hfi_thread_number = number;
    has_searched = true;
}

static void claim_free_number(uintptr_t self)
{
    for (uint32_t number = 1; number <= PRIVATE_THREADS; number++) {
        uintptr_t owner = LOAD(&owners[number], RELAXED);
        if (owner || !CAS(&owners[number], &owner, self, ACQUIRE, RELAXED))
            continue;
        ADD(&numbers_taken, 1, RELAXED);
        hfi_thread_number = number;
        if (has_exit_hook && !hfi_thread_exit_hook_arm(&exit_hook, (void *)&owners[number]))
            return_number((void *)&owners[number]);
        return;
    }
}

uint32_t hfi_thread_number_claim(void)
{
    const uintptr_t self = (uintptr_t)&hfi_thread_number;
    if (!hfi_thread_number && !has_exit_hook && !has_searched)
        inherit_number(self);
    if (!hfi_thread_number && LOAD(&numbers_taken, RELAXED) < PRIVATE_THREADS)
        claim_free_number(self);
    return hfi_thread_number;
}
#endif
