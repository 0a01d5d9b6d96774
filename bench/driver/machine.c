#include "driver/machine.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

static cpu_set_t allowed;
static uint32_t cores;

uint32_t machine_cores(void)
{
    if (!cores)
        cores = sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : (uint32_t)CPU_COUNT(&allowed);
    return cores;
}

void machine_pin(uint32_t index)
{
    uint32_t to_skip = index % machine_cores();
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, &allowed) || to_skip-- > 0)
            continue;
        cpu_set_t one;
        CPU_ZERO(&one);
        CPU_SET(cpu, &one);
        /* Where this is forbidden the scheduler places the thread, as with --no-pin. */
        (void)sched_setaffinity(0, sizeof one, &one);
        return;
    }
}

void machine_cpu_name(char *name, size_t size)
{
    static const char field[] = "model name";
    struct utsname system;
    (void)snprintf(name, size, "%s", uname(&system) ? "unknown" : system.machine);
    FILE *file = fopen("/proc/cpuinfo", "r");
    if (!file)
        return;
    char line[256];
    while (fgets(line, sizeof line, file)) {
        const char *value = strstr(line, ": ");
        if (value && strncmp(line, field, strlen(field)) == 0) {
            (void)snprintf(name, size, "%.*s", (int)strcspn(value + 2, "\n"), value + 2);
            break;
        }
    }
    (void)fclose(file);
}

const char *machine_build(void)
{
    return BENCH_BUILD;
}
