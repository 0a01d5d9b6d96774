#include "sale/group/mirror.h"

enum {
    FEWEST_SLOTS = 16
};

bool hfi_mirror_reserve_holds(mirror *m, size_t more)
{
    size_t count = m->slot_count ? m->slot_count : FEWEST_SLOTS;
    while (count < 2 * (m->used_slots + more))
        count *= 2;
    if (count == m->slot_count)
        return true;
    mirror_slot *slots = hfi_allocate(m->allocator, count * sizeof *slots);
    if (!slots)
        return false;
    const mirror old = *m;
    m->slots = slots;
    m->slot_count = count;
    for (size_t i = 0; i < old.slot_count; i++)
        if (old.slots[i].id)
            *mirror_find(m, entry_sale(mirror_entry(m, old.slots[i].at)), old.slots[i].id) =
                old.slots[i];
    hfi_release(m->allocator, old.slots, old.slot_count * sizeof *slots);
    return true;
}

/* The table probes linearly, so later slots of the same run may have to move into the hole. */
void hfi_mirror_remove(mirror *m, mirror_slot *slot)
{
    uint64_t *words = mirror_entry(m, slot->at);
    entry_set_kind(words, MIRROR_GARBAGE);
    m->live_words -= entry_words(words);
    m->used_slots--;
    const size_t mask = m->slot_count - 1;
    size_t hole = (size_t)(slot - m->slots);
    for (size_t i = (hole + 1) & mask; m->slots[i].id; i = (i + 1) & mask) {
        const size_t home =
            mirror_home(m, entry_sale(mirror_entry(m, m->slots[i].at)), m->slots[i].id);
        if (((i - home) & mask) >= ((i - hole) & mask)) {
            m->slots[hole] = m->slots[i];
            hole = i;
        }
    }
    m->slots[hole].id = 0;
}

void hfi_mirror_squeeze(mirror *m)
{
    if (m->words.count <= 2 * m->live_words)
        return;
    size_t end = 0;
    for (size_t at = 0, size; end < m->live_words; at += size) {
        const uint64_t *words = mirror_entry(m, at);
        size = entry_words(words);
        if (entry_kind(words) < MIRROR_HOLD || entry_kind(words) == MIRROR_GARBAGE)
            continue;
        if (at != end) {
            mirror_find(m, entry_sale(words), words[WORD_SUBJECT])->at = end;
            memmove(mirror_entry(m, end), words, size * sizeof *words);
        }
        end += size;
    }
    m->words.count = end;
}

void hfi_mirror_release(mirror *m)
{
    array_release(&m->words, m->allocator);
    hfi_release(m->allocator, m->slots, m->slot_count * sizeof *m->slots);
    *m = (mirror){.allocator = m->allocator};
}
