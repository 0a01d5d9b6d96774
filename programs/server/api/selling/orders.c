/* Sold holds: reading, refunding, exchanging and consuming them. These run on the writer thread. */
#include "api/selling/orders.h"

#include "api/shared/handlers.h"
#include "api/shared/refusals.h"
#include "base/fields.h"
#include "dispatch/writer_thread.h"
#include "storage/database/database.h"
#include "storage/tables/history.h"

hf_status order_find(const struct request *request, hf_hold_id id, struct order *order)
{
    if (order_load(request->server, request->event_name, id, order))
        return HF_OK;
    if (database_failed(request->server->database))
        return HF_BUSY;
    hf_hold hold;
    if (!request->event || hf_sale_inspect(request->event->sale, id, &hold, NULL, 0) != HF_OK)
        return HF_GONE;
    /* A hold that is sold but has no order gets one with the next commit. */
    return hold.state == HF_HOLD_SOLD ? HF_BUSY : HF_NOT_SOLD;
}

struct answer refusal_of_order(hf_status status)
{
    return status == HF_BUSY ? problem_database_stalled() : refusal_of_hold(status);
}

struct answer refusal_of_ended_order(const struct order *order)
{
    const char *state = order_state(order);
    return problem(410, state, "This order was %s.", order->lines.count > 0 ? state : "passed on");
}

static struct answer describe(const struct order *order, bool repeat)
{
    return (struct answer){200, order_describe(order, repeat)};
}

struct answer order_get(struct request *request)
{
    struct order order;
    hf_status status = order_find(request, request->id, &order);
    if (status != HF_OK)
        return refusal_of_order(status);
    if (!request->back_end && order.hold.buyer != request->guest)
        return refusal_not_yours();
    /* A POST comes here when it repeats the request for a hold that has since been sold. */
    return describe(&order, request->route->method == HTTP_POST);
}

/* A retired event has no sale, so its order is written here. */
static void rewrite(const struct request *request, const struct order *order)
{
    order_update(request->server, request->event_name, order);
    for (uint32_t i = 0; !order->refunded && i < order->lines.count; i++)
        if (order->lines.at[i].kind == HF_LINE_SEAT)
            order_add_seat(request->server, request->event_name, order->id, order->lines.at[i].id);
}

/* Others can hold what is given back at once, but no sale of it is durable before this is. */
static struct answer shrink(const struct request *request, struct order *order,
                            const struct lines *left, const char *kind)
{
    const hf_change change = {.id = order->hold.id,
                              .revision = HF_ANY_REVISION,
                              .lines = left->at,
                              .line_count = left->count,
                              .flags = HF_IGNORE_BUYER_LIMIT};
    const struct lines before = order->lines;
    order->refunded = left->count == 0;
    if (!order->refunded)
        order->lines = *left;
    order->hold.revision++;
    hf_status status = HF_OK;
    hf_hold changed;
    struct answer refusal;
    if (request->event && order->refunded)
        status = hf_sale_cancel(request->event->sale, change.id, HF_ANY_REVISION);
    else if (request->event)
        status = hf_sale_exchange(request->event->sale, &change, &changed, NULL);
    else if (event_is_retired(request, &refusal))
        rewrite(request, order);
    else
        return refusal;
    if (status != HF_OK)
        return refusal_of_hold(status);
    history_add(request->server, request->event_name, order->id,
                (struct order_change){kind, &before, left, 0});
    return describe(order, false);
}

static bool is_stale(const struct order *order, uint32_t revision)
{
    return revision != HF_ANY_REVISION && revision != order->hold.revision;
}

struct answer order_refund(struct request *request)
{
    struct lines back;
    const bool names_tariffs = json_object_get(request->body, "tariffs") != NULL;
    const uint32_t revision = field_revision(&request->error, request->body);
    if (!lines_read_part(request->body, request->event, &back, &request->error))
        return problem_invalid(request);
    struct order order;
    hf_status status = order_find(request, request->id, &order);
    if (status != HF_OK)
        return refusal_of_order(status);
    if (!order.refunded && order_has_ended(&order))
        return refusal_of_ended_order(&order);
    if (!order.refunded && is_stale(&order, revision))
        return refusal_of_hold(HF_CHANGED);

    struct lines left = order.lines;
    if (back.count == 0)
        left.count = 0;
    else if (!lines_subtract(&left, &back, names_tariffs))
        return problem(409, "not_in_order", "The order does not have all of that.");
    return order.refunded ? describe(&order, true) : shrink(request, &order, &left, "refunded");
}

struct answer order_exchange(struct request *request)
{
    struct lines asked;
    const uint32_t revision = field_revision(&request->error, request->body);
    if (lines_read(request->body, request->event, &asked, &request->error) && asked.count == 0)
        fail(&request->error,
             "Name all that the order is to have. To give it all back, refund it.");
    if (failed(&request->error))
        return problem_invalid(request);
    struct order order;
    hf_status status = order_find(request, request->id, &order);
    if (status != HF_OK)
        return refusal_of_order(status);
    if (order_has_ended(&order))
        return refusal_of_ended_order(&order);
    if (is_stale(&order, revision))
        return refusal_of_hold(HF_CHANGED);

    struct lines dropped = order.lines;
    /* An exchange that takes nothing new is handled as a refund of the rest. */
    if (lines_subtract(&dropped, &asked, true))
        return dropped.count > 0 ? shrink(request, &order, &asked, "exchanged")
                                 : describe(&order, true);

    const struct lines before = order.lines;
    const hf_change change = {
        .id = order.hold.id,
        .revision = HF_ANY_REVISION,
        .lines = asked.at,
        .line_count = asked.count,
        .granted = order.lines.at,
        .room = MAX_LINES,
    };
    hf_hold changed;
    hf_refusal why;
    status = hf_sale_exchange(request->event->sale, &change, &changed, &why);
    if (status != HF_OK)
        return refusal_of_lines(request->event, status, &asked, &why);
    order.lines.count = changed.line_count;
    history_add(request->server, request->event_name, order.id,
                (struct order_change){"exchanged", &before, &order.lines, 0});
    order.hold.revision++;
    return describe(&order, false);
}

struct answer order_consume(struct request *request)
{
    const uint32_t revision = field_revision(&request->error, request->body);
    if (failed(&request->error))
        return problem_invalid(request);
    struct order order;
    hf_status status = order_find(request, request->id, &order);
    if (status != HF_OK)
        return refusal_of_order(status);
    if (order_has_ended(&order))
        return order.consumed ? describe(&order, true) : refusal_of_ended_order(&order);
    status = is_stale(&order, revision)
                 ? HF_CHANGED
                 : hf_sale_consume(request->event->sale, order.hold.id, HF_ANY_REVISION);
    if (status != HF_OK)
        return refusal_of_hold(status);
    history_add(request->server, request->event_name, order.id,
                (struct order_change){"consumed", &order.lines, &(struct lines){0}, 0});
    order.consumed = true;
    order.hold.revision++;
    return describe(&order, false);
}
