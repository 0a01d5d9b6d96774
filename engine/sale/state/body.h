/* Writing and reading a hold's data, with the lines that overflow into a chain of chunks. */
#ifndef HOLDFAST_SALE_STATE_BODY_H
#define HOLDFAST_SALE_STATE_BODY_H

#include "sale/state/thread.h"

static inline uint32_t inline_lines(uint32_t set, uint32_t count)
{
    return set ? 0 : count < INLINE_LINES ? count : INLINE_LINES;
}

static inline uint32_t chunks_for(uint32_t lines)
{
    return (lines + CHUNK_LINES - 1) / CHUNK_LINES;
}

ALWAYS_INLINE thread_cache *chunk_cache(const call *c)
{
    return c->is_private ? &c->thread->chunks : NULL;
}

ALWAYS_INLINE void chain_free(const call *c, uint32_t first)
{
    while (first) {
        const chunk *freed = heap_item(c->sale, first);
        const uint32_t next = LOAD(&freed->next, RELAXED);
        item_free(c->sale, &c->sale->chunk_supply, chunk_cache(c), first);
        first = next;
    }
}

/* Puts the lines that `set` cannot keep inline in a new chain, which is 0 if there are none. False
 * if chunks have run out. */
ALWAYS_INLINE bool chain_make(const call *c, uint32_t set, const line *lines, uint32_t count,
                              uint32_t *chain)
{
    const uint32_t kept = inline_lines(set, count);
    *chain = 0;
    for (uint32_t end = count; end > kept;) {
        const uint32_t item = item_take(c->sale, &c->sale->chunk_supply, chunk_cache(c));
        if (UNLIKELY(!item)) {
            chain_free(c, *chain);
            *chain = 0;
            return false;
        }
        chunk *to = heap_item(c->sale, item);
        const uint32_t first = kept + (end - kept - 1) / CHUNK_LINES * CHUNK_LINES;
        for (uint32_t i = first; i < end; i++)
            STORE(&to->lines[i - first], lines[i].bits, RELEASE);
        STORE(&to->next, *chain, RELEASE);
        *chain = item;
        end = first;
    }
    return true;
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
    STORE(&r->trees, (uint16_t)trees, RELEASE);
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

static inline uint32_t body_chunk_count(const body *b, uint32_t set)
{
    const uint32_t count = body_line_count(b, set);
    return chunks_for(count - inline_lines(set, count));
}

void hfi_chain_read(const hf_sale *sale, uint32_t first, line *lines, uint32_t count);

/* Safe on a body that is being reused, though the lines are then nonsense. */
ALWAYS_INLINE void body_read_lines(const hf_sale *sale, const body *b, uint32_t set, line *lines,
                                   uint32_t count)
{
    const uint32_t kept = inline_lines(set, count);
    for (uint32_t i = 0; i < kept; i++)
        lines[i].bits = LOAD(&b->lines[i], ACQUIRE);
    if (kept < count)
        hfi_chain_read(sale, body_chain(b, set), lines + kept, count - kept);
}

/* The hold as a caller sees it, apart from its state and the time left. */
hf_hold hfi_body_describe(call *c, const body *b, uint32_t set);

#endif
