#include "storage/tables/history.h"

#include "storage/database/database.h"

void history_add(const struct server *server, const char *event, hf_hold_id id,
                 struct order_change change)
{
    database_write(server->database,
                   "INSERT INTO order_history VALUES (NULL, ?, ?, ?, ?, ?, ?, nullif(?, 0))",
                   "[sIsIooI]", event, (json_int_t)id, change.kind, (json_int_t)wall_ms(),
                   lines_text(change.before), lines_text(change.after), (json_int_t)change.other);
}

/* What `lines` has and `others` lacks. */
static json_t *describe_excess(const hf_venue *venue, const struct lines *lines,
                               const struct lines *others)
{
    struct lines excess = *lines;
    lines_drop_common(&excess, others);
    return lines_named(&excess, venue);
}

static json_t *describe_change(const hf_venue *venue, struct order_change change, int64_t at_ms)
{
    return json_pack("{sssIsososo*}", "kind", change.kind, "at_ms", (json_int_t)at_ms, "added",
                     describe_excess(venue, change.after, change.before), "removed",
                     describe_excess(venue, change.before, change.after), "other",
                     change.other ? json_id(change.other) : NULL);
}

struct reading {
    const hf_venue *venue;
    json_t *changes;
    struct lines sold; /* what the order had before its first change */
};

static bool read_change(const json_t *row, void *context)
{
    struct reading *reading = context;
    struct lines before, after;
    lines_read(json_object_get(row, "lines_before"), NULL, &before, &(hf_error){{0}});
    lines_read(json_object_get(row, "lines_after"), NULL, &after, &(hf_error){{0}});
    if (json_array_size(reading->changes) == 0)
        reading->sold = before;
    const struct order_change change = {text_at(row, "kind"), &before, &after,
                                        (hf_hold_id)integer_at(row, "other")};
    json_array_append_new(reading->changes,
                          describe_change(reading->venue, change, integer_at(row, "at")));
    return true;
}

json_t *history_describe(const struct server *server, const char *event, const hf_venue *venue,
                         const struct order *order)
{
    struct reading reading = {venue, json_array(), order->lines};
    database_each(server->database, read_change, &reading,
                  "SELECT * FROM order_history WHERE event = ? AND order_id = ? ORDER BY serial",
                  "[sI]", event, (json_int_t)order->id);
    /* An order that a move made has no payment. */
    json_t *paid = database_row(server->database,
                                "SELECT decided_at FROM payments WHERE event = ? AND payment = ?",
                                "[ss]", event, order->payment.text);
    const struct order_change sale = {"sold", &(struct lines){0}, &reading.sold, 0};
    if (paid)
        json_array_insert_new(reading.changes, 0,
                              describe_change(venue, sale, integer_at(paid, "decided_at")));
    json_decref(paid);
    return reading.changes;
}
