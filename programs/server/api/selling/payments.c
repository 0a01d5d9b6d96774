/* Decides each payment once. The writer thread handles confirms one at a time and reads the ledger
 * first, so a duplicate gets the first decision, whatever has become of the seats.
 * A payment for one part of a bundle decides all of them, and enters the ledger of each event. */
#include "api/shared/handlers.h"
#include "api/shared/refusals.h"
#include "base/fields.h"
#include "dispatch/writer_thread.h"
#include "storage/tables/bundles.h"
#include "storage/tables/mirror.h"
#include "storage/tables/outbox.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct payment {
    struct request *request;
    const char *id; /* the provider's */
    uint32_t revision;
    /* Optional: what the back end says was paid for. It is checked against the hold, or stands in
     * for a hold that the server no longer knows. */
    const char *buyer;
    struct lines lines;
    struct bundle *bundle; /* NULL unless the hold is, or lapsed as, a part of one */
};

/* What the event's ledger has for the payment, or NULL. */
static json_t *find_entry(const struct payment *payment, const char *event)
{
    return database_row(payment->request->server->database,
                        "SELECT hold, refusal FROM payments WHERE event = ? AND payment = ?",
                        "[ss]", event, payment->id);
}

static void enter_in_ledger(const struct payment *payment, json_t *refusal)
{
    const struct request *request = payment->request;
    const struct bundle *bundle = payment->bundle;
    for (uint32_t i = 0; i < (bundle ? bundle->count : 1); i++)
        database_write(request->server->database, "INSERT INTO payments VALUES (?, ?, ?, ?, ?)",
                       "[ssIO?I]", bundle ? bundle->parts[i].event_name : request->event_name,
                       payment->id, (json_int_t)(bundle ? bundle->parts[i].order.id : request->id),
                       refusal, (json_int_t)wall_ms());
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

static void record_sale(const struct payment *payment, struct sale_event *event,
                        struct order *order)
{
    const struct server *server = payment->request->server;
    snprintf(order->payment.text, sizeof order->payment.text, "%s", payment->id);
    mirror_note_order(server, event->name, order);
    if (order->late)
        outbox_withdraw(server, event->name, order->id);
    hf_room *room = atomic_load(&event->room);
    if (room)
        hf_room_leave(room, order->hold.buyer); /* makes way for the next visitor */
}

/* Only this thread changes a sold hold, so these are the lines that were confirmed. */
static void read_sold(const struct sale_event *event, hf_hold_id id, struct order *order)
{
    hf_sale_inspect(event->sale, id, &order->hold, order->lines.at, MAX_LINES);
    order->lines.count = order->hold.line_count;
}

static struct answer sell(const struct payment *payment, struct order *order)
{
    const struct request *request = payment->request;
    struct bundle *bundle = payment->bundle;
    record_sale(payment, request->event, order);
    for (uint32_t i = 0; bundle && i < bundle->count; i++) {
        struct bundle_part *part = &bundle->parts[i];
        if (part->event == request->event)
            continue;
        read_sold(part->event, order->late ? part->order.hold.id : part->order.id, &part->order);
        part->order.buyer = order->buyer;
        part->order.late = order->late;
        record_sale(payment, part->event, &part->order);
    }
    enter_in_ledger(payment, NULL);
    return (struct answer){200, order_describe(order, false)};
}

static struct answer conflict(void)
{
    return problem(409, "payment_conflict", "This payment was sent for another hold.");
}

static struct answer repeat(const struct request *request, const json_t *entry,
                            const struct order *order)
{
    const json_t *refusal = json_object_get(entry, "refusal");
    if ((hf_hold_id)integer_at(entry, "hold") != request->id)
        return conflict();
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

/* Reads the notice of the hold, and of each part of its bundle. False if any is missing. */
static bool recall(const struct payment *payment, struct order *order)
{
    const struct request *request = payment->request;
    bool known = outbox_recall(request->server, request->event_name, request->id, order);
    for (uint32_t i = 0; known && payment->bundle && i < payment->bundle->count; i++) {
        struct bundle_part *part = &payment->bundle->parts[i];
        known = outbox_recall(request->server, part->event_name, part->order.id, &part->order) &&
                part->order.lines.count > 0;
        part->asked = part->order.lines;
    }
    return known;
}

/* These two take a lapsed order's lines again. The money is taken already, so the buyer limit does
 * not apply. Any result but HF_OK sets `refusal`. */
static hf_status buy_again(const struct payment *payment, struct order *order,
                           struct answer *refusal)
{
    const struct sale_event *event = payment->request->event;
    const struct lines asked = order->lines;
    const hf_request wanted = {
        .buyer = order->hold.buyer,
        .lines = asked.at,
        .line_count = asked.count,
        .flags = HF_IGNORE_BUYER_LIMIT,
    };
    hf_refusal why;
    const hf_status status = hf_sale_buy(event->sale, &wanted, &order->hold, &why);
    if (status != HF_OK)
        *refusal = refusal_of_lines(event, status, &asked, &why);
    return status;
}

static hf_status buy_bundle_again(const struct payment *payment, struct order *order,
                                  struct answer *refusal)
{
    const struct request *request = payment->request;
    const hf_bundle terms = {
        .buyer = order->hold.buyer, .ttl_ms = MAX_LIFETIME_MS, .flags = HF_IGNORE_BUYER_LIMIT};
    const struct bundle_part *part;
    hf_refusal why;
    hf_status status = bundle_hold(request->server, payment->bundle, terms, &part, &why);
    if (status == HF_OK) {
        for (part = payment->bundle->parts; part->event != request->event;)
            part++;
        /* Only a max_lifetime_ms of next to nothing can make it lapse again. */
        if (hf_sale_confirm(request->event->sale, part->order.hold.id, HF_ANY_REVISION,
                            &order->hold) != HF_OK)
            status = HF_BUSY;
    }
    if (status != HF_OK)
        *refusal = refusal_of_part(part->event, status, &part->asked, &why);
    return status;
}

static struct answer decide_late(const struct payment *payment)
{
    const struct request *request = payment->request;
    struct order order = {.id = request->id};
    const bool known = recall(payment, &order);
    if (database_failed(request->server->database))
        return problem_database_stalled();
    /* The notice of a hold that has only just lapsed comes with the next commit. */
    if (!known && !request->after_commit) {
        hf_sale_sweep(request->event->sale, SIZE_MAX);
        return (struct answer){ANSWER_AFTER_COMMIT, NULL};
    }
    /* A description is of one hold, and so cannot stand in for a bundle. */
    if ((!known && (payment->bundle || !take_as_described(payment, &order))) ||
        order.lines.count == 0)
        return refuse(payment, refusal_of_hold(HF_GONE));
    struct answer refusal;
    if (!is_as_paid(payment, &order, &refusal))
        return refusal;
    const uint32_t revision = order.hold.revision;

    const hf_status status =
        (payment->bundle ? buy_bundle_again : buy_again)(payment, &order, &refusal);
    if (status == HF_BUSY || status == HF_FULL || status == HF_BEHIND)
        return refusal; /* undecided: the back end will send it again */
    if (status != HF_OK)
        return refuse(payment, refusal);
    read_sold(request->event, order.hold.id, &order);
    order.hold.revision = revision;
    order.late = true;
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

    read_sold(request->event, request->id, &order);
    order.buyer = buyer_name(request->server, order.hold.buyer);
    return sell(payment, &order);
}

/* For an event that is not open. The request may be one that stands for another part's event. */
static struct answer refuse_if_retired(const struct payment *payment, const struct request *request)
{
    struct answer closed;
    return event_is_retired(request, &closed)
               ? refuse(payment, problem(410, "retired", "The event is no longer on sale."))
               : closed;
}

static struct answer decide_bundle(const struct payment *payment)
{
    const struct bundle_part *first = payment->bundle->parts, *closed = NULL;
    bool was_seen = false;
    for (const struct bundle_part *part = first; part < first + payment->bundle->count; part++) {
        json_t *entry = find_entry(payment, part->event_name);
        was_seen |= entry != NULL;
        json_decref(entry);
        closed = part->event ? closed : part;
    }
    if (database_failed(payment->request->server->database))
        return problem_database_stalled();
    if (was_seen)
        return conflict();
    struct request asked = *payment->request;
    if (closed)
        memcpy(asked.event_name, closed->event_name, sizeof asked.event_name);
    return closed || !payment->request->event ? refuse_if_retired(payment, &asked)
                                              : decide(payment);
}

/* For a payment that is not in the ledger, of a hold that has no order. */
static struct answer decide_new(struct payment *payment)
{
    struct request *request = payment->request;
    uint32_t parts;
    if (!request->event ||
        hf_sale_get_bundle(request->event->sale, request->id, NULL, 0, &parts) != HF_NOT_FOUND)
        payment->bundle = bundle_load(request->server, request->event_name, request->id);
    if (!payment->bundle && database_failed(request->server->database))
        return problem_database_stalled();
    if (!payment->bundle)
        return request->event ? decide(payment) : refuse_if_retired(payment, request);
    const struct answer answer = decide_bundle(payment);
    free(payment->bundle);
    /* It has made orders under other ids too, so no request about any order may share its commit.
     */
    if (answer.status == 200)
        request->id = 0;
    return answer;
}

static bool read_payment(struct request *request, struct payment *payment)
{
    hf_error *error = &request->error;
    fields_require(error, request->body, "payment");
    payment->request = request;
    payment->bundle = NULL;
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
    json_t *entry = find_entry(&payment, request->event_name);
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
    else
        answer = decide_new(&payment);
    json_decref(entry);
    return answer;
}
