/* Carts. These run on the loops and touch only the engine. */
#include "api/handlers.h"
#include "api/refusals.h"
#include "fields.h"
#include "http/identity.h"

#include <inttypes.h>

static const struct answer ask_the_clerk = {ANSWER_FROM_CLERK, NULL};

static struct answer describe(const struct call *call, int status, const hf_hold *hold,
                              struct lines *lines)
{
    const struct name buyer = buyer_name(call->server, hold->buyer);
    lines->count = hold->line_count;
    struct draft draft;
    draft_begin(&draft);
    draft_id(&draft, "id", hold->id);
    draft_string(&draft, "state", "held");
    draft_string(&draft, "buyer", buyer.text);
    draft_number(&draft, "revision", hold->revision);
    draft_number(&draft, "ms_left", hold->ms_left);
    draft_flag(&draft, "repeat", hold->repeat);
    lines_write(lines, &draft);
    return (struct answer){status, draft_end(&draft)};
}

/* Asking also renews the admission. The back end decides for itself whom it lets through. */
static bool is_admitted(const struct call *call)
{
    hf_room *room = atomic_load(&call->event->room);
    hf_visit visit;
    return call->back_end || !room ||
           (hf_room_poll(room, call->guest, &visit) == HF_OK && visit.state == HF_VISIT_ADMITTED);
}

static struct answer not_admitted(void)
{
    return problem(403, "not_admitted", "The waiting room is open: join the queue first.");
}

/* Each lapse writes a row and calls the webhook, so a browser may not even shorten the time. */
static uint32_t read_ttl(struct call *call)
{
    uint32_t usual = call->event->hold_ttl_ms;
    if (!call->back_end && json_object_get(call->body, "ttl_ms"))
        fail(&call->error, "Only the shop's back end may set \"ttl_ms\".");
    return field_number(&call->error, call->body, "ttl_ms", 1, MAX_LIFETIME_MS, usual);
}

/* A hold never changes its buyer, so the answer stays true. */
static bool may_touch(const struct call *call, struct answer *refusal)
{
    hf_hold hold;
    hf_status status =
        call->back_end ? HF_OK : hf_sale_inspect(call->event->sale, call->id, &hold, NULL, 0);
    if (failed(&call->error))
        *refusal = problem_with_body(call);
    else if (status != HF_OK)
        *refusal = refusal_of_hold(status);
    else if (!call->back_end && hold.buyer != call->guest)
        *refusal = refusal_not_yours();
    else
        return true;
    return false;
}

struct answer hold_create(struct call *call)
{
    struct lines asked, granted;
    struct answer refusal;
    lines_read(call->body, call->event, &asked, &call->error);
    uint32_t ttl_ms = read_ttl(call);
    uint64_t buyer = identity_buyer(call, &refusal);
    if (!buyer)
        return refusal;
    if (!is_admitted(call))
        return not_admitted();
    /* Before the grant: the clerk may need the name as soon as the hold lapses. */
    if (call->back_end)
        buyer_remember(call->server, buyer, text_at(call->body, "buyer"));

    const hf_request request = {
        .buyer = buyer,
        .key = call->key.text[0] ? keyed_hash(call->server, call->key.text) : 0,
        .ttl_ms = ttl_ms,
        .lines = asked.at,
        .line_count = asked.count,
        .granted = granted.at,
        .room = MAX_LINES,
    };
    hf_hold hold;
    hf_refusal why;
    hf_status status = hf_sale_hold(call->event->sale, &request, &hold, &why);
    if (status != HF_OK)
        return refusal_of_lines(call->event, status, &asked, &why);
    call->id = hold.id;
    /* A repeat may find its hold sold, and only the record may say that. */
    return hold.state == HF_HOLD_HELD ? describe(call, 201, &hold, &granted) : ask_the_clerk;
}

struct answer hold_get(struct call *call)
{
    hf_hold hold;
    struct lines lines;
    if (!call->event ||
        hf_sale_inspect(call->event->sale, call->id, &hold, lines.at, MAX_LINES) != HF_OK ||
        hold.state != HF_HOLD_HELD)
        return ask_the_clerk;
    if (!call->back_end && hold.buyer != call->guest)
        return refusal_not_yours();
    return describe(call, 200, &hold, &lines);
}

struct answer hold_amend(struct call *call)
{
    struct lines asked, granted;
    struct answer refusal;
    lines_read(call->body, call->event, &asked, &call->error);
    if (!json_object_get(call->body, "pools") && !json_object_get(call->body, "best"))
        fields_require(&call->error, call->body, "seats"); /* nobody empties a cart by omission */
    const hf_change change = {
        .id = call->id,
        .revision = field_revision(&call->error, call->body),
        .lines = asked.at,
        .line_count = asked.count,
        .granted = granted.at,
        .room = MAX_LINES,
    };
    if (!may_touch(call, &refusal))
        return refusal;
    if (!is_admitted(call))
        return not_admitted();
    hf_hold hold;
    hf_refusal why;
    hf_status status = hf_sale_amend(call->event->sale, &change, &hold, &why);
    return status == HF_OK ? describe(call, 200, &hold, &granted)
                           : refusal_of_lines(call->event, status, &asked, &why);
}

struct answer hold_renew(struct call *call)
{
    struct answer refusal;
    uint32_t ttl_ms = read_ttl(call), ms_left;
    if (!may_touch(call, &refusal))
        return refusal;
    (void)is_admitted(call); /* a cart from before the room opened may still be kept */
    hf_status status = hf_sale_renew(call->event->sale, call->id, ttl_ms, &ms_left);
    if (status != HF_OK)
        return refusal_of_hold(status);
    return (struct answer){
        200, json_pack("{sosI}", "id", json_id(call->id), "ms_left", (json_int_t)ms_left)};
}

struct answer hold_release(struct call *call)
{
    struct answer refusal;
    uint32_t revision = field_revision(&call->error, call->body);
    if (!may_touch(call, &refusal))
        return refusal;
    hf_status status = hf_sale_release(call->event->sale, call->id, revision);
    return status == HF_OK ? (struct answer){204, NULL} : refusal_of_hold(status);
}

/* Stands in for a payment provider's notice. */
struct answer hold_pretend_to_pay(struct call *call)
{
    struct answer refusal;
    uint32_t revision = field_revision(&call->error, call->body);
    if (!may_touch(call, &refusal))
        return refusal;
    if (!call->body)
        call->body = json_object();
    json_object_set_new(call->body, "payment",
                        json_sprintf("demo-%" PRIu64 "-%u", call->id, revision));
    return ask_the_clerk;
}
