/* A model of C11's weak memory, in which a load may return an older value of its word.
 *
 * Memory itself always has the newest value. The model remembers what each write replaced, and what
 * each thread must know of by the orderings that it has used. A load may return any value that has
 * not been replaced by a write which its thread must know of. That shows both a store that is
 * delayed and a load that is made early. */
#ifndef TESTS_SCHEDULE_WEAK_MEMORY_H
#define TESTS_SCHEDULE_WEAK_MEMORY_H

#include <stdbool.h>

enum {
    WEAK_MAX_THREADS = 7
};

/* Says whether the running thread's load is to miss one more write. */
typedef bool stale_chooser(void);

/* Until weak_memory_stop, the accesses of all fibers but the main one follow the model. Each starts
 * out knowing all that has been written. */
void weak_memory_start(stale_chooser *choose);
void weak_memory_stop(void);

#endif
