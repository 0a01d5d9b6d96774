/* A buyer passes tickets on by giving someone a one-time code. These run on the writer thread.
 * Codes travel in bodies, where no log keeps them. */
#include "storage/tables/passes.h"
#include "api/box_office/moves.h"
#include "api/selling/orders.h"
#include "api/shared/handlers.h"
#include "api/shared/refusals.h"
#include "dispatch/identity.h"
#include "dispatch/writer_thread.h"
#include "storage/database/database.h"
#include "storage/tables/outbox.h"

enum {
    MAX_OPEN_PASSES = MAX_LINES /* of one order */
};

static bool is_callers(const struct request *request, const struct order *order)
{
    return request->back_end || order->hold.buyer == request->guest;
}

static struct answer offer(const struct request *request, const struct order *order,
                           const struct lines *asked)
{
    struct lines left = order->lines, given = order->lines, unoffered;
    if (!lines_subtract(&left, asked, false))
        return problem(409, "not_in_order", "The order does not have all of that.");
    if (asked->count > 0)
        lines_drop_common(&given, &left);
    json_t *open = passes_describe(request->server, request->event_name, NULL, order, &unoffered);
    const size_t open_count = json_array_size(open);
    json_decref(open);
    if (database_failed(request->server->database))
        return problem_database_stalled();
    if (open_count >= MAX_OPEN_PASSES)
        return problem(409, "already_offered", "An order has at most %d passes.", MAX_OPEN_PASSES);
    if (!lines_subtract(&unoffered, &given, true))
        return problem(409, "already_offered",
                       "Some of that is in another pass. Withdraw it first.");
    const struct pass pass = pass_insert(request->server, request->event_name, order, &given);
    return (struct answer){201, pass_describe(&pass, request->event->venue)};
}

struct answer pass_create(struct request *request)
{
    struct lines asked;
    struct order order;
    if (!lines_read_part(request->body, request->event, &asked, &request->error))
        return problem_invalid(request);
    const hf_status status = order_find(request, request->id, &order);
    if (status != HF_OK)
        return refusal_of_order(status);
    if (!is_callers(request, &order))
        return refusal_not_yours();
    if (!request->back_end && !request->event->browser_transfers)
        return problem(403, "no_transfers", "Tickets for this event cannot be passed on.");
    return order_has_ended(&order) ? refusal_of_ended_order(&order)
                                   : offer(request, &order, &asked);
}

static struct answer no_pass(void)
{
    return problem(410, "no_pass", "This pass was withdrawn, or never existed.");
}

static struct answer already_claimed(void)
{
    return problem(410, "claimed", "These tickets have been claimed already.");
}

/* Finds the pass that the request names, and the order that has its tickets: for one that is
 * claimed, the order that the claim made. False, with `refusal` set, if there is none. */
static bool find(struct request *request, struct pass *pass, struct order *order,
                 struct answer *refusal)
{
    const struct server *server = request->server;
    fields_require(&request->error, request->body, "code");
    const char *code = field_name(&request->error, request->body, "code");
    if (failed(&request->error)) {
        *refusal = problem_invalid(request);
        return false;
    }
    if (pass_load(server, request->event_name, code, pass) &&
        order_load(server, request->event_name, pass->claimed_as ? pass->claimed_as : pass->order,
                   order) &&
        (pass->claimed_as || pass->revision == order->hold.revision))
        return true;
    *refusal = database_failed(server->database) ? problem_database_stalled() : no_pass();
    return false;
}

/* The same, for a pass that has not been claimed. */
static bool find_open(struct request *request, struct pass *pass, struct order *order,
                      struct answer *refusal)
{
    if (!find(request, pass, order, refusal))
        return false;
    if (pass->claimed_as)
        *refusal = already_claimed();
    return !pass->claimed_as;
}

struct answer pass_preview(struct request *request)
{
    struct pass pass;
    struct order order;
    struct answer refusal;
    if (!find_open(request, &pass, &order, &refusal))
        return refusal;
    json_t *described = pass_describe(&pass, request->event->venue);
    json_object_set_new(described, "own", json_boolean(order.hold.buyer == request->guest));
    return (struct answer){200, described};
}

struct answer pass_withdraw(struct request *request)
{
    struct pass pass;
    struct order order;
    struct answer refusal;
    if (!find_open(request, &pass, &order, &refusal))
        return refusal;
    if (!is_callers(request, &order))
        return refusal_not_yours();
    pass_delete(request->server, request->event_name, &pass);
    return (struct answer){204, NULL};
}

static struct answer claim(const struct request *request, const struct pass *pass,
                           const char *buyer)
{
    const struct move move = {pass->order, pass->revision, pass->lines, buyer, 0};
    struct order received;
    struct answer refusal;
    if (!moves_make(request, &move, 1, 0, &received, &refusal))
        return refusal;
    pass_mark_claimed(request->server, request->event_name, pass, received.id);
    /* The back end has issued these tickets to someone else, and must hear of it. */
    json_t *details = lines_named(&received.lines, NULL);
    json_object_set_new(details, "from", json_id(pass->order));
    buyer_remember(request->server, received.hold.buyer, buyer);
    outbox_add(request->server, request->event_name, "claimed", &received.hold, details, wall_ms());
    return (struct answer){200, order_describe(&received, false)};
}

struct answer pass_claim(struct request *request)
{
    struct pass pass;
    struct order order;
    struct answer refusal;
    const uint64_t buyer = identity_buyer(request, &refusal);
    if (!buyer || !find(request, &pass, &order, &refusal))
        return refusal;
    if (pass.claimed_as)
        return order.hold.buyer == buyer ? (struct answer){200, order_describe(&order, true)}
                                         : already_claimed();
    if (order.hold.buyer == buyer)
        return problem(409, "own_pass", "These tickets are this buyer's already.");
    if (request->back_end)
        return claim(request, &pass, text_at(request->body, "buyer"));
    const struct name guest = buyer_name(request->server, buyer);
    return claim(request, &pass, guest.text);
}
