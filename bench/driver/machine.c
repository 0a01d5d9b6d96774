#include "driver/machine.h"

#include "bench_commit.h"
#include "common/integer.h"
#include "driver/base.h"

#include <malloc.h>
#include <sched.h>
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

/* Copies what follows the colon on the first line of `path` that starts with `field`. */
static bool read_field(const char *path, const char *field, char *value, size_t size)
{
    FILE *file = fopen(path, "r");
    bool found = false;
    char line[256];
    while (file && !found && fgets(line, sizeof line, file)) {
        const char *colon = strchr(line, ':');
        found = colon && strncmp(line, field, strlen(field)) == 0;
        if (!found)
            continue;
        const char *text = colon + 1 + strspn(colon + 1, " \t");
        (void)snprintf(value, size, "%.*s", (int)strcspn(text, "\n"), text);
    }
    if (file)
        (void)fclose(file);
    return found;
}

static double read_bytes(const char *path, const char *field)
{
    char text[64];
    uint64_t kilobytes = 0;
    if (!read_field(path, field, text, sizeof text) ||
        !integer_parse_bytes(text, strcspn(text, " "), 0, UINT64_MAX, &kilobytes))
        bench_fail("cannot read %s in %s", field, path);
    return (double)kilobytes * 1024;
}

memory_use machine_memory_use(void)
{
    /* Otherwise memory that was freed earlier and is used again would seem to cost nothing. */
    malloc_trim(0);
    return (memory_use){.resident = read_bytes("/proc/self/smaps_rollup", "Anonymous"),
                        .address_space = read_bytes("/proc/self/status", "VmSize"),
                        .page_tables = read_bytes("/proc/self/status", "VmPTE")};
}

static const struct utsname *system_names(void)
{
    static struct utsname names;
    if (!*names.sysname)
        uname(&names);
    return &names;
}

const char *machine_cpu_name(void)
{
    static char name[128];
    if (*name || read_field("/proc/cpuinfo", "model name", name, sizeof name))
        return name;
    return system_names()->machine;
}

const char *machine_kernel(void)
{
    return system_names()->release;
}

const char *machine_commit(void)
{
    return BENCH_COMMIT;
}

const char *machine_build(void)
{
    return BENCH_BUILD;
}
