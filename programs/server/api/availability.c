/* The engine counts each scope alone. A buyer needs room in all of them at once, so here what a
 * scope offers is capped by the capacity and by the tariffs' quotas. */
#include "api/availability.h"

#include "api/handlers.h"

#include <stdlib.h>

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

static struct offer overall_cap(const struct sale_event *event)
{
    const struct offer sale = offer_of(event, HF_SCOPE_SALE, 0);
    if (event->tariff_count == 0)
        return sale;
    struct offer tariffs = {0}, quotas = {0};
    bool all_have_quotas = true;
    for (uint32_t t = 0; t < event->tariff_count; t++) {
        struct offer tariff = sale;
        for (uint32_t q = 0; q < event->tariffs[t].quota_count; q++)
            tariff = capped(tariff, offer_of(event, HF_SCOPE_QUOTA, event->tariffs[t].quotas[q]));
        add(&tariffs, tariff);
        all_have_quotas &= event->tariffs[t].quota_count > 0;
    }
    for (uint32_t q = 0; q < event->quota_count; q++)
        add(&quotas, offer_of(event, HF_SCOPE_QUOTA, q));
    return capped(all_have_quotas ? capped(sale, quotas) : sale, tariffs);
}

static json_t *describe(struct offer offer)
{
    const char *status = offer.free ? "available" : offer.unsold ? "in_carts" : "sold_out";
    return json_pack("{sIsIsIss}", "free", (json_int_t)offer.free, "held", (json_int_t)offer.held,
                     "sold", (json_int_t)offer.sold, "status", status);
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
    json_object_update_new(
        body, json_pack("{sososo}", "categories", categories, "areas", areas, "quotas", quotas));
    return body;
}

struct answer availability_get(struct request *request)
{
    hf_sale_sweep(request->event->sale, SIZE_MAX); /* which makes the estimate exact */
    return (struct answer){200, availability_estimate(request->event)};
}

char *seat_letters(const struct sale_event *event)
{
    static const char letters[] = {
        [HF_SEAT_FREE] = 'f', [HF_SEAT_HELD] = 'h', [HF_SEAT_SOLD] = 's', [HF_SEAT_BLOCKED] = 'b'};
    const uint32_t seats = event->size.seats;
    char *states = must(calloc((size_t)seats + 1, 1));
    hf_sale_seat_states(event->sale, 0, seats, (uint8_t *)states);
    for (uint32_t seat = 0; seat < seats; seat++)
        states[seat] = letters[(uint8_t)states[seat]];
    return states;
}

struct answer seats_get(struct request *request)
{
    char *states = seat_letters(request->event);
    json_t *body = json_pack("{ss}", "states", states);
    free(states);
    return (struct answer){200, body};
}
