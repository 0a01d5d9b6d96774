#include "model/buyers/holdings.h"

bool holdings_next(hf_sale *sale, uint64_t buyer, uint64_t *cursor, hf_hold *hold)
{
    for (hf_hold_id id; hf_sale_next_hold_of(sale, buyer, cursor, &id) == HF_OK;)
        if (hf_sale_inspect(sale, id, hold, NULL, 0) == HF_OK && hold->buyer == buyer)
            return true;
    return false;
}

static uint64_t mix(uint64_t digest, uint64_t value)
{
    const uint64_t product = (digest ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return product ^ product >> 32;
}

/* Sums, so that the order in which holds are met does not matter. */
struct holdings_digest holdings_digest(hf_sale *sale, uint64_t buyer)
{
    struct holdings_digest digest = {0};
    hf_hold hold;
    for (uint64_t cursor = 0; holdings_next(sale, buyer, &cursor, &hold);) {
        const uint64_t version = mix(mix(0, hold.id), hold.revision);
        if (hold.state == HF_HOLD_SOLD)
            digest.orders += version;
        else /* Age plus time left is the deadline, counted from the grant. */
            digest.carts += mix(version, hold.age_ms + hold.ms_left);
    }
    return digest;
}
