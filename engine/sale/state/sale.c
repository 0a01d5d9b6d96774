#include "sale/state/sale.h"

#include "base/memory.h"

void hfi_sale_free(hf_sale *sale)
{
    const hf_allocator allocator = sale->allocator;
    hf_venue_destroy(sale->venue);
    hfi_release(&allocator, sale->block, sale->block_size);
}
