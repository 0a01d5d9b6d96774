#include "storage/tables/bundles.h"

#include "storage/database/database.h"
#include "storage/tables/mirror.h"
#include "storage/tables/outbox.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define KEEP_MS (INT64_C(30) * 24 * 3600 * 1000)

struct bundle *bundle_allocate(uint32_t count)
{
    struct bundle *bundle = must(calloc(1, sizeof *bundle + count * sizeof *bundle->parts));
    bundle->count = count;
    return bundle;
}

hf_status bundle_hold(const struct server *server, struct bundle *bundle, hf_bundle terms,
                      const struct bundle_part **refused, hf_refusal *why)
{
    hf_part *parts = must(calloc(bundle->count, sizeof *parts));
    hf_hold holds[HF_GROUP_MAX_PARTS];
    for (uint32_t i = 0; i < bundle->count; i++) {
        struct bundle_part *part = &bundle->parts[i];
        parts[i] = (hf_part){part->event->sale, part->asked.at, part->asked.count,
                             part->order.lines.at, MAX_LINES};
    }
    terms.parts = parts;
    terms.part_count = bundle->count;
    *why = (hf_refusal){0};
    const hf_status status =
        hf_group_hold(hf_store_group(database_store(server->database)), &terms, holds, why);
    free(parts);
    for (uint32_t i = 0; status == HF_OK && i < bundle->count; i++) {
        bundle->parts[i].order.hold = holds[i];
        bundle->parts[i].order.lines.count = holds[i].line_count;
    }
    const struct bundle_part *part = bundle->parts;
    for (; part + 1 < bundle->parts + bundle->count && why->line >= part->asked.count; part++)
        why->line -= part->asked.count;
    *refused = part;
    return status;
}

void bundle_insert(const struct server *server, const struct bundle *bundle)
{
    const struct bundle_part *first = bundle->parts;
    const json_int_t now_ms = wall_ms();
    char name[MAX_EVENT_NAME + 24];
    snprintf(name, sizeof name, "%s/%" PRIu64, first->event_name, first->order.hold.id);
    database_write(server->database, "DELETE FROM bundle_parts WHERE created_at < ?", "[I]",
                   now_ms - KEEP_MS);
    for (const struct bundle_part *part = first; part < first + bundle->count; part++)
        database_write(server->database, "REPLACE INTO bundle_parts VALUES (?, ?, ?, ?)", "[sIsI]",
                       part->event_name, (json_int_t)part->order.hold.id, name, now_ms);
}

struct name bundle_name(const struct server *server, const char *event, hf_hold_id id)
{
    json_t *row = database_row(server->database,
                               "SELECT bundle FROM bundle_parts WHERE event = ? AND hold = ?",
                               "[sI]", event, (json_int_t)id);
    struct name name;
    snprintf(name.text, sizeof name.text, "%s", text_at(row, "bundle"));
    json_decref(row);
    return name;
}

static bool gather(const json_t *row, void *rows)
{
    json_array_append(rows, (json_t *)row);
    return json_array_size(rows) < HF_GROUP_MAX_PARTS;
}

struct bundle *bundle_load(const struct server *server, const char *event, hf_hold_id id)
{
    const struct name name = bundle_name(server, event, id);
    if (!name.text[0])
        return NULL;
    json_t *rows = json_array();
    database_each(server->database, gather, rows,
                  "SELECT event, hold FROM bundle_parts WHERE bundle = ?", "[s]", name.text);
    struct bundle *bundle = bundle_allocate((uint32_t)json_array_size(rows));
    for (uint32_t i = 0; i < bundle->count; i++) {
        struct bundle_part *part = &bundle->parts[i];
        const json_t *row = json_array_get(rows, i);
        snprintf(part->event_name, sizeof part->event_name, "%s", text_at(row, "event"));
        part->event = event_find(server, part->event_name);
        part->order.id = (hf_hold_id)integer_at(row, "hold");
    }
    json_decref(rows);
    return bundle;
}

/* At a start the other parts' events may not be open yet, so their sales are found in the store. */
static void add_notice(const struct server *server, hf_part_id part)
{
    hf_store_listing at = {0};
    while (hf_store_next_sale(database_store(server->database), &at) == HF_OK &&
           at.sale != part.sale)
        continue;
    hf_hold hold;
    struct lines lines;
    if (at.sale != part.sale ||
        hf_sale_inspect(part.sale, part.id, &hold, lines.at, MAX_LINES) != HF_OK)
        return;
    lines.count = hold.line_count;
    outbox_add(server, event_of_sale(at.name).text, "expired", &hold, lines_text(&lines),
               wall_ms());
}

void bundles_release(const struct server *server, hf_sale *sale, bool as_lapsed)
{
    hf_part_id parts[HF_GROUP_MAX_PARTS];
    hf_hold_id id;
    uint32_t count;
    for (uint64_t cursor = 0; hf_sale_next_hold(sale, &cursor, &id) == HF_OK;) {
        if (hf_sale_get_bundle(sale, id, parts, HF_GROUP_MAX_PARTS, &count) != HF_OK)
            continue;
        for (uint32_t i = 0; as_lapsed && i < count; i++)
            add_notice(server, parts[i]);
        hf_sale_release(sale, id, HF_ANY_REVISION);
    }
    hf_sale_sweep(sale, SIZE_MAX); /* a bundle that has lapsed unnoticed still links the sales */
}
