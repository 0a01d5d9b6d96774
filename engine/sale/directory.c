#include "sale/directory.h"

static shelf *own_shelf(const call *c)
{
    return c->alone ? &c->lane->entries : NULL;
}

ALWAYS_INLINE bool read_chain(const hf_sale *sale, listing *l)
{
    l->link = LOAD(l->bucket, SEQ_CST);
    l->value = 0;
    l->depth = l->rest = 0;
    for (l->item = link_item(l->link); l->item; l->item = l->rest, l->depth++) {
        const entry *e = &sale->entries[l->item];
        if (LOAD(&e->buyer, ACQUIRE) == l->buyer && LOAD(&e->key, ACQUIRE) == l->key)
            l->value = LOAD(&e->value, ACQUIRE);
        l->rest = LOAD(&e->next, ACQUIRE);
        if (!listing_is_current(l))
            return false;
        if (l->value)
            break;
    }
    return true;
}

void hfi_listing_read(const hf_sale *sale, listing *l)
{
    while (!read_chain(sale, l)) {
    }
}

/* Entries outnumber two a record by enough for every call in flight, so this fails only while
 * thousands of threads are inside hfi_listing_write. */
ALWAYS_INLINE bool prepend(const call *c, uint32_t *first, uint64_t buyer, uint64_t key,
                           uint64_t value)
{
    const uint32_t item = shelf_take(own_shelf(c), &c->sale->entry_slab);
    if (!item)
        return false;
    entry *e = &c->sale->entries[item];
    STORE(&e->buyer, buyer, RELEASE);
    STORE(&e->key, key, RELEASE);
    STORE(&e->value, value, RELEASE);
    STORE(&e->next, *first, RELEASE);
    *first = item;
    return true;
}

/* Frees by count: if the reading was stale, the chain's tail may be one of these very entries. */
ALWAYS_INLINE void free_first(const call *c, uint32_t first, uint32_t count)
{
    for (; count; count--) {
        const uint32_t next = LOAD(&c->sale->entries[first].next, RELAXED);
        shelf_give(own_shelf(c), &c->sale->entry_slab, first);
        first = next;
    }
}

ALWAYS_INLINE bool write_chain(const call *c, const listing *l, uint64_t value, uint32_t copies)
{
    uint32_t first = l->item ? l->rest : link_item(l->link);
    uint32_t made = 0;
    for (uint32_t from = link_item(l->link); made < copies; made++) {
        const entry *e = &c->sale->entries[from];
        const uint64_t buyer = LOAD(&e->buyer, ACQUIRE), key = LOAD(&e->key, ACQUIRE);
        const uint64_t kept = LOAD(&e->value, ACQUIRE);
        from = LOAD(&e->next, ACQUIRE);
        if (!prepend(c, &first, buyer, key, kept))
            break;
    }
    if (made == copies && value)
        made += prepend(c, &first, l->buyer, l->key, value);
    uint64_t link = l->link;
    if (made != copies + (value != 0) ||
        !CAS(l->bucket, &link, link_after(link, first), SEQ_CST, RELAXED)) {
        free_first(c, first, made);
        return false;
    }
    if (l->item)
        free_first(c, link_item(l->link), copies + 1);
    return true;
}

static NEVER_INLINE bool write_deep(const call *c, const listing *l, uint64_t value)
{
    return write_chain(c, l, value, l->depth);
}

bool hfi_listing_write(const call *c, const listing *l, uint64_t value)
{
    return l->item && l->depth ? write_deep(c, l, value) : write_chain(c, l, value, 0);
}

bool hfi_buyer_add(const call *c, listing *buyer, int64_t units, uint64_t limit)
{
    for (;; hfi_listing_read(c->sale, buyer)) {
        const uint64_t total = buyer->value + (uint64_t)units;
        if (units > 0 && total > limit)
            return false;
        if (hfi_listing_write(c, buyer, total))
            return true;
    }
}
