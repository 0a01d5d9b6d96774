/* Every move is first tried on copies of the holds' lines, which finds most faults and tells what
 * each order's history is to say. */
#include "api/box_office/moves.h"

#include "api/box_office/carts.h"
#include "api/selling/orders.h"
#include "api/shared/handlers.h"
#include "api/shared/refusals.h"
#include "common/integer.h"
#include "storage/tables/history.h"
#include "storage/tables/mirror.h"

#include <stdio.h>
#include <stdlib.h>

/* A cart or an order at either end of some move. */
struct party {
    struct order order;
    struct lines left; /* what it had before the call, less what it gives */
};

struct step {
    struct party *from, *into; /* `into` is NULL for a new hold */
    struct lines moved;
};

struct plan {
    const struct request *request;
    struct party parties[2 * HF_SALE_MAX_MOVES];
    uint32_t party_count;
    struct step steps[HF_SALE_MAX_MOVES];
    hf_move calls[HF_SALE_MAX_MOVES];
    struct answer refusal;
};

static bool is_sold(const struct party *party)
{
    return party->order.hold.state == HF_HOLD_SOLD;
}

/* Reads the hold's lines, which are none if it is gone. */
static hf_status inspect(const struct request *request, hf_hold_id id, hf_hold *hold,
                         struct lines *lines)
{
    const hf_status status = hf_sale_inspect(request->event->sale, id, hold, lines->at, MAX_LINES);
    lines->count = status == HF_OK ? hold->line_count : 0;
    return status;
}

/* NULL, with the plan's refusal set, if the hold has ended or is unknown. */
static struct party *find_party(struct plan *plan, hf_hold_id id)
{
    struct party *party = plan->parties;
    for (; party < plan->parties + plan->party_count; party++)
        if (party->order.id == id)
            return party;
    struct order *order = &party->order;
    hf_status status = order_find(plan->request, id, order);
    if (status == HF_NOT_SOLD)
        status = inspect(plan->request, id, &order->hold, &order->lines);
    if (status != HF_OK || (is_sold(party) && order_has_ended(order))) {
        plan->refusal = status != HF_OK ? refusal_of_order(status) : refusal_of_ended_order(order);
        return NULL;
    }
    party->left = order->lines;
    plan->party_count++;
    return party;
}

static bool plan_move(struct plan *plan, uint32_t number, const struct move *move, uint32_t flags)
{
    struct step *step = &plan->steps[number];
    struct party *from = step->from = find_party(plan, move->from);
    if (!from || (move->into && !(step->into = find_party(plan, move->into))))
        return false;
    if (move->revision != HF_ANY_REVISION && move->revision != from->order.hold.revision) {
        plan->refusal = refusal_of_hold(HF_CHANGED);
        return false;
    }
    step->moved = from->left;
    if (move->lines.count == 0)
        from->left.count = 0;
    if (step->moved.count == 0 || !lines_subtract(&from->left, &move->lines, false)) {
        plan->refusal = problem(409, "not_in_order", "The hold does not have all of that.");
        return false;
    }
    lines_drop_common(&step->moved, &from->left);
    plan->calls[number] = (hf_move){
        .from = from->order.hold.id,
        /* Only this thread changes an order, but a browser may be amending its cart. */
        .revision = is_sold(from) ? HF_ANY_REVISION : from->order.hold.revision,
        .lines = step->moved.at,
        .line_count = step->moved.count,
        .buyer = step->into ? 0 : buyer_code(plan->request->server, move->buyer),
        .into = step->into ? step->into->order.hold.id : 0,
        .flags = flags,
    };
    if (!step->into && !is_sold(from))
        buyer_remember(plan->request->server, plan->calls[number].buyer, move->buyer);
    return true;
}

static struct answer refusal_of_move(hf_status status, const hf_refusal *why)
{
    if (status == HF_OVER_LIMIT)
        return problem(409, "over_limit", "Move %u would take a buyer past a limit.",
                       why->line + 1);
    if (status != HF_INVALID)
        return refusal_of_hold(status);
    return problem(409, "cannot_move",
                   "Lines move between two different carts or two different orders, neither of "
                   "which may be a held part of a bundle or get more than %d lines.",
                   MAX_LINES);
}

/* These write the orders' history, and work out the answer. The orders' rows follow from the feed.
 */
static void record_giving(struct plan *plan, uint32_t count, const hf_hold *receivers)
{
    const struct request *request = plan->request;
    for (struct party *party = plan->parties; party < plan->parties + plan->party_count; party++)
        party->order.hold.revision++;
    for (uint32_t i = 0; i < count; i++) {
        const struct step *step = &plan->steps[i];
        struct order *order = &step->from->order;
        if (!is_sold(step->from))
            continue;
        const struct lines before = order->lines;
        lines_drop_common(&order->lines, &step->moved);
        const hf_hold_id other = step->into ? step->into->order.id : receivers[i].id;
        history_add(request->server, request->event_name, order->id,
                    (struct order_change){"passed_on", &before, &order->lines, other});
    }
}

static void record_receiving(const struct request *request, const struct step *step,
                             struct order *order)
{
    const struct lines before = order->lines;
    lines_add(&order->lines, &step->moved);
    history_add(request->server, request->event_name, order->id,
                (struct order_change){"received", &before, &order->lines, step->from->order.id});
    if (!step->into)
        mirror_note_order(request->server, request->event_name, order);
}

static void receive(const struct request *request, const struct step *step, const char *buyer,
                    const hf_hold *hold, struct order *received)
{
    *received = (struct order){.id = hold->id, .hold = *hold};
    if (!step->into)
        snprintf(received->buyer.text, sizeof received->buyer.text, "%s", buyer);
    struct order *order = step->into ? &step->into->order : received;
    if (is_sold(step->from)) {
        record_receiving(request, step, order);
    } else {
        order->hold = *hold;
        inspect(request, hold->id, &order->hold, &order->lines);
    }
}

bool moves_make(const struct request *request, const struct move *moves, uint32_t count,
                uint32_t flags, struct order *received, struct answer *refusal)
{
    struct plan *plan = must(calloc(1, sizeof *plan));
    plan->request = request;
    bool ok = true;
    for (uint32_t i = 0; ok && i < count; i++)
        ok = plan_move(plan, i, &moves[i], flags);
    hf_hold holds[HF_SALE_MAX_MOVES];
    hf_refusal why;
    const hf_status status =
        ok ? hf_sale_move(request->event->sale, plan->calls, count, holds, &why) : HF_INVALID;
    if (status == HF_OK) {
        record_giving(plan, count, holds);
        for (uint32_t i = 0; i < count; i++)
            receive(request, &plan->steps[i], moves[i].buyer, &holds[i], &received[i]);
        for (uint32_t i = 0; i < count; i++)
            if (plan->steps[i].into)
                received[i] = plan->steps[i].into->order;
    } else {
        *refusal = ok ? refusal_of_move(status, &why) : plan->refusal;
    }
    free(plan);
    return status == HF_OK;
}

static hf_hold_id read_id(hf_error *error, const json_t *object, const char *name)
{
    hf_hold_id id = 0;
    if (json_object_get(object, name) &&
        !integer_parse_canonical(text_at(object, name), 1, INT64_MAX, &id))
        fail(error, "\"%s\" must be a hold's id, as a string.", name);
    return id;
}

static void read_move(struct request *request, json_t *item, struct move *move)
{
    hf_error *error = &request->error;
    if (!fields_known(error, item, "from revision seats tariffs pools buyer into"))
        return;
    fields_require(error, item, "from");
    move->from = read_id(error, item, "from");
    move->into = read_id(error, item, "into");
    move->revision = field_revision(error, item);
    move->buyer = field_name(error, item, "buyer");
    lines_read_part(item, request->event, &move->lines, error);
    if ((move->buyer != NULL) == (move->into != 0))
        fail(error, "Each move needs either \"buyer\" or \"into\".");
}

static json_t *describe(const struct request *request, const struct order *order)
{
    if (order->hold.state == HF_HOLD_SOLD)
        return json_written_to_object(order_describe(order, false));
    json_t *cart = cart_describe(request->server, &order->hold, &order->lines, NULL);
    json_object_set_new(cart, "repeat", json_false());
    return cart;
}

struct answer moves_post(struct request *request)
{
    struct move moves[HF_SALE_MAX_MOVES] = {0};
    struct order received[HF_SALE_MAX_MOVES];
    const json_t *items = field_array(&request->error, request->body, "moves");
    const bool unlimited = field_flag(&request->error, request->body, "ignore_buyer_limit");
    const uint32_t count = (uint32_t)json_array_size(items);
    if (count < 1 || count > HF_SALE_MAX_MOVES)
        fail(&request->error, "\"moves\" must have 1 to %u items.", HF_SALE_MAX_MOVES);
    for (uint32_t i = 0; i < count && !failed(&request->error); i++)
        read_move(request, json_array_get(items, i), &moves[i]);
    if (failed(&request->error))
        return problem_invalid(request);
    struct answer refusal;
    if (!moves_make(request, moves, count, unlimited ? HF_IGNORE_BUYER_LIMIT : 0, received,
                    &refusal))
        return refusal;
    json_t *holds = json_array();
    for (uint32_t i = 0; i < count; i++)
        json_array_append_new(holds, describe(request, &received[i]));
    return (struct answer){200, json_pack("{sosb}", "holds", holds, "repeat", false)};
}
