#include "storage/lifecycle/rebuild.h"

#include "base/fields.h"
#include "storage/database/database.h"
#include "storage/tables/orders.h"

#include <inttypes.h>

static const char live_orders[] =
    "SELECT * FROM orders WHERE event = ? AND NOT refunded AND units > 0";

struct task {
    const struct server *server;
    hf_sale *sale;
    hf_error *error;
    uint64_t units; /* of the orders compared so far */
};

static bool restore_limit(const json_t *row, void *context)
{
    const struct task *task = context;
    const char *scope = text_at(row, "scope");
    uint32_t id = (uint32_t)integer_at(row, "id"), units = (uint32_t)integer_at(row, "units");
    return hf_sale_set_limit(task->sale, scope_named(scope), id, units) == HF_OK ||
           fail(task->error, "a limit is stored for %s %u, which no longer exists", scope, id);
}

static bool restore_block(const json_t *row, void *context)
{
    const struct task *task = context;
    uint32_t seat = (uint32_t)integer_at(row, "seat");
    return hf_sale_block(task->sale, seat) == HF_OK ||
           fail(task->error, "seat %u is stored as blocked, but cannot be", seat);
}

/* `row` is from the table orders or the table carts. */
static bool restore_hold(const json_t *row, void *context)
{
    const struct task *task = context;
    struct order order;
    hf_error why = {"its lines are damaged"};
    hf_venue_info venue = {0};
    const bool ok = order_from_row(task->server, row, &order);
    hf_venue_get_info(hf_sale_venue(task->sale), &venue);
    order.hold.venue_fingerprint = venue.fingerprint;
    if (json_object_get(row, "ms_left")) {
        /* A wall clock that was set back gives no extra time. */
        int64_t down_ms = wall_ms() - integer_at(row, "saved_at");
        int64_t left_ms = integer_at(row, "ms_left") - (down_ms > 0 ? down_ms : 0);
        order.hold.state = HF_HOLD_HELD;
        order.hold.ms_left = left_ms > 0 ? (uint32_t)left_ms : 0;
        buyer_remember(task->server, order.hold.buyer, order.buyer.text);
    }
    return (ok && hf_sale_restore(task->sale, &order.hold, order.lines.at, &why) == HF_OK) ||
           fail(task->error, "hold %" PRIu64 " cannot be restored: %.180s", order.hold.id,
                why.message);
}

bool rebuild_orders(const struct server *server, const char *event, hf_sale *sale, hf_error *error)
{
    return database_each(server->database, restore_hold, &(struct task){server, sale, error, 0},
                         live_orders, "[s]", event);
}

bool rebuild_version_1(const struct server *server, const char *event, hf_sale *sale,
                       bool with_quotas, hf_error *error)
{
    struct database *database = server->database;
    struct task task = {server, sale, error, 0};
    return database_each(database, restore_limit, &task,
                         "SELECT * FROM limits WHERE event = ? AND (scope != 'quota' OR ?)", "[sb]",
                         event, with_quotas) &&
           database_each(database, restore_block, &task, "SELECT * FROM blocks WHERE event = ?",
                         "[s]", event) &&
           rebuild_orders(server, event, sale, error) &&
           database_each(database, restore_hold, &task, "SELECT * FROM carts WHERE event = ?",
                         "[s]", event);
}

static bool compare_order(const json_t *row, void *context)
{
    struct task *task = context;
    struct order order;
    struct lines sold;
    hf_hold hold;
    bool same = order_from_row(task->server, row, &order) &&
                hf_sale_inspect(task->sale, order.hold.id, &hold, sold.at, MAX_LINES) == HF_OK &&
                hold.state == HF_HOLD_SOLD && hold.key == order.hold.key;
    if (same) {
        sold.count = hold.line_count;
        task->units += lines_units(&sold);
        same = lines_subtract(&sold, &order.lines, true) && sold.count == 0;
    }
    return same ||
           fail(task->error, "order %" PRId64 " is not as it was sold", integer_at(row, "id"));
}

bool orders_match_sale(const struct server *server, const char *event, hf_sale *sale,
                       hf_error *error)
{
    struct task task = {server, sale, error, 0};
    hf_count count = {0};
    hf_sale_count(sale, HF_SCOPE_SALE, 0, &count);
    return database_each(server->database, compare_order, &task, live_orders, "[s]", event) &&
           (task.units == count.sold ||
            fail(error, "%u units are sold, but %" PRIu64 " are recorded", count.sold, task.units));
}
