/* Carts. These run on the loops and touch only the engine. */
#include "api/handlers.h"
#include "api/refusals.h"
#include "base/fields.h"
#include "dispatch/identity.h"

#include <inttypes.h>

static const struct answer pass_to_writer = {ANSWER_FROM_WRITER, NULL};

static struct answer describe(const struct request *request, int status, const hf_hold *hold,
                              struct lines *lines)
{
    const struct name buyer = buyer_name(request->server, hold->buyer);
    lines->count = hold->line_count;
    struct json_writer json;
    json_write_begin(&json);
    json_write_id(&json, "id", hold->id);
    json_write_string(&json, "state", "held");
    json_write_string(&json, "buyer", buyer.text);
    json_write_number(&json, "revision", hold->revision);
    json_write_number(&json, "ms_left", hold->ms_left);
    json_write_flag(&json, "repeat", hold->repeat);
    lines_write(lines, &json);
    return (struct answer){status, json_write_end(&json)};
}

/* Asking also renews the admission. The back end decides for itself whom it lets through. */
static bool is_admitted(const struct request *request)
{
    hf_room *room = atomic_load(&request->event->room);
    hf_visit visit;
    return request->back_end || !room ||
           (hf_room_poll(room, request->guest, &visit) == HF_OK &&
            visit.state == HF_VISIT_ADMITTED);
}

static struct answer not_admitted(void)
{
    return problem(403, "not_admitted", "The waiting room is open: join the queue first.");
}

/* Each lapse writes a row and calls the webhook, so a browser may not even shorten the time. */
static uint32_t read_ttl(struct request *request)
{
    uint32_t usual = request->event->hold_ttl_ms;
    if (!request->back_end && json_object_get(request->body, "ttl_ms"))
        fail(&request->error, "Only the shop's back end may set \"ttl_ms\".");
    return field_number(&request->error, request->body, "ttl_ms", 1, MAX_LIFETIME_MS, usual);
}

/* A hold never changes its buyer, so the answer stays true. */
static bool may_touch(const struct request *request, struct answer *refusal)
{
    hf_hold hold;
    hf_status status = request->back_end
                           ? HF_OK
                           : hf_sale_inspect(request->event->sale, request->id, &hold, NULL, 0);
    if (failed(&request->error))
        *refusal = problem_with_body(request);
    else if (status != HF_OK)
        *refusal = refusal_of_hold(status);
    else if (!request->back_end && hold.buyer != request->guest)
        *refusal = refusal_not_yours();
    else
        return true;
    return false;
}

struct answer hold_create(struct request *request)
{
    struct lines asked, granted;
    struct answer refusal;
    lines_read(request->body, request->event, &asked, &request->error);
    uint32_t ttl_ms = read_ttl(request);
    uint64_t buyer = identity_buyer(request, &refusal);
    if (!buyer)
        return refusal;
    if (!is_admitted(request))
        return not_admitted();
    /* Before the grant: the writer thread may need the name as soon as the hold lapses. */
    if (request->back_end)
        buyer_remember(request->server, buyer, text_at(request->body, "buyer"));

    const hf_request wanted = {
        .buyer = buyer,
        .key = request->key.text[0] ? keyed_hash(request->server, request->key.text) : 0,
        .ttl_ms = ttl_ms,
        .lines = asked.at,
        .line_count = asked.count,
        .granted = granted.at,
        .room = MAX_LINES,
    };
    hf_hold hold;
    hf_refusal why;
    hf_status status = hf_sale_hold(request->event->sale, &wanted, &hold, &why);
    if (status != HF_OK)
        return refusal_of_lines(request->event, status, &asked, &why);
    request->id = hold.id;
    /* A repeat may find its hold sold, and only the record may say that. */
    return hold.state == HF_HOLD_HELD ? describe(request, 201, &hold, &granted) : pass_to_writer;
}

struct answer hold_get(struct request *request)
{
    hf_hold hold;
    struct lines lines;
    if (!request->event ||
        hf_sale_inspect(request->event->sale, request->id, &hold, lines.at, MAX_LINES) != HF_OK ||
        hold.state != HF_HOLD_HELD)
        return pass_to_writer;
    if (!request->back_end && hold.buyer != request->guest)
        return refusal_not_yours();
    return describe(request, 200, &hold, &lines);
}

struct answer hold_amend(struct request *request)
{
    struct lines asked, granted;
    struct answer refusal;
    lines_read(request->body, request->event, &asked, &request->error);
    if (!json_object_get(request->body, "pools") && !json_object_get(request->body, "best"))
        fields_require(&request->error, request->body,
                       "seats"); /* nobody empties a cart by omission */
    const hf_change change = {
        .id = request->id,
        .revision = field_revision(&request->error, request->body),
        .lines = asked.at,
        .line_count = asked.count,
        .granted = granted.at,
        .room = MAX_LINES,
    };
    if (!may_touch(request, &refusal))
        return refusal;
    if (!is_admitted(request))
        return not_admitted();
    hf_hold hold;
    hf_refusal why;
    hf_status status = hf_sale_amend(request->event->sale, &change, &hold, &why);
    return status == HF_OK ? describe(request, 200, &hold, &granted)
                           : refusal_of_lines(request->event, status, &asked, &why);
}

struct answer hold_renew(struct request *request)
{
    struct answer refusal;
    uint32_t ttl_ms = read_ttl(request), ms_left;
    if (!may_touch(request, &refusal))
        return refusal;
    (void)is_admitted(request); /* a cart from before the room opened may still be kept */
    hf_status status = hf_sale_renew(request->event->sale, request->id, ttl_ms, &ms_left);
    if (status != HF_OK)
        return refusal_of_hold(status);
    return (struct answer){
        200, json_pack("{sosI}", "id", json_id(request->id), "ms_left", (json_int_t)ms_left)};
}

struct answer hold_release(struct request *request)
{
    struct answer refusal;
    uint32_t revision = field_revision(&request->error, request->body);
    if (!may_touch(request, &refusal))
        return refusal;
    hf_status status = hf_sale_release(request->event->sale, request->id, revision);
    return status == HF_OK ? (struct answer){204, NULL} : refusal_of_hold(status);
}

/* Stands in for a payment provider's notice. */
struct answer hold_pretend_to_pay(struct request *request)
{
    struct answer refusal;
    uint32_t revision = field_revision(&request->error, request->body);
    if (!may_touch(request, &refusal))
        return refusal;
    if (!request->body)
        request->body = json_object();
    json_object_set_new(request->body, "payment",
                        json_sprintf("demo-%" PRIu64 "-%u", request->id, revision));
    return pass_to_writer;
}
