/* Look-up by name: one open-addressed hash table for categories, areas and seats.
 *
 * Each is entered under its name without its category. When several have the same name, each of
 * those is also entered under its name with its category. A name takes one slot however many have
 * it, so duplicates do not make probing slower. */
#include "venue/store.h"

#include "base/memory.h"

#include <string.h>

typedef enum name_kind {
    NO_NAME,
    CATEGORY_NAME,
    SEATED_AREA_NAME,
    POOL_NAME,
    SEAT_NAME,
} name_kind;

typedef struct full_name {
    name_kind kind;
    const char *section; /* or a category's own name */
    const char *row, *label;
    const char *category; /* NULL: any */
} full_name;

typedef struct name_slot {
    uint32_t hash;
    uint32_t id : 24; /* of the first that has this name */
    uint32_t kind : 3;
    uint32_t with_category : 1;
    uint32_t shared : 1;
} name_slot;

_Static_assert(HF_VENUE_MAX_SEATS <= 1U << 24, "a seat's number must fit a slot");

enum {
    FIRST_SLOTS = 32,
    ID_MASK = 0xffffff
};

static full_name name_of(const hf_venue *venue, name_kind kind, uint32_t id)
{
    if (kind == CATEGORY_NAME)
        return (full_name){kind, *category_at(venue, id), "", "", ""};
    if (kind != SEAT_NAME) {
        const hf_area *area = &area_at(venue, id)->shown;
        return (full_name){kind, area->section, "", "", area->category};
    }
    const venue_row *row = row_at(venue, *seat_row_at(venue, id));
    const hf_area *area = &area_at(venue, row->area)->shown;
    return (full_name){kind, area->section, row->name, place_at(venue, id)->label, area->category};
}

static uint64_t hash_more(const hf_venue *venue, uint64_t hash, const char *text)
{
    const hash_secret chained = {venue->secret.k0 ^ hash, venue->secret.k1};
    return hfi_hash_bytes(&chained, text, strlen(text));
}

/* The part that all the seats of a row have in common. */
static uint64_t hash_row(const hf_venue *venue, const full_name *name)
{
    return hash_more(venue, hash_more(venue, name->kind, name->section), name->row);
}

static uint64_t hash_without_category(const hf_venue *venue, const full_name *name)
{
    return hash_more(venue, hash_row(venue, name), name->label);
}

static bool slot_bears(const hf_venue *venue, name_slot slot, const full_name *name)
{
    if (slot.kind != name->kind || slot.with_category != (name->category != NULL))
        return false;
    const full_name own = name_of(venue, name->kind, slot.id);
    return strcmp(own.label, name->label) == 0 && strcmp(own.row, name->row) == 0 &&
           strcmp(own.section, name->section) == 0 &&
           (!name->category || strcmp(own.category, name->category) == 0);
}

/* The name's slot, or the empty one where it belongs. */
static name_slot *probe(const hf_venue *venue, const full_name *name, uint64_t hash)
{
    name_slot *slots = venue->names.memory;
    const size_t mask = venue->names.bytes / sizeof *slots - 1;
    for (size_t at = (uint32_t)hash & mask;; at = (at + 1) & mask)
        if (slots[at].kind == NO_NAME ||
            (slots[at].hash == (uint32_t)hash && slot_bears(venue, slots[at], name)))
            return &slots[at];
}

bool hfi_venue_reserve_names(hf_venue *venue, uint32_t things)
{
    /* An addition can take two slots: the first to repeat a name is entered with its category, and
     * so is the earlier bearer of the name. */
    const size_t needed = venue->name_count + (size_t)things * 2;
    const size_t old_count = venue->names.bytes / sizeof(name_slot);
    size_t count = old_count ? old_count : FIRST_SLOTS;
    while (needed > count / 4 * 3)
        count *= 2;
    if (count == old_count)
        return true;
    name_slot *slots = hfi_allocate(&venue->allocator, count * sizeof *slots);
    if (!slots)
        return false;
    const name_slot *old = venue->names.memory;
    for (size_t i = 0; i < old_count; i++) {
        if (old[i].kind == NO_NAME)
            continue;
        size_t at = old[i].hash & (count - 1);
        while (slots[at].kind != NO_NAME)
            at = (at + 1) & (count - 1);
        slots[at] = old[i];
    }
    hfi_release(&venue->allocator, venue->names.memory, venue->names.bytes);
    venue->bytes += count * sizeof *slots - venue->names.bytes;
    venue->names = (block){slots, count * sizeof *slots};
    return true;
}

/* Enters `id` under the name, or marks the name as shared if it is there. Returns what the slot
 * held before. */
static name_slot file_under(hf_venue *venue, const full_name *name, uint64_t hash, uint32_t id)
{
    name_slot *slot = probe(venue, name, hash);
    const name_slot before = *slot;
    if (before.kind == NO_NAME) {
        *slot = (name_slot){(uint32_t)hash, id & ID_MASK, name->kind & 7U, name->category != NULL,
                            false};
        venue->name_count++;
    } else {
        slot->shared = true;
    }
    return before;
}

static void file_with_category(hf_venue *venue, name_kind kind, uint64_t hash, uint32_t id)
{
    const full_name name = name_of(venue, kind, id);
    file_under(venue, &name, hash_more(venue, hash, name.category), id);
}

static void file_thing(hf_venue *venue, full_name name, uint64_t hash, uint32_t id)
{
    name.category = NULL;
    const name_slot before = file_under(venue, &name, hash, id);
    if (before.kind == NO_NAME)
        return;
    if (!before.shared)
        file_with_category(venue, name.kind, hash, before.id);
    file_with_category(venue, name.kind, hash, id);
}

void hfi_venue_index_category(hf_venue *venue, uint32_t category)
{
    const full_name name = name_of(venue, CATEGORY_NAME, category);
    file_thing(venue, name, hash_without_category(venue, &name), category);
}

void hfi_venue_index_area(hf_venue *venue, uint32_t area)
{
    const name_kind kind = area_at(venue, area)->shown.pooled ? POOL_NAME : SEATED_AREA_NAME;
    const full_name name = name_of(venue, kind, area);
    file_thing(venue, name, hash_without_category(venue, &name), area);
}

void hfi_venue_index_row(hf_venue *venue, uint32_t row)
{
    const span seats = row_at(venue, row)->seats;
    full_name name = name_of(venue, SEAT_NAME, seats.first);
    const uint64_t row_hash = hash_row(venue, &name);
    for (uint32_t seat = seats.first; seat < seats.end; seat++) {
        name.label = place_at(venue, seat)->label;
        file_thing(venue, name, hash_more(venue, row_hash, name.label), seat);
    }
}

static hf_status find(const hf_venue *venue, full_name name, const char *category, uint32_t *id)
{
    if (!venue || !id)
        return HF_INVALID;
    if (!venue->names.memory)
        return HF_NOT_FOUND;
    const uint64_t hash = hash_without_category(venue, &name);
    const name_slot *slot = probe(venue, &name, hash);
    if (category && slot->shared) {
        name.category = category;
        slot = probe(venue, &name, hash_more(venue, hash, category));
    }
    if (slot->kind == NO_NAME ||
        (category && strcmp(name_of(venue, name.kind, slot->id).category, category) != 0))
        return HF_NOT_FOUND;
    if (slot->shared)
        return HF_INVALID;
    *id = slot->id;
    return HF_OK;
}

hf_status hf_venue_find_category(const hf_venue *venue, const char *name, uint32_t *category)
{
    const full_name wanted = {CATEGORY_NAME, name_or_empty(name), "", "", NULL};
    return find(venue, wanted, NULL, category);
}

hf_status hf_venue_find_area(const hf_venue *venue, const char *section, const char *category,
                             bool pooled, uint32_t *area)
{
    const name_kind kind = pooled ? POOL_NAME : SEATED_AREA_NAME;
    return find(venue, (full_name){kind, name_or_empty(section), "", "", NULL}, category, area);
}

hf_status hf_venue_find_seat(const hf_venue *venue, const char *section, const char *category,
                             const char *row, const char *label, uint32_t *seat)
{
    const full_name wanted = {SEAT_NAME, name_or_empty(section), name_or_empty(row),
                              name_or_empty(label), NULL};
    return find(venue, wanted, category, seat);
}
