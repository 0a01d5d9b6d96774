#include "model/buyers/releases.h"

hf_status release_and_remember(struct releases *releases, hf_sale *sale, hf_hold_id id,
                               uint32_t revision, bool by_back_end)
{
    /* Written first, so that whoever finds the hold gone also finds the reason. */
    _Atomic uint64_t *slot = &releases->slots[id % RELEASE_SLOTS];
    uint64_t entry = id * 2 + by_back_end;
    const uint64_t before = atomic_exchange(slot, entry);
    const hf_status status = hf_sale_release(sale, id, revision);
    if (status != HF_OK)
        atomic_compare_exchange_strong(slot, &entry, before);
    return status;
}

const char *released_by(const struct releases *releases, hf_hold_id id)
{
    const uint64_t entry = atomic_load(&releases->slots[id % RELEASE_SLOTS]);
    if (id == 0 || entry / 2 != id)
        return NULL;
    return entry % 2 ? "back_end" : "buyer";
}
