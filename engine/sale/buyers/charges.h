/* What some lines add to a buyer's counts, or take off them: to the count of all units, and to that
 * of each tariff that has a buyer limit. As with a demand, a call makes the increases before it
 * commits and the decreases afterwards, so a count is never too low. */
#ifndef HOLDFAST_SALE_BUYERS_CHARGES_H
#define HOLDFAST_SALE_BUYERS_CHARGES_H

#include "sale/buyers/buyers.h"
#include "sale/stock/demand.h"

typedef struct charges {
    uint64_t buyer;
    bool ignores_limits;
    need *items; /* the scope of each is ALL_TARIFFS, or a tariff plus 1 */
    uint32_t count;
} charges;

enum {
    ALL_TARIFFS = 0
};

/* How many items that many lines can make; never 0. */
static inline uint32_t most_charges(const hf_sale *sale, uint32_t lines)
{
    return 1 + (!sale->has_tariff_limits     ? 0
                : lines < sale->tariff_count ? lines
                                             : sale->tariff_count);
}

static inline charges charges_new(uint64_t buyer, uint32_t flags, need *items)
{
    return (charges){buyer, (flags & HF_IGNORE_BUYER_LIMIT) != 0, items, 0};
}

/* `sign` is 1, or -1 for lines that the buyer gives up. */
void hfi_charges_add(const hf_sale *sale, charges *to, const line *lines, uint32_t count,
                     int64_t sign);

/* What a request's lines would add. `items` has room for most_charges of them. */
charges hfi_request_charges(const hf_sale *sale, const hf_request *request, need *items);

/* How many more units the buyer may have in an item's scope, which may be negative. */
int64_t hfi_charge_room(const hf_sale *sale, const charges *all, uint32_t scope);

/* Adds to the buyer's count in one scope, unless an increase would pass its limit. */
bool hfi_charge_one(const call *c, const charges *all, uint32_t scope, int64_t units);

/* Makes every increase, or else none because one would pass its limit. */
bool hfi_charges_take(const call *c, const charges *all);

/* With `sign` 1, takes back every increase. With -1, makes every decrease. */
void hfi_charges_give(const call *c, const charges *all, int64_t sign);

#endif
