/* Sold holds: reading, refunding and exchanging them. These run on the clerk. */
#include "record/orders.h"
#include "api/handlers.h"
#include "api/refusals.h"
#include "fields.h"
#include "record/clerk.h"
#include "record/store.h"

/* HF_OK, or why there is no such order. */
static hf_status find(const struct call *call, struct order *order)
{
    if (order_load(call->server, call->event_name, call->id, order))
        return HF_OK;
    if (store_failed(call->server->store))
        return HF_BUSY;
    hf_hold hold;
    if (!call->event || hf_sale_inspect(call->event->sale, call->id, &hold, NULL, 0) != HF_OK)
        return HF_GONE;
    /* Sold with no order: its payment is waiting for the database to recover. */
    return hold.state == HF_HOLD_HELD ? HF_NOT_SOLD : HF_BUSY;
}

static struct answer no_order(hf_status status)
{
    return status == HF_BUSY ? clerk_unavailable() : refusal_of_hold(status);
}

static struct answer describe(const struct order *order, bool repeat)
{
    return (struct answer){200, order_describe(order, repeat)};
}

struct answer order_get(struct call *call)
{
    struct order order;
    hf_status status = find(call, &order);
    if (status != HF_OK)
        return no_order(status);
    if (!call->back_end && order.hold.buyer != call->guest)
        return refusal_not_yours();
    return describe(&order, call->key.text[0] != '\0');
}

/* Writes what is left of the order. The engine hears of it only after the commit, so that nothing
 * refunded is on sale before the refund is durable. */
static struct answer shrink(const struct call *call, struct order *order, const struct lines *left)
{
    order->refunded = left->count == 0;
    if (!order->refunded)
        order->lines = *left;
    order->hold.revision++;
    order_update(call->server, call->event_name, order);
    clerk_give_back_after_commit(call, order->hold.id, left);
    return describe(order, false);
}

static bool read_change(struct call *call, struct lines *lines, uint32_t *revision)
{
    *revision = field_revision(&call->error, call->body);
    return lines_read(call->body, call->event, lines, &call->error);
}

static bool is_stale(const struct order *order, uint32_t revision)
{
    return revision != HF_ANY_REVISION && revision != order->hold.revision;
}

struct answer order_refund(struct call *call)
{
    struct lines back;
    uint32_t revision;
    bool partial = json_object_get(call->body, "seats") || json_object_get(call->body, "pools");
    if (read_change(call, &back, &revision) && partial && back.count == 0)
        fail(&call->error, "Name what to refund, or omit \"seats\" and \"pools\" to refund all.");
    if (failed(&call->error))
        return problem_with_body(call);
    struct order order;
    hf_status status = find(call, &order);
    if (status != HF_OK)
        return no_order(status);
    if (order.refunded)
        return describe(&order, true);
    if (is_stale(&order, revision))
        return refusal_of_hold(HF_CHANGED);

    struct lines left = order.lines;
    if (!partial)
        left.count = 0;
    else if (!lines_subtract(&left, &back, false))
        return problem(409, "not_in_order", "The order does not have all of that.");
    return shrink(call, &order, &left);
}

struct answer order_exchange(struct call *call)
{
    struct lines asked;
    uint32_t revision;
    if (read_change(call, &asked, &revision) && asked.count == 0)
        fail(&call->error, "Name all that the order is to have. To give it all back, refund it.");
    if (failed(&call->error))
        return problem_with_body(call);
    struct order order;
    hf_status status = find(call, &order);
    if (status != HF_OK)
        return no_order(status);
    if (order.refunded)
        return problem(410, "refunded", "This order was refunded.");
    if (is_stale(&order, revision))
        return refusal_of_hold(HF_CHANGED);

    struct lines dropped = order.lines;
    if (lines_subtract(&dropped, &asked, true)) /* it takes nothing new, so it is a refund */
        return dropped.count > 0 ? shrink(call, &order, &asked) : describe(&order, true);

    /* Others can hold the dropped seats at once, but any sale of them is written after this. */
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
    status = hf_sale_exchange(call->event->sale, &change, &changed, &why);
    if (status != HF_OK)
        return refusal_of_lines(call->event, status, &asked, &why);
    order.lines.count = changed.line_count;
    order.hold.revision++;
    order_update(call->server, call->event_name, &order);
    return describe(&order, false);
}
