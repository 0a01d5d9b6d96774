/* Preloaded into the server to let days pass. The monotonic clocks read later by as many seconds as
 * the file named by CLOCK_SHIFT has bytes. Timed waits are shifted back, so they last as long as
 * they were meant to. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

typedef int clock_reader(clockid_t, struct timespec *);
typedef int timed_waiter(pthread_cond_t *, pthread_mutex_t *, const struct timespec *);

static time_t shift_s(void)
{
    const char *path = getenv("CLOCK_SHIFT");
    struct stat file;
    return path && stat(path, &file) == 0 ? (time_t)file.st_size : 0;
}

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    const int status = ((clock_reader *)dlsym(RTLD_NEXT, "clock_gettime"))(clock_id, tp);
    if (status == 0 && (clock_id == CLOCK_MONOTONIC || clock_id == CLOCK_MONOTONIC_COARSE))
        tp->tv_sec += shift_s();
    return status;
}

/* The server and the store time all their waits on CLOCK_MONOTONIC. */
int pthread_cond_timedwait(pthread_cond_t *cond, pthread_mutex_t *mutex,
                           const struct timespec *abstime)
{
    const struct timespec unshifted = {abstime->tv_sec - shift_s(), abstime->tv_nsec};
    return ((timed_waiter *)dlsym(RTLD_NEXT, "pthread_cond_timedwait"))(cond, mutex, &unshifted);
}
