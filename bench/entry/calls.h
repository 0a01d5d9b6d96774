/* What a variant of FAMILY_ENTRY answers: one counter, raised by read, work, write. */
#ifndef BENCH_ENTRY_CALLS_H
#define BENCH_ENTRY_CALLS_H

#include "driver/variant.h"

typedef struct entry_options {
    uint32_t ttl_ms;
} entry_options;

/* Each remedy's store starts with this. */
typedef struct entry {
    alignas(CACHE_LINE) _Atomic uint64_t value;
} entry;

typedef struct entry_calls {
    /* Optional: false if the caller may not start now. */
    bool (*admit)(entry *e, uint64_t caller);
    /* Adds one to the entry, which the caller read as `seen`. False if its work is wasted. */
    bool (*write)(entry *e, uint64_t caller, uint64_t seen);
} entry_calls;

#endif
