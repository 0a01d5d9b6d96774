#include "base/memory.h"

#include "base/system.h"

#include <stdint.h>
#include <stdlib.h>

/* A smaller block comes from calloc, which packs blocks densely but may make all of one resident.
 */
#define LARGE_BLOCK ((size_t)32 << 10)

void *hfi_allocate(const hf_allocator *allocator, size_t size)
{
    if (allocator->allocate)
        return allocator->allocate(allocator->context, size);
    return size < LARGE_BLOCK ? calloc(1, size) : hfi_system_allocate(size);
}

void hfi_release(const hf_allocator *allocator, void *memory, size_t size)
{
    if (!memory)
        return;
    if (allocator->release)
        allocator->release(allocator->context, memory, size);
    else if (size < LARGE_BLOCK)
        free(memory);
    else
        hfi_system_release(memory, size);
}

void hfi_prefer_huge_pages(void *memory, size_t size)
{
    const size_t skip = -(uintptr_t)memory % SYSTEM_HUGE_PAGE;
    if (size >= skip + SYSTEM_HUGE_PAGE)
        hfi_system_use_huge_pages((char *)memory + skip,
                                  (size - skip) / SYSTEM_HUGE_PAGE * SYSTEM_HUGE_PAGE);
}
