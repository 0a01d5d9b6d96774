/* The mirror: each live hold and pending notice of a group, as the feed last reported it.
 *
 * Gathered entries are appended to one array of words. An entry that gives a hold's present lines
 * stays where it is, and becomes that hold's copy. A hash table finds it by sale and id. All other
 * entries are garbage once they are applied, and are squeezed out when they outweigh the copies. */
#ifndef HOLDFAST_SALE_GROUP_MIRROR_H
#define HOLDFAST_SALE_GROUP_MIRROR_H

#include "sale/feed/log.h"
#include "sale/group/array.h"

/* The kinds of entry that only the mirror has. */
enum {
    MIRROR_HOLD = LOG_KINDS,
    MIRROR_NOTICE,
    MIRROR_LINK, /* a held part's LOG_LINK, filed under link_id */
    MIRROR_GARBAGE,
};

typedef struct mirror_slot {
    hf_hold_id id; /* 0: empty */
    size_t at;     /* the copy's first word */
} mirror_slot;

typedef struct mirror {
    const hf_allocator *allocator;
    array words;
    size_t live_words; /* in copies */
    mirror_slot *slots;
    size_t slot_count, used_slots; /* a power of two, or 0; at most half of them */
} mirror;

static inline uint64_t *mirror_entry(const mirror *m, size_t at)
{
    return (uint64_t *)m->words.items + at;
}

static inline hf_sale *entry_sale(const uint64_t *words)
{
    return (hf_sale *)(uintptr_t)words[WORD_SALE];
}

static inline uint32_t entry_kind(const uint64_t *words)
{
    return header_kind(words[WORD_HEADER]);
}

static inline uint32_t entry_words(const uint64_t *words)
{
    return header_words(words[WORD_HEADER]);
}

static inline void entry_set_kind(uint64_t *words, uint32_t kind)
{
    words[WORD_HEADER] = header_new(kind, entry_words(words), 0);
}

/* Where the next entry of that many words goes, or NULL if memory ran out. The caller fills it in,
 * and then adds it to the count of words. */
static inline uint64_t *mirror_reserve_entry(mirror *m, size_t words)
{
    return array_reserve(&m->words, m->allocator, words, sizeof(uint64_t))
               ? mirror_entry(m, m->words.count)
               : NULL;
}

/* Makes room in the table for so many more holds. False if memory ran out. */
bool hfi_mirror_reserve_holds(mirror *m, size_t more);

/* Where the search for a hold's slot starts. */
static inline size_t mirror_home(const mirror *m, const hf_sale *sale, hf_hold_id id)
{
    return hash_mix(id ^ (uintptr_t)sale) & (m->slot_count - 1);
}

/* The slot of that hold, or the empty one where it would go. Room has been reserved. */
ALWAYS_INLINE mirror_slot *mirror_find(const mirror *m, const hf_sale *sale, hf_hold_id id)
{
    const size_t mask = m->slot_count - 1;
    for (size_t i = mirror_home(m, sale, id);; i = (i + 1) & mask) {
        mirror_slot *slot = &m->slots[i];
        if (!slot->id || (slot->id == id && entry_sale(mirror_entry(m, slot->at)) == sale))
            return slot;
    }
}

/* No hold has such an id. Applied twice, it gives the hold's again. */
static inline hf_hold_id link_id(hf_hold_id id)
{
    return id ^ UINT64_C(1) << 63;
}

/* Makes the entry at `at` the copy of its hold, in place of any that the slot has. */
ALWAYS_INLINE void mirror_keep(mirror *m, mirror_slot *slot, size_t at)
{
    uint64_t *words = mirror_entry(m, at);
    if (slot->id) {
        entry_set_kind(mirror_entry(m, slot->at), MIRROR_GARBAGE);
        m->live_words -= entry_words(mirror_entry(m, slot->at));
    } else {
        m->used_slots++;
    }
    *slot = (mirror_slot){words[WORD_SUBJECT], at};
    entry_set_kind(words, MIRROR_HOLD);
    m->live_words += entry_words(words);
}

/* The copy's words stay readable until the next squeeze. */
void hfi_mirror_remove(mirror *m, mirror_slot *slot);

/* Every entry has been applied. Moves the copies together, if that is worth while. */
void hfi_mirror_squeeze(mirror *m);

void hfi_mirror_release(mirror *m);

#endif
