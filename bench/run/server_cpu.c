#include "run/server_cpu.h"

#include "common/integer.h"
#include "driver/clock.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* 0 if the process has gone. */
static double used_us(uint64_t pid)
{
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid((pid_t)pid, &clock) != 0 || clock_gettime(clock, &used) != 0)
        return 0;
    return (double)used.tv_sec * 1e6 + (double)used.tv_nsec / 1e3;
}

/* The line is "PID (NAME) STATE PARENT ...", and the name may have any characters. */
static uint64_t parent_of(uint64_t pid)
{
    char path[64], line[256] = "";
    (void)snprintf(path, sizeof path, "/proc/%u/stat", (unsigned)pid);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    const char *name_end = fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;
    (void)fclose(file);
    return name_end && strlen(name_end) > 4 ? strtoull(name_end + 4, NULL, 10) : 0;
}

cpu_times cpu_times_read(const variant *v)
{
    const char *setting = v->pid_setting ? getenv(v->pid_setting) : NULL;
    uint64_t server, pid;
    if (!setting || !integer_parse(setting, 1, INT32_MAX, &server))
        return (cpu_times){0};
    static double searching_us; /* is not the client's work */
    const double client_us = (double)system_ns(CLOCK_PROCESS_CPUTIME_ID) / 1e3 - searching_us;
    const uint64_t search_start_ns = system_ns(CLOCK_THREAD_CPUTIME_ID);
    cpu_times times = {true, used_us(server), client_us};
    DIR *all = opendir("/proc");
    for (const struct dirent *entry; all && (entry = readdir(all));)
        if (integer_parse(entry->d_name, 1, INT32_MAX, &pid) && parent_of(pid) == server)
            times.server_us += used_us(pid);
    if (all)
        (void)closedir(all);
    searching_us += (double)(system_ns(CLOCK_THREAD_CPUTIME_ID) - search_start_ns) / 1e3;
    return times;
}
