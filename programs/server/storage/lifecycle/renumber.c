#include "storage/lifecycle/renumber.h"

#include "base/fields.h"
#include "model/events/lines.h"
#include "storage/database/database.h"

struct task {
    struct database *database;
    const hf_renumbering *numbers;
};

/* Leaves out the lines whose seat or pool has gone, and is then false. */
static bool renumber(const json_t *stored, const hf_renumbering *numbers, struct lines *lines)
{
    lines_read(stored, NULL, lines, &(hf_error){{0}});
    const uint32_t before = lines->count;
    lines->count = 0;
    for (uint32_t i = 0; i < before; i++) {
        hf_line line = lines->at[i];
        if (line.kind == HF_LINE_SEAT)
            line.id = line.id < numbers->seat_count ? numbers->seats[line.id] : HF_NO_NUMBER;
        else
            line.id = line.id < numbers->area_count ? numbers->areas[line.id] : HF_NO_NUMBER;
        if (line.id != HF_NO_NUMBER)
            lines->at[lines->count++] = line;
    }
    return lines->count == before;
}

/* Only an order that has ended can lose a line. */
static bool renumber_order(const json_t *row, void *context)
{
    const struct task *task = context;
    struct lines lines;
    renumber(json_object_get(row, "lines"), task->numbers, &lines);
    database_write(task->database,
                   "UPDATE orders SET lines = ?, units = min(units, ?) WHERE rowid = ?", "[oII]",
                   lines_text(&lines), (json_int_t)lines_units(&lines),
                   (json_int_t)integer_at(row, "at"));
    return true;
}

/* A notice that loses one line loses all, so that a late payment cannot buy a part of its cart. */
static bool renumber_notice(const json_t *row, void *context)
{
    const struct task *task = context;
    struct lines lines;
    if (!renumber(json_object_get(row, "lines"), task->numbers, &lines))
        lines.count = 0;
    json_t *details = json_deep_copy(json_object_get(row, "lines"));
    json_object_update_new(details, json_written_to_object(lines_text(&lines)));
    database_write(task->database, "UPDATE outbox SET lines = ? WHERE serial = ?", "[oI]", details,
                   (json_int_t)integer_at(row, "serial"));
    return true;
}

static bool renumber_change(const json_t *row, void *context)
{
    const struct task *task = context;
    struct lines before, after;
    renumber(json_object_get(row, "lines_before"), task->numbers, &before);
    renumber(json_object_get(row, "lines_after"), task->numbers, &after);
    database_write(task->database,
                   "UPDATE order_history SET lines_before = ?, lines_after = ? WHERE serial = ?",
                   "[ooI]", lines_text(&before), lines_text(&after),
                   (json_int_t)integer_at(row, "serial"));
    return true;
}

static bool renumber_pass(const json_t *row, void *context)
{
    const struct task *task = context;
    struct lines lines;
    renumber(json_object_get(row, "lines"), task->numbers, &lines);
    database_write(task->database, "UPDATE passes SET lines = ? WHERE rowid = ?", "[oI]",
                   lines_text(&lines), (json_int_t)integer_at(row, "at"));
    return true;
}

void renumber_rows(const struct server *server, const char *event, const hf_renumbering *numbers)
{
    struct task task = {server->database, numbers};
    database_each(task.database, renumber_order, &task,
                  "SELECT rowid AS at, lines FROM orders WHERE event = ?", "[s]", event);
    database_each(task.database, renumber_notice, &task,
                  "SELECT serial, lines FROM outbox WHERE event = ?", "[s]", event);
    database_each(task.database, renumber_change, &task,
                  "SELECT * FROM order_history WHERE event = ?", "[s]", event);
    database_each(task.database, renumber_pass, &task,
                  "SELECT rowid AS at, lines FROM passes WHERE event = ?", "[s]", event);
    database_write(task.database, "DELETE FROM sold_seats WHERE event = ?", "[s]", event);
    database_write(task.database,
                   "INSERT INTO sold_seats SELECT event, value, orders.id "
                   "FROM orders, json_each(lines, '$.seats') "
                   "WHERE event = ? AND NOT refunded AND units > 0",
                   "[s]", event);
}
