/* A venue's memory, from its creation to its last reference. */
#include "venue/store.h"

#include "base/memory.h"

#include <string.h>

enum {
    FIRST_BLOCK_BYTES = 256,
    LARGEST_CHUNK_BYTES = 1024 * 1024
};

hf_status hf_venue_create(hf_venue **venue)
{
    return hf_venue_create_with(NULL, venue);
}

hf_status hf_venue_create_with(const hf_allocator *allocator, hf_venue **venue)
{
    const hf_allocator chosen = allocator ? *allocator : (hf_allocator){0};
    if (!venue)
        return HF_INVALID;
    *venue = NULL;
    if (!allocator_is_valid(&chosen))
        return HF_INVALID;
    hf_venue *made = hfi_allocate(&chosen, sizeof *made);
    if (!made)
        return HF_NO_MEMORY;
    if (!hfi_mutex_init(&made->sealing)) {
        hfi_release(&chosen, made, sizeof *made);
        return HF_NO_MEMORY;
    }
    made->allocator = chosen;
    made->bytes = sizeof *made;
    made->secret = hfi_hash_secret();
    atomic_init(&made->references, 1);
    atomic_init(&made->sealed, NULL);
    *venue = made;
    return HF_OK;
}

void hf_venue_destroy(hf_venue *venue)
{
    /* Releases this owner's use of the venue. The last owner acquires all those releases before it
     * frees the memory. */
    if (!venue || atomic_fetch_sub_explicit(&venue->references, 1, memory_order_acq_rel) != 1)
        return;
    const hf_allocator allocator = venue->allocator;
    const block arrays[] = {venue->areas,     venue->rows,       venue->places,
                            venue->seat_rows, venue->categories, venue->names};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        hfi_release(&allocator, arrays[i].memory, arrays[i].bytes);
    while (venue->text) {
        text_chunk *chunk = venue->text;
        venue->text = chunk->previous;
        hfi_release(&allocator, chunk, chunk->bytes);
    }
    sealed_layout *sealed = atomic_load_explicit(&venue->sealed, memory_order_relaxed);
    if (sealed)
        hfi_release(&allocator, sealed, sealed->bytes);
    hfi_mutex_destroy(&venue->sealing);
    hfi_release(&allocator, venue, sizeof *venue);
}

bool hfi_venue_reserve(hf_venue *venue, block *array, size_t count, size_t item_size)
{
    if (count * item_size <= array->bytes)
        return true;
    size_t bytes = array->bytes ? array->bytes * 2 : FIRST_BLOCK_BYTES;
    if (bytes < count * item_size)
        bytes = count * item_size;
    void *memory = hfi_allocate(&venue->allocator, bytes);
    if (!memory)
        return false;
    if (array->memory)
        memcpy(memory, array->memory, array->bytes);
    hfi_release(&venue->allocator, array->memory, array->bytes);
    venue->bytes += bytes - array->bytes;
    *array = (block){memory, bytes};
    return true;
}

bool hfi_venue_reserve_text(hf_venue *venue, size_t bytes)
{
    text_chunk *last = venue->text;
    if (last && last->bytes - last->used >= bytes)
        return true;
    size_t size = last ? last->bytes * 2 : FIRST_BLOCK_BYTES;
    if (size > LARGEST_CHUNK_BYTES)
        size = LARGEST_CHUNK_BYTES;
    if (size < sizeof *last + bytes)
        size = sizeof *last + bytes;
    text_chunk *chunk = hfi_allocate(&venue->allocator, size);
    if (!chunk)
        return false;
    *chunk = (text_chunk){.previous = last, .bytes = size, .used = sizeof *chunk};
    venue->text = chunk;
    venue->bytes += size;
    return true;
}

const char *hfi_venue_keep_text(hf_venue *venue, const char *text)
{
    const size_t bytes = strlen(text) + 1;
    char *kept = (char *)venue->text + venue->text->used;
    venue->text->used += bytes;
    return memcpy(kept, text, bytes);
}
