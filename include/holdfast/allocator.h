/* Where venues, sales, groups and rooms get their memory. */
#ifndef HOLDFAST_ALLOCATOR_H
#define HOLDFAST_ALLOCATOR_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Zeroed, this is the system's memory. Otherwise set both functions.
 * `allocate` returns `size` zeroed bytes aligned as calloc's are, or NULL. A sale asks once for all
 * that it may ever need and touches only what it uses, so prefer calloc or mmap to memset.
 * `release` gets the same pointer and size back. */
typedef struct hf_allocator {
    void *(*allocate)(void *context, size_t size);
    void (*release)(void *context, void *memory, size_t size);
    void *context;
} hf_allocator;

#ifdef __cplusplus
}
#endif
#endif
