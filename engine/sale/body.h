/* Writing and reading a hold's data, with the lines that overflow into a chain of chunks. */
#ifndef HOLDFAST_SALE_BODY_H
#define HOLDFAST_SALE_BODY_H

#include "sale/lane.h"

static inline uint32_t inline_lines(uint32_t set, uint32_t count)
{
    return set ? 0 : count < INLINE_LINES ? count : INLINE_LINES;
}

static inline uint32_t chunks_for(uint32_t lines)
{
    return (lines + CHUNK_LINES - 1) / CHUNK_LINES;
}

/* The chain's first chunk, or 0 if chunks have run out. `count` is not 0. */
uint32_t hfi_chunks_write(const call *c, const line *lines, uint32_t count);
void hfi_chunks_read(const hf_sale *sale, uint32_t first, line *lines, uint32_t count);
void hfi_chunks_free(const call *c, uint32_t first);

/* Puts the lines that `set` cannot keep inline in a new chain. False if chunks have run out. */
ALWAYS_INLINE bool chain_make(const call *c, uint32_t set, const line *lines, uint32_t count,
                              uint32_t *chain)
{
    const uint32_t kept = inline_lines(set, count);
    *chain = kept < count ? hfi_chunks_write(COPY_OF(c), lines + kept, count - kept) : 0;
    return kept == count || *chain;
}

ALWAYS_INLINE void chain_free(const call *c, uint32_t chain)
{
    if (chain)
        hfi_chunks_free(COPY_OF(c), chain);
}

ALWAYS_INLINE void body_write_set(body *b, uint32_t set, uint32_t revision, const line *lines,
                                  uint32_t count, uint32_t chain)
{
    STORE(&b->revision[set], revision, RELEASE);
    STORE(&b->line_count[set], count, RELEASE);
    STORE(&b->first_chunk[set], chain, RELEASE);
    for (uint32_t i = 0; i < inline_lines(set, count); i++)
        STORE(&b->lines[i], lines[i].bits, RELEASE);
}

ALWAYS_INLINE void body_write_head(body *b, const hf_hold *hold, int64_t start_ms)
{
    STORE(&b->id, hold->id, RELEASE);
    STORE(&b->start_ms, start_ms, RELEASE);
    STORE(&b->buyer, hold->buyer, RELEASE);
    STORE(&b->key, hold->key, RELEASE);
    STORE(&b->digest, hold->request_digest, RELEASE);
}

/* Writes a new hold. The deadline comes last: once it bears the id, the rest may be read. */
ALWAYS_INLINE void record_fill(record *r, const hf_hold *hold, int64_t start_ms, const line *lines,
                               uint32_t chain, uint32_t trees, uint64_t due_ms)
{
    body_write_head(&r->body, hold, start_ms);
    body_write_set(&r->body, 0, hold->revision, lines, hold->line_count, chain);
    STORE(&r->trees, trees, RELEASE);
    STORE(&r->deadline, deadline_new(hold->id, due_ms).bits, RELEASE);
}

ALWAYS_INLINE uint32_t body_line_count(const body *b, uint32_t set)
{
    return LOAD(&b->line_count[set], ACQUIRE);
}

ALWAYS_INLINE uint32_t body_chain(const body *b, uint32_t set)
{
    return LOAD(&b->first_chunk[set], ACQUIRE);
}

/* Safe on a body that is being reused, though the lines are then nonsense. */
ALWAYS_INLINE void body_read_lines(const hf_sale *sale, const body *b, uint32_t set, line *lines,
                                   uint32_t count)
{
    const uint32_t kept = inline_lines(set, count);
    for (uint32_t i = 0; i < kept; i++)
        lines[i].bits = LOAD(&b->lines[i], ACQUIRE);
    if (kept < count)
        hfi_chunks_read(sale, body_chain(b, set), lines + kept, count - kept);
}

/* All but the state and the time left. */
hf_hold hfi_body_describe(call *c, const body *b, uint32_t set);

#endif
