#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

static volatile int unguarded;
static atomic_bool written;

static void *write_first(void *unused)
{
    unguarded = 1;
    atomic_store_explicit(&written, 1, memory_order_relaxed);
    return unused;
}

/* The relaxed flag fixes which write comes first, but does not order them. ThreadSanitizer misses
 * about one such race in 200, so there are several. */
int main(void)
{
    for (int round = 0; round < 16; round++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, write_first, NULL) != 0)
            return 0;
        while (!atomic_exchange_explicit(&written, 0, memory_order_relaxed))
            sched_yield();
        unguarded = 2;
        pthread_join(thread, NULL);
    }
    return 0;
}
