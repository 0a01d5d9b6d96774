#include "driver/base.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE = 2 << 20
};

static atomic_bool failed;
static char failure[512];

bool bench_fail(const char *format, ...)
{
    if (atomic_exchange(&failed, true))
        return false;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(failure, sizeof failure, format, arguments);
    va_end(arguments);
    return false;
}

bool bench_expect_ok(hf_status status, const char *call)
{
    return status == HF_OK || bench_fail("%s answered %s", call, hf_status_name(status));
}

bool complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)fputs("holdfast-bench: ", stderr);
    (void)vfprintf(stderr, format, arguments);
    (void)fputc('\n', stderr);
    va_end(arguments);
    return false;
}

bool bench_has_failed(void)
{
    return atomic_load_explicit(&failed, memory_order_relaxed);
}

const char *bench_failure(void)
{
    return failure;
}

static _Noreturn void exit_out_of_memory(size_t bytes)
{
    complain("out of memory for %zu bytes", bytes);
    _Exit(1);
}

void *bench_allocate(size_t count, size_t size)
{
    const size_t alignment = count * size >= HUGE_PAGE ? HUGE_PAGE : CACHE_LINE;
    const size_t bytes = (count * size / alignment + 1) * alignment;
    void *memory = aligned_alloc(alignment, bytes);
    if (!memory)
        exit_out_of_memory(bytes);
    /* Holdfast asks for huge pages under its large arrays, so rivals get them too. */
    if (alignment == HUGE_PAGE)
        (void)madvise(memory, bytes, MADV_HUGEPAGE);
    return memset(memory, 0, bytes);
}

void *bench_reserve(size_t count, size_t size)
{
    void *memory =
        mmap(NULL, count * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        exit_out_of_memory(count * size);
    return memory;
}

void bench_unreserve(void *memory, size_t count, size_t size)
{
    (void)munmap(memory, count * size);
}
