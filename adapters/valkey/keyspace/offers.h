/* Makes the waiting list's offers, for HF.OFFER and for the timer of a sale with OFFERTTL. */
#ifndef HOLDFAST_VALKEY_OFFERS_H
#define HOLDFAST_VALKEY_OFFERS_H

#include "host/server.h"
#include "value/sale_object.h"

uint32_t offers_count_waiting(const sale_object *self);

/* Call it for each new entry of the waiting list. */
void offers_note_entry(sale_object *self, hf_hold_id id);

/* hf_sale_offer, with the lines in hold_lines. It adds the effects, of which there can be some even
 * if it makes no offer. No hold may be due. */
hf_status offers_make_next(sale_object *self, uint32_t ttl_ms, hf_hold *offer);

/* Makes and replicates up to `most` offers, and queues their notices. Clears `offers_due` if no
 * more can be made. */
void offers_make_due(vk_context *context, vk_string *name, sale_object *self, size_t most);

#endif
