/* Zeroed memory, from the host's allocator or the system. */
#ifndef HOLDFAST_BASE_MEMORY_H
#define HOLDFAST_BASE_MEMORY_H

#include <holdfast/allocator.h>

#include <stdbool.h>

static inline bool allocator_is_valid(const hf_allocator *allocator)
{
    return !allocator->allocate == !allocator->release;
}

/* A block that is aligned as calloc's are, or NULL. The pages of a large block from the system
 * become resident only once they are written. */
void *hfi_allocate(const hf_allocator *allocator, size_t size);

/* NULL is ignored. */
void hfi_release(const hf_allocator *allocator, void *memory, size_t size);

/* Asks for huge pages under a range, all of which will be used. The range must be part of a block
 * that came from the system, not from a host's allocator. */
void hfi_prefer_huge_pages(void *memory, size_t size);

#endif
