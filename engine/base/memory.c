#include "base/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    MAPPED_FROM = 64 * 1024,
    HUGE_PAGE = 2 * 1024 * 1024
};

void *hfi_allocate(const hf_allocator *allocator, size_t size)
{
    if (allocator->allocate)
        return allocator->allocate(allocator->context, size);
    if (size < MAPPED_FROM)
        return calloc(1, size);
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    /* Where huge pages are the default, one write would make 2 MiB resident. */
    (void)madvise(memory, size, MADV_NOHUGEPAGE);
    return memory;
}

void hfi_release(const hf_allocator *allocator, void *memory, size_t size)
{
    if (!memory)
        return;
    if (allocator->release)
        allocator->release(allocator->context, memory, size);
    else if (size < MAPPED_FROM)
        free(memory);
    else
        (void)munmap(memory, size);
}

void hfi_prefer_huge_pages(void *memory, size_t size)
{
    const size_t skip = -(uintptr_t)memory % HUGE_PAGE;
    if (size >= skip + HUGE_PAGE)
        (void)madvise((char *)memory + skip, (size - skip) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}
