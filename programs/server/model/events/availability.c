/* The engine counts each scope (an area, a quota, the whole sale) on its own. A buyer needs units
 * in all of them at once, so here each scope's offer is capped by the capacity and the quotas. */
#include "model/events/availability.h"

#include <stdlib.h>

enum {
    SEATS_PER_PAUSE_MS = 4096,
    SCOPES_PER_PAUSE_MS = 8,
    MAX_PAUSE_MS = 4000,
};

struct offer {
    uint64_t free;
    uint64_t unsold; /* free, or in carts */
    uint64_t held, sold;
};

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static struct offer offer_of(const struct sale_event *event, hf_scope scope, uint32_t id)
{
    hf_count count = {0};
    hf_sale_estimate(event->sale, scope, id, &count);
    return (struct offer){count.free, count.limit - least(count.limit, count.sold), count.held,
                          count.sold};
}

static struct offer capped(struct offer offer, struct offer cap)
{
    offer.free = least(offer.free, cap.free);
    offer.unsold = least(offer.unsold, cap.unsold);
    return offer;
}

static void add(struct offer *sum, struct offer part)
{
    *sum = (struct offer){sum->free + part.free, sum->unsold + part.unsold, sum->held + part.held,
                          sum->sold + part.sold};
}

static struct offer within_quotas(const struct sale_event *event, uint32_t tariff,
                                  struct offer offer)
{
    const hf_tariff *drawn = &event->tariffs[tariff];
    for (uint32_t q = 0; tariff < event->tariff_count && q < drawn->quota_count; q++)
        offer = capped(offer, offer_of(event, HF_SCOPE_QUOTA, drawn->quotas[q]));
    return offer;
}

/* The most that can be had in all, given the capacity and the quotas that the tariffs draw on. */
static struct offer overall_cap(const struct sale_event *event)
{
    const struct offer sale = offer_of(event, HF_SCOPE_SALE, 0);
    if (event->tariff_count == 0)
        return sale;
    struct offer tariffs = {0}, quotas = {0};
    bool all_have_quotas = true;
    for (uint32_t t = 0; t < event->tariff_count; t++) {
        add(&tariffs, within_quotas(event, t, sale));
        all_have_quotas &= event->tariffs[t].quota_count > 0;
    }
    for (uint32_t q = 0; q < event->quota_count; q++)
        add(&quotas, offer_of(event, HF_SCOPE_QUOTA, q));
    return capped(all_have_quotas ? capped(sale, quotas) : sale, tariffs);
}

static const char *status_of(struct offer offer)
{
    return offer.free ? "available" : offer.unsold ? "in_carts" : "sold_out";
}

static json_t *describe_tariffs(const struct sale_event *event, struct offer total)
{
    json_t *tariffs = json_array();
    for (uint32_t id = 0; id <= event_last_tariff(event); id++) {
        const struct offer offer = within_quotas(event, id, total);
        json_array_append_new(tariffs,
                              json_pack("{sIsIss}", "free", (json_int_t)offer.free, "unsold",
                                        (json_int_t)offer.unsold, "status", status_of(offer)));
    }
    return tariffs;
}

static json_t *describe(struct offer offer)
{
    return json_pack("{sIsIsIss}", "free", (json_int_t)offer.free, "held", (json_int_t)offer.held,
                     "sold", (json_int_t)offer.sold, "status", status_of(offer));
}

json_t *availability_estimate(const struct sale_event *event)
{
    const struct offer cap = overall_cap(event);
    struct offer total = {0}, *sums = must(calloc(event->size.categories + 1, sizeof *sums));
    json_t *areas = json_array(), *categories = json_array(), *quotas = json_array();
    for (uint32_t id = 0; id < event->size.areas; id++) {
        hf_area area;
        uint32_t category = 0;
        hf_venue_get_area(event->venue, id, &area, &category);
        const struct offer offer = offer_of(event, HF_SCOPE_AREA, id);
        add(&total, offer);
        add(&sums[category], offer);
        json_array_append_new(areas, describe(capped(offer, cap)));
    }
    for (uint32_t id = 0; id < event->size.categories; id++)
        json_array_append_new(categories, describe(capped(sums[id], cap)));
    for (uint32_t id = 0; id < event->quota_count; id++)
        json_array_append_new(quotas, describe(capped(offer_of(event, HF_SCOPE_QUOTA, id), total)));
    free(sums);

    json_t *body = describe(capped(total, cap));
    json_object_update_new(body, json_pack("{sosososo}", "categories", categories, "areas", areas,
                                           "quotas", quotas, "tariffs",
                                           describe_tariffs(event, capped(total, cap))));
    return body;
}

void seat_letters(const struct sale_event *event, char *letters)
{
    static const char by_state[] = {
        [HF_SEAT_FREE] = 'f', [HF_SEAT_HELD] = 'h', [HF_SEAT_SOLD] = 's', [HF_SEAT_BLOCKED] = 'b'};
    const uint32_t seats = event->size.seats;
    hf_sale_seat_states(event->sale, 0, seats, (uint8_t *)letters);
    for (uint32_t seat = 0; seat < seats; seat++)
        letters[seat] = by_state[(uint8_t)letters[seat]];
}

uint64_t availability_pause_ms(const struct sale_event *event)
{
    const uint64_t scopes = (uint64_t)event->size.areas + event->size.categories +
                            event->quota_count + event->tariff_count;
    return least(scopes / SCOPES_PER_PAUSE_MS, MAX_PAUSE_MS);
}

uint64_t seat_letters_pause_ms(const struct sale_event *event)
{
    return least(event->size.seats / SEATS_PER_PAUSE_MS, MAX_PAUSE_MS);
}
