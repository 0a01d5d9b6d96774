/* Carts. These handlers run on the event loops and use only the engine. */
#include "api/shared/browser_rules.h"
#include "api/shared/handlers.h"
#include "api/shared/refusals.h"
#include "base/fields.h"
#include "dispatch/idempotency.h"
#include "dispatch/identity.h"

#include <holdfast/group.h>

#include <inttypes.h>

static const struct answer pass_to_writer = {ANSWER_FROM_WRITER, NULL};

/* `ttl_cut` says that the event's lifetime allowed less time than was asked for. */
static struct answer describe(const struct request *request, int status, const hf_hold *hold,
                              struct lines *lines, bool ttl_cut)
{
    const struct name buyer = buyer_name(request->server, hold->buyer);
    lines->count = hold->line_count;
    struct json_writer json;
    json_write_begin(&json);
    json_write_id(&json, "id", hold->id);
    json_write_string(&json, "state", hold->state == HF_HOLD_WAITING ? "waiting" : "held");
    json_write_string(&json, "buyer", buyer.text);
    json_write_number(&json, "revision", hold->revision);
    json_write_number(&json, "ms_left", hold->ms_left);
    if (ttl_cut)
        json_write_flag(&json, "ttl_cut", true);
    json_write_flag(&json, "repeat", hold->repeat);
    lines_write(lines, &json);
    return (struct answer){status, json_write_end(&json)};
}

/* Each lapse writes a row and calls the webhook, so a browser may not even shorten the time. */
static uint32_t read_ttl(struct request *request)
{
    if (!request->back_end && json_object_get(request->body, "ttl_ms"))
        fail(&request->error, "Only the shop's back end may set \"ttl_ms\".");
    const struct sale_event *event = request->event;
    if (request->id && hf_sale_get_place(event->sale, request->id, NULL, NULL) == HF_OK)
        return field_number(&request->error, request->body, "ttl_ms", 1, MAX_WAIT_MS,
                            event->waiting.ttl_ms);
    return field_number(&request->error, request->body, "ttl_ms", 1, MAX_LIFETIME_MS,
                        event->hold_ttl_ms);
}

/* False, with `refusal` set, if the request has an error or the hold is another browser's. A hold
 * never changes its buyer, so a true result cannot go stale. */
static bool may_touch(const struct request *request, struct answer *refusal)
{
    hf_hold hold;
    hf_status status = request->back_end
                           ? HF_OK
                           : hf_sale_inspect(request->event->sale, request->id, &hold, NULL, 0);
    if (failed(&request->error))
        *refusal = problem_invalid(request);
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
    struct sale_event *event = request->event;
    struct lines asked, granted;
    struct answer refusal;
    lines_read(request->body, event, &asked, &request->error);
    const uint32_t ttl_ms = read_ttl(request);
    const uint64_t buyer = identity_buyer(request, &refusal);
    if (!buyer)
        return refusal;
    const hf_request wanted = {
        .buyer = buyer,
        .key = idempotency_hold_key(request, buyer),
        .ttl_ms = ttl_ms,
        .lines = asked.at,
        .line_count = asked.count,
        .granted = granted.at,
        .room = MAX_LINES,
    };
    if (!browser_begin_hold(request, &asked, wanted.key, &refusal))
        return refusal;
    hf_hold hold;
    hf_refusal why;
    struct buyer_pin pin = {.code = buyer, .name = text_at(request->body, "buyer")};
    buyer_pin(request->server, &pin);
    const hf_status status = hf_sale_hold(event->sale, &wanted, &hold, &why);
    buyer_unpin(request->server, &pin, status == HF_OK);
    browser_end_change(request, status == HF_OK ? hold.id : 0);
    if (status != HF_OK)
        return refusal_of_lines(event, status, &asked, &why);

    request->id = hold.id;
    /* A repeat may find its hold sold. That may be said only once the sale is in the database. */
    if (hold.state != HF_HOLD_HELD)
        return pass_to_writer;
    return describe(request, 201, &hold, &granted, ttl_ms > event->max_lifetime_ms);
}

struct answer hold_get(struct request *request)
{
    hf_hold hold;
    struct lines lines;
    if (!request->event ||
        hf_sale_inspect(request->event->sale, request->id, &hold, lines.at, MAX_LINES) != HF_OK ||
        hold.state == HF_HOLD_SOLD)
        return pass_to_writer;
    if (!request->back_end && hold.buyer != request->guest)
        return refusal_not_yours();
    return describe(request, 200, &hold, &lines, false);
}

struct answer hold_amend(struct request *request)
{
    struct lines asked, granted;
    struct answer refusal;
    lines_read(request->body, request->event, &asked, &request->error);
    /* Emptying a cart takes an explicit empty list. */
    if (!json_object_get(request->body, "pools") && !json_object_get(request->body, "best"))
        fields_require(&request->error, request->body, "seats");
    hf_change change = {
        .id = request->id,
        .revision = field_revision(&request->error, request->body),
        .lines = asked.at,
        .line_count = asked.count,
        .granted = granted.at,
        .room = MAX_LINES,
    };
    if (!may_touch(request, &refusal) ||
        !browser_begin_amend(request, &asked, &change.revision, &refusal))
        return refusal;
    hf_hold hold;
    hf_refusal why;
    const hf_status status = hf_sale_amend(request->event->sale, &change, &hold, &why);
    browser_end_change(request, status == HF_OK ? hold.id : 0);
    uint32_t parts;
    if (status == HF_INVALID &&
        hf_sale_get_bundle(request->event->sale, request->id, NULL, 0, &parts) == HF_OK)
        return problem(409, "in_bundle", "A part of a bundle cannot change until it is sold.");
    return status == HF_OK ? describe(request, 200, &hold, &granted, false)
                           : refusal_of_lines(request->event, status, &asked, &why);
}

struct answer hold_renew(struct request *request)
{
    struct answer refusal;
    uint32_t ttl_ms = read_ttl(request), ms_left;
    if (!may_touch(request, &refusal))
        return refusal;
    /* This renews the admission. A cart from before the waiting room opened needs none. */
    (void)browser_is_admitted(request);
    hf_status status = hf_sale_renew(request->event->sale, request->id, ttl_ms, &ms_left);
    if (status != HF_OK)
        return refusal_of_hold(status);
    return (struct answer){200, json_pack("{sosIso*}", "id", json_id(request->id), "ms_left",
                                          (json_int_t)ms_left, "ttl_cut",
                                          ms_left < ttl_ms ? json_true() : NULL)};
}

struct answer hold_release(struct request *request)
{
    struct answer refusal;
    uint32_t revision = field_revision(&request->error, request->body);
    if (!may_touch(request, &refusal))
        return refusal;
    hf_status status = release_and_remember(&request->event->releases, request->event->sale,
                                            request->id, revision, request->back_end);
    return status == HF_OK ? (struct answer){204, NULL} : refusal_of_hold(status);
}

/* Makes up a payment id, and passes the request on as a confirm. */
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
