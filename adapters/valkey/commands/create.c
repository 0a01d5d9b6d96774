/* HF.CREATE: makes a sale from a seat map and options. */
#include "commands/commands.h"
#include "commands/reply.h"
#include "keyspace/effects.h"
#include "keyspace/keys.h"
#include "keyspace/notices.h"

#include <holdfast/formats.h>

#include <strings.h>

enum {
    /* Below the engine's default, since the server counts memory that is reserved but unused. */
    DEFAULT_MAX_LINES = 64,
    DEFAULT_MAX_NOTICES = 1000000,
    MAX_COLUMNS = 32,
};

typedef struct seat_map {
    const char *text;
    size_t size;
    hf_named_column columns[MAX_COLUMNS];
    uint32_t column_count;
} seat_map;

static void take_column(invocation *self, seat_map *map)
{
    const char *name = take_text(self, "the column");
    const char *header = take_text(self, "the column's header");
    hf_column column = HF_COLUMN_SECTION;
    while (hf_column_name(column) && strcasecmp(hf_column_name(column), name) != 0)
        column++;
    if (!hf_column_name(column))
        fail(self, HF_INVALID, "a seat map has no column for '%.40s'", name);
    else if (map->column_count == MAX_COLUMNS)
        fail(self, HF_INVALID, "more than %d columns are named", MAX_COLUMNS);
    else
        map->columns[map->column_count++] = (hf_named_column){column, header};
}

static uint32_t take_positive(invocation *self, const char *what, uint32_t most)
{
    return (uint32_t)take_number(self, what, 1, most);
}

static void take_tariff(invocation *self, settings *out)
{
    hf_tariff *tariff = settings_add_tariff(out);
    for (uint64_t left = take_number(self, "the count of a tariff's quotas", 0, HF_SALE_MAX_QUOTAS);
         left && !self->failed; left--)
        settings_add_tariff_quota(out, take_u32(self, "a tariff's quota"));
    for (;;) {
        if (take_keyword(self, "PERBUYER"))
            tariff->buyer_limit = take_positive(self, "PERBUYER", UINT32_MAX);
        else if (take_keyword(self, "CHANNEL"))
            tariff->channels |= 1U << take_channel(self);
        else
            break;
    }
}

static bool take_option(invocation *self, settings *out, seat_map *map)
{
    if (take_keyword(self, "QUOTA"))
        settings_add_quota(out, take_limit(self));
    else if (take_keyword(self, "TARIFF"))
        take_tariff(self, out);
    else if (take_keyword(self, "CAPACITY"))
        out->options.capacity = take_positive(self, "CAPACITY", HF_NO_LIMIT - 1);
    else if (take_keyword(self, "BUYERLIMIT"))
        out->options.buyer_limit = take_positive(self, "BUYERLIMIT", UINT32_MAX);
    else if (take_keyword(self, "MAXLIFETIME"))
        out->options.max_lifetime_ms = take_positive(self, "MAXLIFETIME", UINT32_MAX);
    else if (take_keyword(self, "MAXHOLDS"))
        out->options.max_holds = take_positive(self, "MAXHOLDS", HF_SALE_MAX_HOLDS);
    else if (take_keyword(self, "MAXLINES"))
        out->options.max_lines = take_positive(self, "MAXLINES", HF_SALE_MAX_LINES);
    else if (take_keyword(self, "MAXNOTICES"))
        out->own.max_notices = take_u32(self, "MAXNOTICES");
    else if (take_keyword(self, "INDEXBUYERS"))
        out->options.index_buyers = true;
    else if (take_keyword(self, "WAITINGLISTS"))
        out->options.max_waiting_lists =
            take_positive(self, "WAITINGLISTS", HF_SALE_MAX_WAITING_LISTS);
    else if (take_keyword(self, "STRICTWAITING"))
        out->options.strict_waiting = true;
    else if (take_keyword(self, "OFFERTTL"))
        out->own.offer_ttl_ms = take_positive(self, "OFFERTTL", MAX_TTL_MS);
    else if (take_keyword(self, "COLUMN"))
        take_column(self, map);
    else
        return false;
    return true;
}

static bool check_key(invocation *self, const settings *wanted)
{
    bool exists;
    const sale_object *old = key_find_sale(self->context, self->name, VK_OPEN_READ, &exists);
    buffer stream = {0};
    if (old)
        fail_verbatim(self, "BUSYKEY there is already a sale under this key");
    else if (exists)
        fail_verbatim(self, WRONG_TYPE);
    else if (wanted->own.max_notices && !notices_stream_name(self->name, TOPIC_EXPIRED, &stream))
        fail(self, HF_INVALID,
             "a key that is empty or has a '}' needs a hash tag, such as {a}, for its notices");
    buffer_free(&stream);
    return !self->failed;
}

static bool start(invocation *self, sale_object *made, const seat_map *map, settings *wanted)
{
    const hf_read_options options = {.columns = map->columns,
                                     .column_count = map->column_count,
                                     .allocator = sale_object_allocator(made)};
    hf_venue *venue = NULL;
    hf_error error;
    hf_status status = hf_venue_read_memory(map->text, map->size, &options, &venue, &error);
    if (status == HF_OK)
        status = sale_object_start(made, venue, wanted, server_now_ms(), &error);
    hf_venue_destroy(venue);
    if (status != HF_OK)
        fail(self, status, "%s", error.message);
    return status == HF_OK;
}

void command_create(invocation *self)
{
    settings wanted = {.options.max_lines = DEFAULT_MAX_LINES,
                       .own.max_notices = DEFAULT_MAX_NOTICES};
    seat_map map = {0};
    map.text = take_bytes(self, "the seat map", &map.size);
    while (take_option(self, &wanted, &map))
        ;
    if (wanted.own.offer_ttl_ms && !(wanted.options.max_waiting_lists && wanted.own.max_notices))
        fail(self, HF_INVALID, "OFFERTTL needs WAITINGLISTS, and a MAXNOTICES other than 0");
    sale_object *made = sale_object_create(max_sale_bytes);
    if (take_end(self) && require_primary(self) && check_key(self, &wanted) &&
        start(self, made, &map, &wanted)) {
        key_store_sale(self->context, self->name, made);
        effects_send_snapshot(self->context, self->name, made);
        reply_ok(self);
    } else {
        sale_object_destroy(made);
    }
    settings_free(&wanted);
}
