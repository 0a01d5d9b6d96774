#include "storage/tables/buyer_names.h"

#include "storage/database/database.h"
#include "storage/tables/mirror.h"

static void renew_in(const struct server *server, hf_sale *sale, bool carts_too)
{
    hf_hold hold;
    hf_hold_id id;
    for (uint64_t cursor = 0; hf_sale_next_hold(sale, &cursor, &id) == HF_OK;) {
        if (hf_sale_inspect(sale, id, &hold, NULL, 0) != HF_OK || hold.state == HF_HOLD_SOLD ||
            (hold.state == HF_HOLD_HELD && !carts_too))
            continue;
        buyer_renew(server, hold.buyer);
        mirror_keep_buyer(server, hold.buyer, wall_ms());
    }
}

void buyer_names_renew(const struct server *server)
{
    hf_store *store = database_store(server->database);
    for (hf_store_listing at = {0}; hf_store_next_sale(store, &at) == HF_OK;) {
        const struct sale_event *event = event_find(server, event_of_sale(at.name).text);
        /* Nothing else sweeps a closed event, and its notices need their names too. */
        if (!event)
            hf_sale_sweep(at.sale, SIZE_MAX);
        if (!event || event->waiting.lists > 0)
            renew_in(server, at.sale, !event);
    }
}
