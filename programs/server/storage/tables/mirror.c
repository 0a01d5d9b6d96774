#include "storage/tables/mirror.h"

#include "storage/tables/outbox.h"

#include <stdlib.h>
#include <string.h>

struct mirror {
    const struct server *server;
    int64_t wall_ms;
    /* By hold: [event, order, seat...]. A batch may list a seat's new order before the end of its
     * old one, so sold_seats gets its new rows last. */
    json_t *seats;
};

/* Names a hold among those of all events, in a JSON object. */
struct hold_key {
    char bytes[sizeof(hf_hold_id) + MAX_EVENT_NAME];
    size_t size;
};

static struct hold_key key_of(const char *event, hf_hold_id id)
{
    struct hold_key key;
    const size_t length = strnlen(event, MAX_EVENT_NAME);
    memcpy(mempcpy(key.bytes, &id, sizeof id), event, length);
    key.size = sizeof id + length;
    return key;
}

struct name event_of_sale(const char *sale_name)
{
    struct name event;
    *(char *)mempcpy(event.text, sale_name, strcspn(sale_name, "/")) = '\0';
    return event;
}

void mirror_note_order(const struct server *server, const char *event, const struct order *order)
{
    const struct hold_key key = key_of(event, order->hold.id);
    json_object_setn_new_nocheck(
        database_notes(server->database), key.bytes, key.size,
        must(json_pack("[IsIsb]", (json_int_t)order->id, order->buyer.text,
                       (json_int_t)order->hold.revision, order->payment.text, order->late)));
}

static void apply_note(const json_t *note, struct order *order)
{
    order->id = (hf_hold_id)json_integer_value(json_array_get(note, 0));
    stpcpy(order->buyer.text, json_string_value(json_array_get(note, 1)));
    order->hold.revision = (uint32_t)json_integer_value(json_array_get(note, 2));
    stpcpy(order->payment.text, json_string_value(json_array_get(note, 3)));
    order->late = json_is_true(json_array_get(note, 4));
}

static void add_order(const struct mirror *mirror, const char *event, const hf_feed_entry *entry,
                      const json_t *note, struct order *order)
{
    order->id = entry->hold.id;
    order->hold = entry->hold;
    order->payment.text[0] = '\0';
    order->late = order->refunded = order->consumed = false;
    lines_copy(&order->lines, entry->lines, entry->hold.line_count);
    if (note)
        apply_note(note, order);
    else
        order->buyer = buyer_name(mirror->server, entry->hold.buyer);
    order_insert(mirror->server, event, order, mirror->wall_ms - (int64_t)entry->hold.age_ms);
}

static void follow_sold_hold(const struct mirror *mirror, const char *event,
                             const hf_feed_entry *entry)
{
    const struct server *server = mirror->server;
    const struct hold_key key = key_of(event, entry->hold.id);
    const bool is_new = entry->kind == HF_FEED_HOLD || entry->kind == HF_FEED_CONFIRM;
    const bool ends = !is_new && entry->kind != HF_FEED_CHANGE;
    struct order order;
    /* A change that finds no order has sold a part of a cart. */
    if (!is_new && order_load_by_hold(server, event, entry->hold.id, &order)) {
        order.refunded = entry->kind == HF_FEED_CANCEL;
        order.consumed = entry->kind == HF_FEED_CONSUME;
        if (entry->kind == HF_FEED_PASSED_ON)
            order.lines.count = 0;
        order.hold.revision++;
        if (!ends)
            lines_copy(&order.lines, entry->lines, entry->hold.line_count);
        order_update(server, event, &order);
    } else if (!ends && !database_failed(server->database)) {
        const json_t *notes = database_notes(server->database);
        add_order(mirror, event, entry, json_object_getn(notes, key.bytes, key.size), &order);
    } else {
        return;
    }
    json_t *seats = must(json_pack("[sI]", event, (json_int_t)order.id));
    for (uint32_t i = 0; !ends && i < order.lines.count; i++)
        if (order.lines.at[i].kind == HF_LINE_SEAT)
            json_array_append_new(seats, json_integer(order.lines.at[i].id));
    json_object_setn_new_nocheck(mirror->seats, key.bytes, key.size, seats);
}

void mirror_keep_buyer(const struct server *server, uint64_t code, int64_t now_ms)
{
    struct name buyer;
    if (buyer_is_hashed(code) && buyer_find_name(server, code, &buyer))
        database_write(server->database, "INSERT INTO cart_buyers VALUES (NULL, ?, ?)", "[sI]",
                       buyer.text, (json_int_t)now_ms);
}

static void follow(const struct mirror *mirror, const char *sale, const hf_feed_entry *entry)
{
    if (entry->kind == HF_FEED_EXPIRE) {
        struct lines lines;
        lines_copy(&lines, entry->lines, entry->hold.line_count);
        outbox_add(mirror->server, event_of_sale(sale).text, "expired", &entry->hold,
                   lines_text(&lines), mirror->wall_ms);
    } else if (entry->hold.state == HF_HOLD_SOLD) {
        follow_sold_hold(mirror, event_of_sale(sale).text, entry);
    } else if (entry->kind == HF_FEED_HOLD) {
        mirror_keep_buyer(mirror->server, entry->hold.buyer, mirror->wall_ms);
    }
}

void mirror_batch(void *server, hf_store_batch *batch)
{
    hf_store_batch_info info = {0};
    hf_store_get_batch_info(batch, &info);
    const struct mirror mirror = {server, (int64_t)info.wall_ms, json_object()};
    hf_feed_entry entry;
    const char *sale;
    hf_status status = HF_OK;
    while (database_resume(mirror.server->database) &&
           (status = hf_store_next_entry(batch, &entry, &sale)) == HF_OK)
        follow(&mirror, sale, &entry);
    if (status != HF_OK && status != HF_NOT_FOUND) {
        report("a batch cannot be read: %s", hf_status_name(status));
        abort();
    }

    for (void *at = json_object_iter(mirror.seats); at;
         at = json_object_iter_next(mirror.seats, at)) {
        const json_t *seats = json_object_iter_value(at);
        for (size_t i = 2; i < json_array_size(seats); i++)
            order_add_seat(server, json_string_value(json_array_get(seats, 0)),
                           (hf_hold_id)json_integer_value(json_array_get(seats, 1)),
                           (uint32_t)json_integer_value(json_array_get(seats, i)));
    }
    json_decref(mirror.seats);
}
