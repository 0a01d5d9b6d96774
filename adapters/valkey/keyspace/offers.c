/* On its way to an offer, the engine ends the entries of parties that can no longer have one, and
 * does not say which. Replicas must be told. So a primary keeps a roll of the ids of all entries,
 * and of some that have ended, and goes through it when more entries have gone than it knows of. */
#include "keyspace/offers.h"

#include "keyspace/effects.h"
#include "value/lines.h"

uint32_t offers_count_waiting(const sale_object *self)
{
    hf_sale_stats stats;
    hf_sale_get_stats(self->sale, &stats);
    return stats.waiting;
}

void offers_note_entry(sale_object *self, hf_hold_id id)
{
    /* At this length most of the roll has ended, and it is made afresh when it is next needed. */
    if (self->roll.size / sizeof id > 2 * (size_t)self->settings.max_holds)
        self->has_roll = false;
    if (self->has_roll)
        put_fixed64(&self->roll, id);
}

static bool is_waiting(const sale_object *self, hf_hold_id id)
{
    return hf_sale_get_place(self->sale, id, NULL, NULL) == HF_OK;
}

static void make_roll(sale_object *self)
{
    self->roll.size = 0;
    hf_hold_id id;
    for (uint64_t cursor = 0; hf_sale_next_hold(self->sale, &cursor, &id) == HF_OK;)
        if (is_waiting(self, id))
            put_fixed64(&self->roll, id);
    self->has_roll = true;
}

static void call_roll(sale_object *self)
{
    buffer present = {0};
    for (reader in = {.next = self->roll.data, .left = self->roll.size}; in.left;) {
        const hf_hold_id id = get_fixed64(&in);
        put_fixed64(is_waiting(self, id) ? &present : effect_add(self, ENTRY_LEFT), id);
    }
    buffer_free(&self->roll);
    self->roll = present;
}

hf_status offers_make_next(sale_object *self, uint32_t ttl_ms, hf_hold *offer)
{
    const uint32_t waiting = offers_count_waiting(self);
    if (waiting && !self->has_roll)
        make_roll(self);
    const hf_status status =
        hf_sale_offer(self->sale, ttl_ms, offer, hold_lines, HF_SALE_MAX_LINES);
    if (status == HF_OK)
        effect_end(self, offer->key);
    if (offers_count_waiting(self) + (status == HF_OK) < waiting)
        call_roll(self);
    if (status == HF_OK)
        effect_hold(self, offer);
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
