#include "storage/tables/outbox.h"

#include "storage/database/database.h"

#define KEEP_MS (INT64_C(7) * 24 * 3600 * 1000)

void outbox_add(const struct server *server, const char *event, const char *kind,
                const hf_hold *hold, json_t *details, int64_t at_ms)
{
    database_write(server->database,
                   "INSERT INTO outbox VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, 'pending') "
                   "ON CONFLICT DO NOTHING",
                   "[sIssIoI]", event, (json_int_t)hold->id, kind,
                   buyer_name(server, hold->buyer).text, (json_int_t)hold->revision, details,
                   (json_int_t)at_ms);
}

/* Each statement looks at a bounded number of rows, however many notices there are. */
void outbox_prune(const struct server *server)
{
    const json_int_t before_ms = wall_ms() - KEEP_MS;
    database_write(server->database,
                   "DELETE FROM outbox WHERE serial IN (SELECT serial FROM outbox "
                   "WHERE state != 'pending' AND created_at < ? LIMIT 256)",
                   "[I]", before_ms);
    if (!server->webhook)
        database_write(server->database,
                       "DELETE FROM outbox WHERE created_at < ? AND serial IN (SELECT serial "
                       "FROM outbox WHERE state = 'pending' ORDER BY serial LIMIT 256)",
                       "[I]", before_ms);
}

bool outbox_recall(const struct server *server, const char *event, hf_hold_id id,
                   struct order *order)
{
    json_t *row = database_row(server->database,
                               "SELECT buyer, revision, lines FROM outbox "
                               "WHERE event = ? AND hold = ? AND kind = 'expired'",
                               "[sI]", event, (json_int_t)id);
    bool found = row && order_from_row(server, row, order);
    json_decref(row);
    return found;
}

void outbox_withdraw(const struct server *server, const char *event, hf_hold_id id)
{
    database_write(server->database,
                   "UPDATE outbox SET state = 'withdrawn' "
                   "WHERE event = ? AND hold = ? AND kind = 'expired' AND state = 'pending'",
                   "[sI]", event, (json_int_t)id);
}
