#include "storage/database/checks.h"

#include "base/fields.h"

/* Each gives a `finding`, or no row. Later ones rely on the JSON being well formed. */
static const char *const checks[] = {
    "SELECT 'the ' || name || ' key' AS finding FROM secrets WHERE seal IS NOT " SECRET_SEAL,

    "SELECT 'the settings of event \"' || name || '\"' AS finding FROM events "
    "WHERE seal IS NOT " EVENT_SEAL " OR NOT json_valid(settings)",

    "SELECT 'the waiting room of event \"' || event || '\"' AS finding FROM queues "
    "WHERE seal IS NOT " QUEUE_SEAL,

    "SELECT 'notice ' || serial AS finding FROM outbox WHERE NOT json_valid(lines)",

    "SELECT 'the lines of order ' || id AS finding FROM orders "
    "WHERE CASE WHEN json_valid(lines) THEN units != 0 AND units IS NOT "
    "json_array_length(lines, '$.seats') + "
    "(SELECT total(json_extract(value, '$.units')) FROM json_each(lines, '$.pools')) ELSE 1 END "
    "OR event NOT IN (SELECT name FROM events)",

    "SELECT 'seat ' || value || ' of order ' || o.id AS finding "
    "FROM orders o, json_each(o.lines, '$.seats') WHERE NOT refunded AND units > 0 "
    "AND NOT EXISTS "
    "(SELECT 1 FROM sold_seats s WHERE s.event = o.event AND seat = value AND order_id = o.id)",

    "SELECT 'sold_seats, which has a seat of no order' AS finding "
    "WHERE (SELECT count(*) FROM sold_seats) != "
    "(SELECT total(json_array_length(lines, '$.seats')) FROM orders "
    "WHERE NOT refunded AND units > 0)",

    "SELECT 'the payment of order ' || id AS finding FROM orders o WHERE payment != '' "
    "AND NOT EXISTS (SELECT 1 FROM payments p WHERE p.event = o.event AND p.payment = o.payment "
    "AND hold = o.id AND refusal IS NULL)",

    "SELECT 'the payment for hold ' || hold AS finding FROM payments p "
    "WHERE CASE WHEN refusal IS NULL "
    "THEN NOT EXISTS (SELECT 1 FROM orders WHERE event = p.event AND id = hold) "
    "ELSE NOT json_valid(refusal) END",
};

bool check_tables(struct database *database, hf_error *error)
{
    for (size_t i = 0; i < sizeof checks / sizeof *checks && !failed(error); i++) {
        json_t *row = database_row(database, checks[i], "[]");
        if (row)
            fail(error, "it is damaged in %s", text_at(row, "finding"));
        json_decref(row);
    }
    return !failed(error) && !database_failed(database);
}
