#include "keyspace/offers.h"

#include "keyspace/effects.h"
#include "value/lines.h"

uint32_t offers_count_waiting(const sale_object *self)
{
    hf_sale_stats stats;
    hf_sale_get_stats(self->sale, &stats);
    return stats.waiting;
}

hf_status offers_make_next(sale_object *self, uint32_t ttl_ms, hf_hold *offer)
{
    const hf_status status =
        hf_sale_offer(self->sale, ttl_ms, offer, hold_lines, HF_SALE_MAX_LINES);
    if (status == HF_OK) {
        effect_end(self, offer->key);
        effect_hold(self, offer);
    }
    return status;
}

void offers_make_due(vk_context *context, vk_string *name, sale_object *self, size_t most)
{
    hf_hold offer;
    for (; most && offers_make_next(self, self->own.offer_ttl_ms, &offer) == HF_OK; most--) {
        const stored_hold notice = stored_hold_at(&offer, hold_lines, self->clock_ms);
        put_stored_hold(effect_add(self, ENTRY_OFFER), &notice);
        sale_object_add_notice(self, TOPIC_OFFERS, &notice);
        if (effects_are_large())
            effects_send(context, name);
    }
    effects_send(context, name);
    self->offers_due = most == 0;
}
