#include "storage/outbox.h"

#include "http/loops.h"
#include "storage/database.h"

#define KEEP_MS (INT64_C(7) * 24 * 3600 * 1000)

void outbox_add(const struct server *server, const char *event, const char *kind,
                const hf_hold *hold, json_t *details)
{
    struct name buyer;
    if (!buyer_find_name(server, hold->buyer, &buyer)) {
        /* A short hold can lapse before the handler that made it has remembered the name. */
        http_wait_for_handlers(server->loops);
        buyer = buyer_name(server, hold->buyer);
    }
    database_write(server->database,
                   "INSERT INTO outbox VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, 'pending') "
                   "ON CONFLICT DO NOTHING",
                   "[sIssIoI]", event, (json_int_t)hold->id, kind, buyer.text,
                   (json_int_t)hold->revision, details, (json_int_t)wall_ms());
}

void outbox_collect(const struct server *server, const struct sale_event *event)
{
    hf_hold hold;
    struct lines lines;
    /* Bounded, because holds can lapse faster than they are written. */
    for (uint32_t taken = 0; taken <= 2 * event->max_holds; taken++) {
        if (database_failed(server->database) ||
            hf_sale_take_expired(event->sale, &hold, lines.at, MAX_LINES) != HF_OK)
            return;
        lines.count = hold.line_count;
        outbox_add(server, event->name, "expired", &hold, lines_text(&lines));
    }
}

static void sweep_and_collect(struct sale_event *event, void *server)
{
    /* Sweeping keeps the counts that viewers see fresh, even while the database is failed. */
    hf_sale_sweep(event->sale, SIZE_MAX);
    outbox_collect(server, event);
}

void outbox_collect_all(const struct server *server)
{
    events_each(server, sweep_and_collect, (void *)server);
    /* Old notices are deleted only when there is a commit to make anyway. With a webhook, one that
     * is still pending is never deleted. */
    if (database_has_writes(server->database) && !database_failed(server->database))
        database_write(server->database,
                       "DELETE FROM outbox WHERE created_at < ? AND (state != 'pending' OR NOT ?)",
                       "[Ib]", (json_int_t)(wall_ms() - KEEP_MS), server->webhook != NULL);
}

static bool find(const struct server *server, const char *event, hf_hold_id id, struct order *order)
{
    json_t *row = database_row(server->database,
                               "SELECT buyer, revision, lines FROM outbox "
                               "WHERE event = ? AND hold = ? AND kind = 'expired'",
                               "[sI]", event, (json_int_t)id);
    bool found = row && order_from_row(server, row, order);
    json_decref(row);
    return found;
}

bool outbox_recall(const struct server *server, const struct sale_event *event, hf_hold_id id,
                   struct order *order)
{
    if (find(server, event->name, id, order))
        return true;
    /* A loop may have expired the hold without having queued its notice yet. */
    http_wait_for_handlers(server->loops);
    outbox_collect(server, event);
    return find(server, event->name, id, order);
}

void outbox_withdraw(const struct server *server, const char *event, hf_hold_id id)
{
    database_write(server->database,
                   "UPDATE outbox SET state = 'withdrawn' "
                   "WHERE event = ? AND hold = ? AND kind = 'expired' AND state = 'pending'",
                   "[sI]", event, (json_int_t)id);
}
