#include "store/system_clock.h"

#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static _Atomic int64_t wall_offset, coarse_offset;

void system_clock_pass(int64_t seconds)
{
    wall_offset += seconds;
    coarse_offset += seconds;
}

void system_clock_step_wall(int64_t seconds)
{
    wall_offset += seconds;
}

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    const int result = (int)syscall(SYS_clock_gettime, clock_id, tp);
    if (clock_id == CLOCK_REALTIME)
        tp->tv_sec += wall_offset;
    if (clock_id == CLOCK_MONOTONIC_COARSE)
        tp->tv_sec += coarse_offset;
    return result;
}
