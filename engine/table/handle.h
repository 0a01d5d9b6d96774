/* A process's view of a table. Only `seeded_hint` changes after creation. */
#ifndef HOLDFAST_TABLE_HANDLE_H
#define HOLDFAST_TABLE_HANDLE_H

#include "table/word.h"

#include <stddef.h>

/* It has cache lines to itself, so that writes to nearby memory do not slow its readers. */
struct hf_table {
    _Alignas(CACHE_PAIR) _Atomic uint64_t *words;
    uint32_t seats;
    timeline time;
    void *mapping; /* of a shared table, otherwise NULL */
    size_t mapping_size;
    uint64_t seed;
    _Atomic uint32_t seeded_hint; /* see any.c; written only if there is a seed */
};

/* Checks what both kinds of creation take. */
hf_status hfi_table_check_options(const hf_table_options *options, hf_table **table,
                                  hf_error *error);

/* Puts a copy of `view` on the heap. */
hf_status hfi_table_new_handle(const hf_table *view, hf_table **table, hf_error *error);

static inline bool table_has_seat(const hf_table *table, uint32_t seat)
{
    return table && seat < table->seats;
}

static inline bool holder_is_valid(uint64_t holder)
{
    return holder - 1 < HF_HOLDER_MAX;
}

static inline bool deadline_fits(uint64_t now_ms, uint32_t ttl_ms)
{
    return now_ms <= TIME_MAX_MS - ttl_ms;
}

#endif
