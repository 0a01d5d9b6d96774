#include "run/stall.h"

#include "driver/clock.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/select.h>
#include <unistd.h>

/* The manual's name for this field, which older C libraries lack. */
#ifndef sigev_notify_thread_id
#define sigev_notify_thread_id _sigev_un._tid
#endif

enum {
    STALL_MS = 1,
    STALL_EVERY_MS = 2,
};

static void stall(int signal_number)
{
    (void)signal_number;
    const int saved = errno;
    const struct timespec length = {.tv_nsec = STALL_MS * NS_PER_MS};
    /* POSIX lets a handler call pselect, and no sleep that is finer than a second. */
    pselect(0, NULL, NULL, NULL, &length, NULL); /* NOLINT(bugprone-signal-handler) */
    errno = saved;
}

bool stalls_start(timer_t *timer)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = stall, .sa_flags = SA_RESTART}, NULL);
    struct sigevent to_me = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGUSR1};
    to_me.sigev_notify_thread_id = gettid();
    if (timer_create(CLOCK_MONOTONIC, &to_me, timer))
        return bench_fail("cannot make the timer that stops a thread: %s", strerror(errno));
    const struct itimerspec schedule = {
        .it_value = timespec_from_ns((STALL_EVERY_MS - STALL_MS) * NS_PER_MS),
        .it_interval = timespec_from_ns(STALL_EVERY_MS * NS_PER_MS)};
    timer_settime(*timer, 0, &schedule, NULL);
    return true;
}
