#include "storage/tables/offering.h"

#include "model/buyers/offers.h"
#include "storage/database/database.h"
#include "storage/tables/outbox.h"

enum {
    MAX_OFFERS_AT_ONCE = 1024 /* in one event, so that payments do not wait behind them */
};

static void announce(const struct server *server, const struct sale_event *event,
                     const hf_hold *offer, const struct lines *lines)
{
    /* The name was last remembered for the entry, and must now outlast the offer. */
    buyer_renew(server, offer->buyer);
    json_t *details = lines_named(lines, NULL);
    json_object_update_new(details, json_pack("{sosI}", "entry", json_id(offer->key), "until_ms",
                                              (json_int_t)wall_ms() + offer->ms_left));
    outbox_add(server, event->name, "offered", offer, details, wall_ms());
    offers_add(event->offers, event->sale, offer);
    if (buyer_is_guest(offer->buyer)) {
        browser_carts_lock(event->browser_carts, offer->buyer);
        browser_carts_add(event->browser_carts, offer->buyer, offer->id);
        browser_carts_unlock(event->browser_carts, offer->buyer);
    }
}

static void make_due(struct sale_event *event, void *context)
{
    const struct server *server = context;
    hf_hold offer;
    struct lines lines;
    for (uint32_t made = 0; event->waiting.lists > 0 && made < MAX_OFFERS_AT_ONCE; made++) {
        if (database_failed(server->database) ||
            hf_sale_offer(event->sale, event->waiting.offer_ttl_ms, &offer, lines.at, MAX_LINES) !=
                HF_OK)
            return;
        lines.count = offer.line_count;
        announce(server, event, &offer, &lines);
    }
}

void offers_make_due(const struct server *server)
{
    events_each(server, make_due, (void *)server);
}

static bool restore_offer(const json_t *row, void *context)
{
    const struct sale_event *event = context;
    hf_hold offer;
    if (hf_sale_inspect(event->sale, (hf_hold_id)integer_at(row, "hold"), &offer, NULL, 0) == HF_OK)
        offers_add(event->offers, event->sale, &offer);
    return true;
}

bool offers_restore(const struct server *server, const struct sale_event *event)
{
    return event->waiting.lists == 0 ||
           database_each(server->database, restore_offer, (void *)event,
                         "SELECT hold FROM outbox WHERE event = ? AND kind = 'offered' "
                         "ORDER BY serial",
                         "[s]", event->name);
}
