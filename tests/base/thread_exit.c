/* A hook runs at the exit of each thread that armed it, and of no other. */
#include "base/system.h"
#include "support/check.h"

static thread_exit_hook hook;
static int runs;

static void count_run(void *counter)
{
    ++*(int *)counter;
}

static void *arm_if_given(void *counter)
{
    CHECK(!counter || hfi_thread_exit_hook_arm(&hook, counter));
    return NULL;
}

static void run_thread(int *counter)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, arm_if_given, counter) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
}

int main(void)
{
    CHECK(hfi_thread_exit_hook_create(&hook, count_run));
    run_thread(&runs);
    run_thread(NULL);
    run_thread(&runs);
    CHECK(runs == 2);
    return 0;
}
