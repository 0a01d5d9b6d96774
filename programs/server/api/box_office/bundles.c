/* Holds lines in several events as one. This runs on the writer thread, which records the parts for
 * api/selling/payments.c. */
#include "storage/tables/bundles.h"
#include "api/box_office/carts.h"
#include "api/shared/handlers.h"
#include "api/shared/refusals.h"
#include "dispatch/identity.h"
#include "dispatch/writer_thread.h"

#include <stdio.h>
#include <stdlib.h>

/* False if the request has a fault, or the part's event is not open. */
static bool read_part(struct request *request, json_t *item, struct bundle *bundle, uint32_t number)
{
    hf_error *error = &request->error;
    struct bundle_part *part = &bundle->parts[number];
    if (!fields_known(error, item, "event " LINE_FIELDS))
        return false;
    if (!is_plain_name(text_at(item, "event")))
        return fail(error, "Each of \"parts\" needs the name of an \"event\".");
    snprintf(part->event_name, sizeof part->event_name, "%s", text_at(item, "event"));
    part->event = event_find(request->server, part->event_name);
    if (!part->event)
        return false;
    for (uint32_t before = 0; before < number; before++)
        if (bundle->parts[before].event == part->event)
            return fail(error, "The event \"%s\" is in two parts.", part->event_name);
    if (lines_read(item, part->event, &part->asked, error) && part->asked.count == 0)
        fail(error, "The part for \"%s\" has no lines.", part->event_name);
    return !failed(error);
}

/* A repeat may find its parts sold. */
static struct answer describe(const struct request *request, struct bundle *bundle, bool ttl_cut)
{
    json_t *parts = json_array();
    for (struct bundle_part *part = bundle->parts; part < bundle->parts + bundle->count; part++) {
        struct order *order = &part->order;
        const hf_hold hold = order->hold;
        json_t *described;
        if (hold.state == HF_HOLD_HELD) {
            described = cart_describe(request->server, &hold, &order->lines, NULL);
        } else if (order_load(request->server, part->event_name, hold.id, order)) {
            described = json_written_to_object(order_describe(order, true));
        } else {
            json_decref(parts);
            return problem_database_stalled();
        }
        json_object_update_new(described,
                               json_pack("{sssbso*}", "event", part->event_name, "repeat",
                                         hold.repeat, "ttl_cut", ttl_cut ? json_true() : NULL));
        json_array_append_new(parts, described);
    }
    return (struct answer){201, json_pack("{so}", "parts", parts)};
}

static uint32_t least(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static struct answer hold(struct request *request, struct bundle *bundle, hf_bundle terms)
{
    uint32_t usual_ttl_ms = MAX_LIFETIME_MS, lifetime_ms = MAX_LIFETIME_MS;
    for (uint32_t i = 0; i < bundle->count; i++) {
        usual_ttl_ms = least(usual_ttl_ms, bundle->parts[i].event->hold_ttl_ms);
        lifetime_ms = least(lifetime_ms, bundle->parts[i].event->max_lifetime_ms);
    }
    terms.ttl_ms = terms.ttl_ms ? terms.ttl_ms : usual_ttl_ms;
    const struct bundle_part *refused;
    hf_refusal why;
    const hf_status status = bundle_hold(request->server, bundle, terms, &refused, &why);
    if (status == HF_INVALID && terms.flags & HF_SAME_SEATS)
        return problem(400, "invalid",
                       "With \"same_seats\", the events must have one seat map and the parts the "
                       "same lines in \"best\".");
    if (status != HF_OK)
        return refusal_of_part(refused->event, status, &refused->asked, &why);

    const hf_hold *first = &bundle->parts[0].order.hold;
    if (first->state == HF_HOLD_SOLD && !request->after_commit)
        return (struct answer){ANSWER_AFTER_COMMIT, NULL}; /* which writes their orders */
    buyer_remember(request->server, terms.buyer, text_at(request->body, "buyer"));
    if (!first->repeat)
        bundle_insert(request->server, bundle);
    return describe(request, bundle, first->state == HF_HOLD_HELD && terms.ttl_ms > lifetime_ms);
}

struct answer bundle_create(struct request *request)
{
    hf_error *error = &request->error;
    const json_t *items = field_array(error, request->body, "parts");
    const uint32_t count = (uint32_t)json_array_size(items);
    if (count < 1 || count > HF_GROUP_MAX_PARTS)
        fail(error, "\"parts\" must have 1 to %u items.", HF_GROUP_MAX_PARTS);
    hf_bundle terms = {.key = request->key.text[0] ? keyed_hash(request->server, request->key.text)
                                                   : 0};
    terms.ttl_ms = field_number(error, request->body, "ttl_ms", 1, MAX_LIFETIME_MS, 0);
    terms.flags = field_flag(error, request->body, "same_seats") ? HF_SAME_SEATS : 0;
    struct answer answer;
    terms.buyer = identity_buyer(request, &answer);
    if (!terms.buyer)
        return answer;

    struct bundle *bundle = bundle_allocate(count);
    uint32_t read = 0;
    while (read < count && read_part(request, json_array_get(items, read), bundle, read))
        read++;
    if (failed(error))
        answer = problem_invalid(request);
    else if (read < count)
        answer = problem(404, "no_event", "No event named \"%s\" is open.",
                         bundle->parts[read].event_name);
    else
        answer = hold(request, bundle, terms);
    free(bundle);
    return answer;
}
