/* Deciding a payment, once. The clerk takes notices one at a time and looks in the ledger first, so
 * a duplicate hears the first decision whatever has happened to the seats since. */
#include "api/handlers.h"
#include "api/refusals.h"
#include "fields.h"
#include "record/clerk.h"
#include "record/orders.h"
#include "record/outbox.h"
#include "record/store.h"

#include <stdio.h>

struct notice {
    struct call *call;
    const char *payment;
    uint32_t revision;
    /* What the shop says was paid for, in case the server no longer knows. */
    const char *buyer;
    struct lines lines;
};

static void enter_in_ledger(const struct notice *notice, json_t *refusal)
{
    const struct call *call = notice->call;
    store_write(call->server->store, "INSERT INTO payments VALUES (?, ?, ?, ?, ?)", "[ssIO?I]",
                call->event_name, notice->payment, (json_int_t)call->id, refusal,
                (json_int_t)wall_ms());
}

static struct answer with_repeat(struct answer answer, bool repeat)
{
    answer.body = draft_to_object(answer.body);
    json_object_set_new(answer.body, "repeat", json_boolean(repeat));
    return answer;
}

/* The payment buys nothing, now or ever. */
static struct answer refuse(const struct notice *notice, struct answer why)
{
    why.body = draft_to_object(why.body);
    json_object_update_new(why.body, json_pack("{sssi}", "title", "Gone", "status", 410));
    json_t *stored = json_deep_copy(why.body);
    enter_in_ledger(notice, stored);
    json_decref(stored);
    return with_repeat((struct answer){410, why.body}, false);
}

static struct answer sell(const struct notice *notice, struct order *order)
{
    const struct call *call = notice->call;
    snprintf(order->payment.text, sizeof order->payment.text, "%s", notice->payment);
    order_insert(call->server, call->event_name, order);
    enter_in_ledger(notice, NULL);
    hf_room *room = atomic_load(&call->event->room);
    if (room)
        hf_room_leave(room, order->hold.buyer); /* makes way for the next visitor */
    return (struct answer){200, order_describe(order, false)};
}

static struct answer repeat(const struct call *call, const json_t *entry, const struct order *order)
{
    const json_t *refusal = json_object_get(entry, "refusal");
    if ((hf_hold_id)integer_at(entry, "hold") != call->id)
        return problem(409, "payment_conflict", "This payment was sent for another hold.");
    if (!json_is_null(refusal))
        return with_repeat((struct answer){410, json_deep_copy(refusal)}, true);
    if (!order)
        return problem(500, "internal", "The ledger names an order that is missing.");
    if (order->refunded)
        return with_repeat(problem(410, "refunded", "This payment's order was refunded."), true);
    return (struct answer){200, order_describe(order, true)};
}

/* What the lapsed hold had: by its expiry notice, or else by the shop's word. */
static bool recall(const struct notice *notice, struct order *order)
{
    const struct call *call = notice->call;
    if (outbox_recall(call->server, call->event, call->id, order))
        return true;
    if (!notice->buyer)
        return false;
    snprintf(order->buyer.text, sizeof order->buyer.text, "%s", notice->buyer);
    order->lines = notice->lines;
    order->hold.revision = notice->revision == HF_ANY_REVISION ? 1 : notice->revision;
    return true;
}

static struct answer decide_late(const struct notice *notice)
{
    const struct call *call = notice->call;
    struct order order = {.id = call->id};
    bool known = recall(notice, &order);
    if (store_failed(call->server->store))
        return clerk_unavailable();
    if (!known || order.lines.count == 0)
        return refuse(notice, refusal_of_hold(HF_GONE));
    const uint32_t revision = order.hold.revision;
    if (notice->revision != HF_ANY_REVISION && notice->revision != revision)
        return refuse(notice, refusal_of_hold(HF_CHANGED));

    const struct lines asked = order.lines;
    const hf_request request = {
        .buyer = buyer_code(call->server, order.buyer.text),
        .lines = asked.at,
        .line_count = asked.count,
        .flags = HF_IGNORE_BUYER_LIMIT, /* the money is taken already */
        .granted = order.lines.at,
        .room = MAX_LINES,
    };
    hf_refusal why;
    hf_status status = hf_sale_buy(call->event->sale, &request, &order.hold, &why);
    if (status == HF_BUSY || status == HF_FULL)
        return refusal_of_hold(status); /* undecided: the notice will come again */
    if (status != HF_OK)
        return refuse(notice, refusal_of_lines(call->event, status, &asked, &why));
    order.lines.count = order.hold.line_count;
    order.hold.revision = revision;
    order.late = true;
    outbox_withdraw(call->server, call->event_name, call->id);
    return sell(notice, &order);
}

static struct answer decide(const struct notice *notice)
{
    const struct call *call = notice->call;
    hf_sale *sale = call->event->sale;
    struct order order = {.id = call->id};
    hf_status status = hf_sale_confirm(sale, call->id, notice->revision, &order.hold);
    if (status == HF_GONE)
        return decide_late(notice);
    if (status == HF_INVALID)
        return refuse(notice, problem(410, "empty", "The hold has nothing in it."));
    if (status != HF_OK)
        return refuse(notice, refusal_of_hold(status));
    if (order.hold.repeat) /* the engine's own id for a late payment's order */
        return refuse(notice, refusal_of_hold(HF_ALREADY_SOLD));

    /* Only this thread changes a sold hold, so these are the lines that were confirmed. */
    hf_sale_inspect(sale, call->id, &order.hold, order.lines.at, MAX_LINES);
    order.lines.count = order.hold.line_count;
    order.buyer = buyer_name(call->server, order.hold.buyer);
    return sell(notice, &order);
}

static bool read_notice(struct call *call, struct notice *notice)
{
    hf_error *error = &call->error;
    fields_require(error, call->body, "payment");
    notice->call = call;
    notice->payment = field_name(error, call->body, "payment");
    notice->revision = field_revision(error, call->body);
    notice->buyer = field_name(error, call->body, "buyer");
    if (lines_read(call->body, call->event, &notice->lines, error) && notice->lines.count > 0)
        fields_require(error, call->body, "buyer");
    return !failed(error);
}

struct answer payment_confirm(struct call *call)
{
    struct store *store = call->server->store;
    struct notice notice;
    if (!read_notice(call, &notice))
        return problem_with_body(call);

    struct order order;
    bool ordered = order_load(call->server, call->event_name, call->id, &order);
    json_t *entry =
        store_row(store, "SELECT hold, refusal FROM payments WHERE event = ? AND payment = ?",
                  "[ss]", call->event_name, notice.payment);
    json_t *retired = call->event ? NULL
                                  : store_row(store, "SELECT name FROM events WHERE name = ?",
                                              "[s]", call->event_name);
    struct answer answer;
    if (store_failed(store))
        answer = clerk_unavailable();
    else if (entry)
        answer = repeat(call, entry, ordered ? &order : NULL);
    else if (ordered)
        answer = refuse(&notice, problem(410, "already_paid", "Another payment bought this hold."));
    else if (retired)
        answer = refuse(&notice, problem(410, "retired", "The event is no longer on sale."));
    else
        answer = call->event ? decide(&notice) : problem_no_event(call);
    json_decref(entry);
    json_decref(retired);
    return answer;
}
