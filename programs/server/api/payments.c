/* Decides each payment once. The writer thread handles confirms one at a time and reads the ledger
 * first, so a duplicate gets the first decision, whatever has become of the seats. */
#include "api/handlers.h"
#include "api/refusals.h"
#include "base/fields.h"
#include "dispatch/writer_thread.h"
#include "storage/mirror.h"
#include "storage/outbox.h"

#include <stdio.h>
#include <string.h>

struct payment {
    struct request *request;
    const char *id; /* the provider's */
    uint32_t revision;
    /* Optional: what the back end says was paid for. It is checked against the hold, or stands in
     * for a hold that the server no longer knows. */
    const char *buyer;
    struct lines lines;
};

static void enter_in_ledger(const struct payment *payment, json_t *refusal)
{
    const struct request *request = payment->request;
    database_write(request->server->database, "INSERT INTO payments VALUES (?, ?, ?, ?, ?)",
                   "[ssIO?I]", request->event_name, payment->id, (json_int_t)request->id, refusal,
                   (json_int_t)wall_ms());
}

static struct answer with_repeat(struct answer answer, bool repeat)
{
    answer.body = json_written_to_object(answer.body);
    json_object_set_new(answer.body, "repeat", json_boolean(repeat));
    return answer;
}

/* Records that the payment buys nothing, now or ever, and answers 410. */
static struct answer refuse(const struct payment *payment, struct answer why)
{
    why.body = json_written_to_object(why.body);
    json_object_update_new(why.body, json_pack("{sssi}", "title", "Gone", "status", 410));
    json_t *stored = json_deep_copy(why.body);
    enter_in_ledger(payment, stored);
    json_decref(stored);
    return with_repeat((struct answer){410, why.body}, false);
}

static struct answer sell(const struct payment *payment, struct order *order)
{
    const struct request *request = payment->request;
    snprintf(order->payment.text, sizeof order->payment.text, "%s", payment->id);
    mirror_note_order(request->server, request->event_name, order);
    enter_in_ledger(payment, NULL);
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

/* False, with `refusal` set, if the hold is not what the back end says was paid for. */
static bool is_as_paid(const struct payment *payment, const struct order *order,
                       struct answer *refusal)
{
    const struct request *request = payment->request;
    const bool names_tariffs = json_object_get(request->body, "tariffs") != NULL;
    if (payment->buyer && buyer_code(request->server, payment->buyer) != order->hold.buyer)
        /* This is a mistake of the back end's, so the payment stays undecided. */
        *refusal = problem(409, "wrong_buyer", "The hold is another buyer's.");
    else if (payment->revision != HF_ANY_REVISION && payment->revision != order->hold.revision)
        *refusal = refuse(payment, refusal_of_hold(HF_CHANGED));
    else if (payment->lines.count > 0 &&
             !lines_match(request->event->venue, &order->lines, &payment->lines, names_tariffs))
        *refusal = refuse(payment,
                          problem(410, "changed", "The hold has other lines than those paid for."));
    else
        return true;
    return false;
}

/* For a hold that has left no notice: what the back end says that it had. */
static bool take_as_described(const struct payment *payment, struct order *order)
{
    const struct request *request = payment->request;
    if (!payment->buyer)
        return false;
    snprintf(order->buyer.text, sizeof order->buyer.text, "%s", payment->buyer);
    order->hold.buyer = buyer_code(request->server, payment->buyer);
    order->lines = payment->lines;
    order->hold.revision = payment->revision == HF_ANY_REVISION ? 1 : payment->revision;
    return true;
}

static struct answer decide_late(const struct payment *payment)
{
    const struct request *request = payment->request;
    struct order order = {.id = request->id};
    const bool known = outbox_recall(request->server, request->event_name, request->id, &order);
    if (database_failed(request->server->database))
        return problem_database_stalled();
    /* The notice of a hold that has only just lapsed comes with the next commit. */
    if (!known && !request->after_commit) {
        hf_sale_sweep(request->event->sale, SIZE_MAX);
        return (struct answer){ANSWER_AFTER_COMMIT, NULL};
    }
    if ((!known && !take_as_described(payment, &order)) || order.lines.count == 0)
        return refuse(payment, refusal_of_hold(HF_GONE));
    struct answer refusal;
    if (!is_as_paid(payment, &order, &refusal))
        return refusal;
    const uint32_t revision = order.hold.revision;

    const struct lines asked = order.lines;
    const hf_request wanted = {
        .buyer = order.hold.buyer,
        .lines = asked.at,
        .line_count = asked.count,
        .flags = HF_IGNORE_BUYER_LIMIT, /* the money is taken already */
        .granted = order.lines.at,
        .room = MAX_LINES,
    };
    hf_refusal why;
    hf_status status = hf_sale_buy(request->event->sale, &wanted, &order.hold, &why);
    if (status == HF_BUSY || status == HF_FULL || status == HF_BEHIND)
        return refusal_of_hold(status); /* undecided: the back end will send it again */
    if (status != HF_OK)
        return refuse(payment, refusal_of_lines(request->event, status, &asked, &why));
    order.lines.count = order.hold.line_count;
    order.hold.revision = revision;
    order.late = true;
    outbox_withdraw(request->server, request->event_name, request->id);
    return sell(payment, &order);
}

static struct answer decide(const struct payment *payment)
{
    const struct request *request = payment->request;
    hf_sale *sale = request->event->sale;
    struct order order = {.id = request->id};
    uint32_t revision = payment->revision;
    if (payment->buyer &&
        hf_sale_inspect(sale, request->id, &order.hold, order.lines.at, MAX_LINES) == HF_OK) {
        struct answer refusal;
        order.lines.count = order.hold.line_count;
        if (!is_as_paid(payment, &order, &refusal))
            return refusal;
        if (payment->lines.count > 0)
            revision = order.hold.revision; /* sells only the lines that were compared */
    }
    hf_status status = hf_sale_confirm(sale, request->id, revision, &order.hold);
    if (status == HF_GONE)
        return decide_late(payment);
    if (status == HF_INVALID)
        return refuse(payment, problem(410, "empty", "The hold has nothing in it."));
    if (status != HF_OK)
        return refuse(payment, refusal_of_hold(status));
    /* The hold was sold already, yet no order has this id. So the id is the one that the engine
     * gave to a late payment's order. */
    if (order.hold.repeat)
        return refuse(payment, refusal_of_hold(HF_ALREADY_SOLD));

    /* Only this thread changes a sold hold, so these are the lines that were confirmed. */
    hf_sale_inspect(sale, request->id, &order.hold, order.lines.at, MAX_LINES);
    order.lines.count = order.hold.line_count;
    order.buyer = buyer_name(request->server, order.hold.buyer);
    return sell(payment, &order);
}

static bool read_payment(struct request *request, struct payment *payment)
{
    hf_error *error = &request->error;
    fields_require(error, request->body, "payment");
    payment->request = request;
    payment->id = field_name(error, request->body, "payment");
    payment->revision = field_revision(error, request->body);
    payment->buyer = field_name(error, request->body, "buyer");
    if (lines_read(request->body, request->event, &payment->lines, error) &&
        payment->lines.count > 0)
        fields_require(error, request->body, "buyer");
    return !failed(error);
}

struct answer payment_confirm(struct request *request)
{
    struct database *database = request->server->database;
    struct payment payment;
    if (!read_payment(request, &payment))
        return problem_invalid(request);

    /* A hold that is still held has no order, which spares most payments a look-up. */
    struct order order;
    const bool held =
        request->event &&
        hf_sale_inspect(request->event->sale, request->id, &order.hold, NULL, 0) == HF_OK &&
        order.hold.state == HF_HOLD_HELD;
    const bool ordered =
        !held && order_load(request->server, request->event_name, request->id, &order);
    json_t *entry =
        database_row(database, "SELECT hold, refusal FROM payments WHERE event = ? AND payment = ?",
                     "[ss]", request->event_name, payment.id);
    struct answer answer;
    if (database_failed(database))
        answer = problem_database_stalled();
    else if (entry)
        answer = repeat(request, entry, ordered ? &order : NULL);
    else if (ordered && strcmp(order.payment.text, payment.id) == 0) /* its entry was set aside */
        answer = (struct answer){200, order_describe(&order, true)};
    else if (ordered)
        answer =
            refuse(&payment, problem(410, "already_paid", "Another payment bought this hold."));
    else if (request->event)
        answer = decide(&payment);
    else if (event_is_retired(request, &answer))
        answer = refuse(&payment, problem(410, "retired", "The event is no longer on sale."));
    json_decref(entry);
    return answer;
}
