/* Finds carts and orders by buyer or by seat. Carts come from the engine and orders from the
 * database. Carts are listed first, so one that is sold between two pages is met twice, not missed.
 * A page's "next" is "c" and the engine's cursor, or "o" and the last order's rowid. */
#include "api/box_office/carts.h"
#include "api/shared/handlers.h"
#include "api/shared/pages.h"
#include "common/integer.h"
#include "dispatch/writer_thread.h"
#include "model/buyers/holdings.h"
#include "storage/database/database.h"
#include "storage/tables/history.h"
#include "storage/tables/passes.h"

#include <inttypes.h>

enum {
    MAX_HOLDS_VISITED = 4096 /* for one page, so that a buyer with very many delays nobody */
};

struct search {
    const struct request *request;
    const hf_venue *venue; /* NULL while the event is retired */
    const char *buyer;     /* empty: anyone */
    uint32_t limit;
    json_t *found, *next;
    int64_t last_row;
};

static bool read_position(const char *after, uint64_t *position)
{
    return (after[0] == 'c' || after[0] == 'o') &&
           integer_parse_canonical(after + 1, 0, after[0] == 'c' ? UINT64_MAX : INT64_MAX,
                                   position);
}

/* The writer thread cannot see the query, so this puts it in the body. */
struct answer lookup_read_query(struct request *request)
{
    struct name buyer, after = {"c0"};
    uint64_t position;
    const bool allowed = query_buyer(request, &buyer);
    const uint64_t seat = query_number(request, "seat", 0, INT32_MAX, UINT64_MAX);
    const uint32_t limit = query_limit(request);
    if (request_query(request, "after", &after) && !read_position(after.text, &position))
        fail(&request->error, "\"after\" must be the \"next\" of the page before.");
    if (seat == UINT64_MAX && !buyer.text[0])
        fail(&request->error, "Give \"buyer\" or \"seat\" in the query.");
    if (seat != UINT64_MAX && request->event && seat >= request->event->size.seats)
        fail(&request->error, "There is no seat %" PRIu64 ".", seat);
    if (failed(&request->error))
        return problem_invalid(request);
    if (!allowed)
        return problem(403, "not_yours", "A browser can look only for its own orders.");
    json_decref(request->body);
    request->body = json_pack("{sssssIso*}", "buyer", buyer.text, "after", after.text, "limit",
                              (json_int_t)limit, "seat",
                              seat == UINT64_MAX ? NULL : json_integer((json_int_t)seat));
    return (struct answer){ANSWER_FROM_WRITER, NULL};
}

static void add_cart(struct search *search, hf_hold_id id)
{
    const struct server *server = search->request->server;
    hf_hold hold;
    struct lines lines;
    if (hf_sale_inspect(search->request->event->sale, id, &hold, lines.at, MAX_LINES) != HF_OK ||
        hold.state != HF_HOLD_HELD ||
        (search->buyer[0] && hold.buyer != buyer_code(server, search->buyer)))
        return;
    lines.count = hold.line_count;
    json_t *cart = cart_describe(server, &hold, &lines, search->venue);
    json_object_set_new(cart, "history", json_array());
    json_array_append_new(search->found, cart);
}

static bool add_order(const json_t *row, void *context)
{
    struct search *search = context;
    const struct request *request = search->request;
    if (json_array_size(search->found) == search->limit) {
        search->next = json_sprintf("o%" PRId64, search->last_row);
        return false;
    }
    search->last_row = integer_at(row, "position");
    struct order order = {.id = (hf_hold_id)integer_at(row, "id")};
    order_from_row(request->server, row, &order);
    json_t *described = json_written_to_object(order_describe(&order, false));
    json_object_del(described, "repeat");
    json_object_update_new(described, lines_named(&order.lines, search->venue));
    json_object_set_new(
        described, "history",
        history_describe(request->server, request->event_name, search->venue, &order));
    struct lines unoffered;
    if (!request->read_only)
        json_object_set_new(described, "passes",
                            passes_describe(request->server, request->event_name, search->venue,
                                            &order, &unoffered));
    json_array_append_new(search->found, described);
    return true;
}

static void find_carts(struct search *search, uint64_t cursor)
{
    const struct request *request = search->request;
    const uint64_t buyer = buyer_code(request->server, search->buyer);
    hf_hold hold;
    for (uint32_t visited = 0;
         visited < MAX_HOLDS_VISITED && json_array_size(search->found) < search->limit; visited++) {
        if (!holdings_next(request->event->sale, buyer, &cursor, &hold))
            return;
        if (hold.state == HF_HOLD_HELD)
            add_cart(search, hold.id);
    }
    search->next = json_sprintf("c%" PRIu64, cursor);
}

static void find_by_buyer(struct search *search, const char *after)
{
    const struct request *request = search->request;
    uint64_t position = 0;
    read_position(after, &position);
    if (after[0] == 'o')
        search->last_row = (int64_t)position;
    else if (request->event)
        find_carts(search, position);
    if (!search->next)
        database_each(request->server->database, add_order, search,
                      "SELECT rowid AS position, * FROM orders "
                      "WHERE event = ? AND buyer = ? AND rowid > ? ORDER BY rowid",
                      "[ssI]", request->event_name, search->buyer, (json_int_t)search->last_row);
}

static void find_by_seat(struct search *search, uint32_t seat)
{
    const struct request *request = search->request;
    hf_hold_id holder;
    if (request->event && hf_sale_seat_holder(request->event->sale, seat, &holder) == HF_OK)
        add_cart(search, holder);
    database_each(request->server->database, add_order, search,
                  "SELECT orders.* FROM sold_seats JOIN orders USING (event) "
                  "WHERE event = ?1 AND seat = ?2 AND id = order_id AND ?3 IN ('', buyer)",
                  "[sIs]", request->event_name, (json_int_t)seat, search->buyer);
}

/* Whether it was ever opened, although it may now be retired or closed. */
static bool is_stored_event(const struct request *request)
{
    json_t *row = database_row(request->server->database, "SELECT name FROM events WHERE name = ?",
                               "[s]", request->event_name);
    json_decref(row);
    return row != NULL;
}

struct answer lookup_orders(struct request *request)
{
    const json_t *query = request->body;
    if (!request->event && !is_stored_event(request))
        return database_failed(request->server->database) ? problem_database_stalled()
                                                          : problem_no_event(request);
    struct search search = {
        .request = request,
        .venue = request->event ? request->event->venue : NULL,
        .buyer = text_at(query, "buyer"),
        .limit = (uint32_t)integer_at(query, "limit"),
        .found = json_array(),
    };
    if (json_object_get(query, "seat"))
        find_by_seat(&search, (uint32_t)integer_at(query, "seat"));
    else
        find_by_buyer(&search, text_at(query, "after"));
    json_t *page = json_pack("{soso*}", "orders", search.found, "next", search.next);
    if (!database_failed(request->server->database))
        return (struct answer){200, page};
    json_decref(page);
    return problem_database_stalled();
}
