/* An allocator that counts what is outstanding and can fail one chosen call. */
#ifndef TESTS_VENUE_LEDGER_H
#define TESTS_VENUE_LEDGER_H

#include <holdfast/allocator.h>

#include <stdlib.h>

typedef struct ledger {
    size_t bytes;
    unsigned calls, failing_call; /* from 1; 0 fails none */
} ledger;

static inline void *ledger_allocate(void *context, size_t size)
{
    ledger *book = context;
    if (++book->calls == book->failing_call)
        return NULL;
    book->bytes += size;
    return calloc(1, size);
}

static inline void ledger_release(void *context, void *memory, size_t size)
{
    ((ledger *)context)->bytes -= size;
    free(memory);
}

static inline hf_allocator ledger_allocator(ledger *book)
{
    return (hf_allocator){ledger_allocate, ledger_release, book};
}

#endif
