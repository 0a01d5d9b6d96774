#include "recovery/net_state.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef enum subject_kind {
    OF_HOLD,
    OF_LIMIT,
    OF_BLOCK,
    OF_LINK,
    OF_CHANNEL,
    OF_MERGE,
} subject_kind;

typedef struct subject {
    uint64_t id;
    uint32_t sale, kind;
} subject;

enum {
    PREFETCH_DISTANCE = 16
};

bool hfi_store_net_add(net_state *net, uint32_t sale, const hf_feed_entry *entry)
{
    subject *s = net->subjects.count < UINT32_MAX ? vector_push(&net->subjects, sizeof *s) : NULL;
    if (!s)
        return false;
    if (kind_has_hold(entry->kind))
        *s = (subject){entry->hold.id, sale, OF_HOLD};
    else if (entry->kind == HF_FEED_LIMIT)
        *s = (subject){(uint64_t)entry->scope << 32 | entry->id, sale, OF_LIMIT};
    else if (entry->kind == HF_FEED_BUNDLE)
        *s = (subject){entry->hold.id, sale, OF_LINK};
    else if (entry->kind == HF_FEED_ASSIGN)
        *s = (subject){entry->id, sale, OF_CHANNEL};
    else
        *s = (subject){entry->id, sale, entry->kind == HF_FEED_MERGE ? OF_MERGE : OF_BLOCK};
    return true;
}

static uint64_t hash_of(const subject *s)
{
    return XXH3_64bits(s, sizeof *s);
}

/* Goes from the last entry to the first, so an entry stands if its subject is new. A slot of the
 * open-addressed table has the high half of a hash, and the entry's index plus 1. */
bool hfi_store_net_resolve(net_state *net)
{
    const subject *subjects = net->subjects.items;
    const size_t count = net->subjects.count;
    size_t mask = 1;
    while (mask < count + count / 2)
        mask = mask * 2 + 1;
    uint64_t *slots = calloc(mask + 1, sizeof *slots);
    net->standing = calloc(count / 64 + 1, sizeof *net->standing);
    const bool have_memory = slots && net->standing;
    for (size_t i = count; have_memory && i-- > 0;) {
        if (i >= PREFETCH_DISTANCE)
            __builtin_prefetch(&slots[hash_of(&subjects[i - PREFETCH_DISTANCE]) & mask], 1);
        const uint64_t hash = hash_of(&subjects[i]);
        size_t at = hash & mask;
        while (slots[at] &&
               (slots[at] >> 32 != hash >> 32 ||
                memcmp(&subjects[(uint32_t)slots[at] - 1], &subjects[i], sizeof(subject)) != 0))
            at = (at + 1) & mask;
        if (!slots[at]) {
            slots[at] = (hash >> 32 << 32) | (i + 1);
            net->standing[i / 64] |= UINT64_C(1) << i % 64;
        }
    }
    free(slots);
    vector_free(&net->subjects);
    return have_memory;
}

void hfi_store_net_free(net_state *net)
{
    vector_free(&net->subjects);
    free(net->standing);
}
