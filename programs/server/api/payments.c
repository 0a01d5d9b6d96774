/* Deciding a payment, once. The writer thread takes notices one at a time and looks in the ledger
 * first, so a duplicate hears the first decision whatever has happened to the seats since. */
#include "api/handlers.h"
#include "api/refusals.h"
#include "base/fields.h"
#include "dispatch/writer_thread.h"
#include "storage/database.h"
#include "storage/orders.h"
#include "storage/outbox.h"

#include <stdio.h>

struct notice {
    struct request *request;
    const char *payment;
    uint32_t revision;
    /* What the shop says was paid for, in case the server no longer knows. */
    const char *buyer;
    struct lines lines;
};

static void enter_in_ledger(const struct notice *notice, json_t *refusal)
{
    const struct request *request = notice->request;
    database_write(request->server->database, "INSERT INTO payments VALUES (?, ?, ?, ?, ?)",
                   "[ssIO?I]", request->event_name, notice->payment, (json_int_t)request->id,
                   refusal, (json_int_t)wall_ms());
}

static struct answer with_repeat(struct answer answer, bool repeat)
{
    answer.body = json_written_to_object(answer.body);
    json_object_set_new(answer.body, "repeat", json_boolean(repeat));
    return answer;
}

/* The payment buys nothing, now or ever. */
static struct answer refuse(const struct notice *notice, struct answer why)
{
    why.body = json_written_to_object(why.body);
    json_object_update_new(why.body, json_pack("{sssi}", "title", "Gone", "status", 410));
    json_t *stored = json_deep_copy(why.body);
    enter_in_ledger(notice, stored);
    json_decref(stored);
    return with_repeat((struct answer){410, why.body}, false);
}

static struct answer sell(const struct notice *notice, struct order *order)
{
    const struct request *request = notice->request;
    snprintf(order->payment.text, sizeof order->payment.text, "%s", notice->payment);
    order_insert(request->server, request->event_name, order);
    enter_in_ledger(notice, NULL);
    hf_room *room = atomic_load(&request->event->room);
    if (room)
        hf_room_leave(room, order->hold.buyer); /* makes way for the next visitor */
    return (struct answer){200, order_describe(order, false)};
}

static struct answer repeat(const struct request *request, const json_t *entry,
                            const struct order *order)
{
    const json_t *refusal = json_object_get(entry, "refusal");
    if ((hf_hold_id)integer_at(entry, "hold") != request->id)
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
    const struct request *request = notice->request;
    if (outbox_recall(request->server, request->event, request->id, order))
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
    const struct request *request = notice->request;
    struct order order = {.id = request->id};
    bool known = recall(notice, &order);
    if (database_failed(request->server->database))
        return problem_database_stalled();
    if (!known || order.lines.count == 0)
        return refuse(notice, refusal_of_hold(HF_GONE));
    const uint32_t revision = order.hold.revision;
    if (notice->revision != HF_ANY_REVISION && notice->revision != revision)
        return refuse(notice, refusal_of_hold(HF_CHANGED));

    const struct lines asked = order.lines;
    const hf_request wanted = {
        .buyer = buyer_code(request->server, order.buyer.text),
        .lines = asked.at,
        .line_count = asked.count,
        .flags = HF_IGNORE_BUYER_LIMIT, /* the money is taken already */
        .granted = order.lines.at,
        .room = MAX_LINES,
    };
    hf_refusal why;
    hf_status status = hf_sale_buy(request->event->sale, &wanted, &order.hold, &why);
    if (status == HF_BUSY || status == HF_FULL)
        return refusal_of_hold(status); /* undecided: the notice will come again */
    if (status != HF_OK)
        return refuse(notice, refusal_of_lines(request->event, status, &asked, &why));
    order.lines.count = order.hold.line_count;
    order.hold.revision = revision;
    order.late = true;
    outbox_withdraw(request->server, request->event_name, request->id);
    return sell(notice, &order);
}

static struct answer decide(const struct notice *notice)
{
    const struct request *request = notice->request;
    hf_sale *sale = request->event->sale;
    struct order order = {.id = request->id};
    hf_status status = hf_sale_confirm(sale, request->id, notice->revision, &order.hold);
    if (status == HF_GONE)
        return decide_late(notice);
    if (status == HF_INVALID)
        return refuse(notice, problem(410, "empty", "The hold has nothing in it."));
    if (status != HF_OK)
        return refuse(notice, refusal_of_hold(status));
    if (order.hold.repeat) /* the engine's own id for a late payment's order */
        return refuse(notice, refusal_of_hold(HF_ALREADY_SOLD));

    /* Only this thread changes a sold hold, so these are the lines that were confirmed. */
    hf_sale_inspect(sale, request->id, &order.hold, order.lines.at, MAX_LINES);
    order.lines.count = order.hold.line_count;
    order.buyer = buyer_name(request->server, order.hold.buyer);
    return sell(notice, &order);
}

static bool read_notice(struct request *request, struct notice *notice)
{
    hf_error *error = &request->error;
    fields_require(error, request->body, "payment");
    notice->request = request;
    notice->payment = field_name(error, request->body, "payment");
    notice->revision = field_revision(error, request->body);
    notice->buyer = field_name(error, request->body, "buyer");
    if (lines_read(request->body, request->event, &notice->lines, error) && notice->lines.count > 0)
        fields_require(error, request->body, "buyer");
    return !failed(error);
}

struct answer payment_confirm(struct request *request)
{
    struct database *database = request->server->database;
    struct notice notice;
    if (!read_notice(request, &notice))
        return problem_with_body(request);

    struct order order;
    bool ordered = order_load(request->server, request->event_name, request->id, &order);
    json_t *entry =
        database_row(database, "SELECT hold, refusal FROM payments WHERE event = ? AND payment = ?",
                     "[ss]", request->event_name, notice.payment);
    json_t *retired = request->event
                          ? NULL
                          : database_row(database, "SELECT name FROM events WHERE name = ?", "[s]",
                                         request->event_name);
    struct answer answer;
    if (database_failed(database))
        answer = problem_database_stalled();
    else if (entry)
        answer = repeat(request, entry, ordered ? &order : NULL);
    else if (ordered)
        answer = refuse(&notice, problem(410, "already_paid", "Another payment bought this hold."));
    else if (retired)
        answer = refuse(&notice, problem(410, "retired", "The event is no longer on sale."));
    else
        answer = request->event ? decide(&notice) : problem_no_event(request);
    json_decref(entry);
    json_decref(retired);
    return answer;
}
