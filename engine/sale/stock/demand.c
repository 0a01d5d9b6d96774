#include "sale/stock/demand.h"

#include <string.h>

uint32_t hfi_needs_from(const need *needs, uint32_t count, uint32_t scope)
{
    uint32_t low = 0, high = count;
    while (low < high) {
        const uint32_t middle = (low + high) / 2;
        if (needs[middle].scope < scope)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t hfi_needs_insert(need *needs, uint32_t count, uint32_t scope, int64_t units)
{
    const uint32_t at = hfi_needs_from(needs, count, scope);
    if (at < count && needs[at].scope == scope) {
        needs[at].units += units;
        return count;
    }
    memmove(&needs[at + 1], &needs[at], (count - at) * sizeof *needs);
    needs[at] = (need){scope, NOT_TAKEN, units};
    return count + 1;
}
