#include "storage/tables/orders.h"

#include "base/fields.h"
#include "storage/database/database.h"

#include <stdio.h>

const char *order_state(const struct order *order)
{
    if (order->refunded || order->consumed)
        return order->refunded ? "refunded" : "consumed";
    return order->lines.count > 0 ? "sold" : "passed_on";
}

bool order_has_ended(const struct order *order)
{
    return order->refunded || order->consumed || order->lines.count == 0;
}

bool order_from_row(const struct server *server, const json_t *row, struct order *order)
{
    int64_t age_ms = wall_ms() - integer_at(row, "granted_at");
    order->hold = (hf_hold){
        .id = (hf_hold_id)integer_at(row, "engine_id"),
        .state = HF_HOLD_SOLD,
        .revision = (uint32_t)integer_at(row, "revision"),
        .buyer = buyer_code(server, text_at(row, "buyer")),
        .key = (uint64_t)integer_at(row, "request_key"),
        .request_digest = (uint64_t)integer_at(row, "request_digest"),
        .age_ms = age_ms > 0 ? (uint64_t)age_ms : 0,
    };
    snprintf(order->buyer.text, sizeof order->buyer.text, "%s", text_at(row, "buyer"));
    snprintf(order->payment.text, sizeof order->payment.text, "%s", text_at(row, "payment"));
    order->late = integer_at(row, "late") != 0;
    order->refunded = integer_at(row, "refunded") != 0;
    bool ok = lines_read(json_object_get(row, "lines"), NULL, &order->lines, &(hf_error){{0}});
    order->hold.line_count = order->lines.count;
    /* A consumed order keeps its lines, but none of its units count as sold. */
    order->consumed =
        order->lines.count > 0 && json_object_get(row, "units") && integer_at(row, "units") == 0;
    return ok;
}

bool order_load(const struct server *server, const char *event, hf_hold_id id, struct order *order)
{
    json_t *row = database_row(server->database, "SELECT * FROM orders WHERE event = ? AND id = ?",
                               "[sI]", event, (json_int_t)id);
    order->id = id;
    bool found = row && order_from_row(server, row, order);
    json_decref(row);
    return found;
}

bool order_load_by_hold(const struct server *server, const char *event, hf_hold_id hold,
                        struct order *order)
{
    json_t *row = database_row(server->database,
                               "SELECT * FROM orders WHERE event = ?1 AND id = coalesce((SELECT id "
                               "FROM orders WHERE event = ?1 AND engine_id = ?2 AND late), ?2)",
                               "[sI]", event, (json_int_t)hold);
    order->id = (hf_hold_id)integer_at(row, "id");
    bool found = row && order_from_row(server, row, order);
    json_decref(row);
    return found;
}

void order_add_seat(const struct server *server, const char *event, hf_hold_id id, uint32_t seat)
{
    database_write(server->database, "REPLACE INTO sold_seats VALUES (?, ?, ?)", "[sII]", event,
                   (json_int_t)seat, (json_int_t)id);
}

void order_insert(const struct server *server, const char *event, const struct order *order,
                  int64_t granted_at)
{
    const hf_hold *hold = &order->hold;
    database_write(
        server->database, "INSERT INTO orders VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?)",
        "[sIIsIIIoIsbI]", event, (json_int_t)order->id, (json_int_t)hold->id, order->buyer.text,
        (json_int_t)hold->revision, (json_int_t)hold->key, (json_int_t)hold->request_digest,
        lines_text(&order->lines), (json_int_t)lines_units(&order->lines), order->payment.text,
        order->late, (json_int_t)granted_at);
}

void order_update(const struct server *server, const char *event, const struct order *order)
{
    database_write(server->database,
                   "DELETE FROM sold_seats WHERE event = ?1 AND seat IN (SELECT value FROM orders, "
                   "json_each(lines, '$.seats') WHERE event = ?1 AND orders.id = ?2)",
                   "[sI]", event, (json_int_t)order->id);
    database_write(server->database,
                   "UPDATE orders SET revision = ?, lines = ?, units = ?, refunded = ? "
                   "WHERE event = ? AND id = ?",
                   "[IoIbsI]", (json_int_t)order->hold.revision, lines_text(&order->lines),
                   (json_int_t)(order->consumed ? 0 : lines_units(&order->lines)), order->refunded,
                   event, (json_int_t)order->id);
}

json_t *order_describe(const struct order *order, bool repeat)
{
    struct json_writer json;
    json_write_begin(&json);
    json_write_id(&json, "id", order->id);
    json_write_string(&json, "state", order_state(order));
    json_write_string(&json, "buyer", order->buyer.text);
    json_write_number(&json, "revision", order->hold.revision);
    json_write_string(&json, "payment", order->payment.text);
    json_write_flag(&json, "late", order->late);
    json_write_flag(&json, "repeat", repeat);
    lines_write(&order->lines, &json);
    return json_write_end(&json);
}
