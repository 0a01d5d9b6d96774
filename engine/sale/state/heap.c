#include "sale/state/heap.h"

uint32_t hfi_supply_take(hf_sale *sale, item_supply *supply)
{
    const uint32_t item = hfi_free_list_pop(&supply->returned);
    if (item)
        return item;
    uint32_t issued = LOAD(&supply->issued, RELAXED);
    while (issued < supply->capacity)
        if (CAS(&supply->issued, &issued, issued + 1, RELAXED, RELAXED))
            return heap_grow(sale, supply->cells);
    return 0;
}
