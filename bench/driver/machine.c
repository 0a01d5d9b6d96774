#include "driver/machine.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

static cpu_set_t allowed;
static uint32_t cores;
static _Atomic pinning pinning_so_far;

uint32_t machine_cores(void)
{
    if (!cores)
        cores = sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : (uint32_t)CPU_COUNT(&allowed);
    return cores;
}

void machine_enable_pinning(void)
{
    machine_cores();
    atomic_store(&pinning_so_far, PINNING_ON);
}

static bool pin(uint32_t index)
{
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, &allowed) || index-- > 0)
            continue;
        cpu_set_t one;
        CPU_ZERO(&one);
        CPU_SET(cpu, &one);
        return sched_setaffinity(0, sizeof one, &one) == 0;
    }
    return false;
}

void machine_pin(uint32_t index)
{
    if (machine_pinning() != PINNING_OFF && !pin(index))
        atomic_store(&pinning_so_far, PINNING_FAILED);
}

pinning machine_pinning(void)
{
    return atomic_load(&pinning_so_far);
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
