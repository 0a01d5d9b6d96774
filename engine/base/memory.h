/* Zeroed memory, from the host's allocator or the system. */
#ifndef HOLDFAST_BASE_MEMORY_H
#define HOLDFAST_BASE_MEMORY_H

#include <holdfast/allocator.h>

#include <stdbool.h>

static inline bool allocator_is_valid(const hf_allocator *allocator)
{
    return !allocator->allocate == !allocator->release;
}

/* Aligned as calloc's, or NULL. The system's pages become resident only once they are written. */
void *hfi_allocate(const hf_allocator *allocator, size_t size);

/* NULL is ignored. */
void hfi_release(const hf_allocator *allocator, void *memory, size_t size);

/* Asks for huge pages under part of a block of the system's that will be used throughout. */
void hfi_prefer_huge_pages(void *memory, size_t size);

#endif
