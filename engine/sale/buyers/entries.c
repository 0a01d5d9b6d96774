#include "sale/buyers/entries.h"

lookup hfi_lookup(const hf_sale *sale, uint64_t buyer, uint64_t name)
{
    lookup l;
    lookup_start(sale, buyer, name, &l);
    lookup_read(sale, &l);
    return l;
}

uint32_t hfi_entries_copy(hf_sale *sale, thread_state *thread, uint32_t from, uint32_t count,
                          uint32_t next)
{
    const call c = call_on(sale, thread);
    for (uint32_t made = 0; made < count; made++) {
        uint32_t copy = 0;
        if (from) {
            const entry *e = heap_item(sale, from);
            const uint64_t buyer = LOAD(&e->buyer, ACQUIRE), name = LOAD(&e->name, ACQUIRE);
            const entry_value value = entry_load(e);
            from = LOAD(&e->next, ACQUIRE);
            copy = entry_new(&c, buyer, name, value, next);
        }
        if (!copy) {
            hfi_entries_free(sale, thread, next, made);
            return 0;
        }
        next = copy;
    }
    return next;
}

/* It goes by count and not by where the chain ends. After a stale reading, the entry that the new
 * ones were put ahead of may be one of those very entries. */
void hfi_entries_free(hf_sale *sale, thread_state *thread, uint32_t first, uint32_t count)
{
    const call c = call_on(sale, thread);
    for (; count; count--) {
        const entry *e = heap_item(sale, first);
        const uint32_t next = LOAD(&e->next, RELAXED);
        item_free(sale, &sale->entry_supply, entry_cache(&c), first);
        first = next;
    }
}
