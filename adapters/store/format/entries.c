#include "format/entries.h"

#include <holdfast/store.h>

#include <assert.h>

static_assert(HF_FEED_HOLD == 1 && HF_FEED_NOTICE_GONE == 8 && HF_FEED_MERGE == 16,
              "files have the kinds by number");

enum {
    COUNT_OFFSET = 2 * FIXED_BYTES,
    HEADER_BYTES = 3 * FIXED_BYTES,
    MOST_ENTRY_BYTES = 16 * MOST_VARINT_BYTES + 2 * (HF_STORE_MAX_NAME + 1), /* apart from lines */
    LINE_FIELDS = 4,
};

bool hfi_store_list_start(list_writer *w, stamp time)
{
    w->bytes.count = w->sale_count = w->entry_count = 0;
    w->serial++;
    if (!vector_reserve(&w->bytes, HEADER_BYTES, 1))
        return false;
    (void)put_fixed(put_fixed(w->bytes.items, time.store_ms), time.wall_ms);
    w->bytes.count = HEADER_BYTES;
    return true;
}

static uint8_t *put_hold(uint8_t *at, const hf_hold *hold, const hf_line *lines)
{
    at = put_fixed(at, hold->id);
    at = put_fixed(at, hold->request_digest);
    at = put_varint(at, hold->state);
    at = put_varint(at, hold->revision);
    at = put_varint(at, hold->buyer);
    at = put_varint(at, hold->key);
    at = put_varint(at, hold->age_ms);
    at = put_varint(at, hold->ms_left);
    at = put_varint(at, hold->line_count);
    for (uint32_t i = 0; i < hold->line_count; i++) {
        at = put_varint(at, lines[i].kind);
        at = put_varint(at, lines[i].id);
        at = put_varint(at, lines[i].units);
        at = put_varint(at, lines[i].tariff);
    }
    return at;
}

static uint8_t *put_sale(list_writer *w, uint8_t *at, listed_sale sale)
{
    if (sale.mention->list == w->serial)
        return put_varint(at, sale.mention->index);
    *sale.mention = (mention){w->serial, w->sale_count++};
    at = put_varint(put_varint(at, sale.mention->index), sale.label->number);
    return put_string(put_fixed(at, sale.label->fingerprint), sale.label->name);
}

bool hfi_store_list_add(list_writer *w, const hf_feed_entry *entry, listed_sale sale,
                        listed_sale of_next_part)
{
    const bool has_hold = kind_has_hold(entry->kind);
    const size_t lines = has_hold ? entry->hold.line_count : 0;
    if (!vector_reserve(&w->bytes, MOST_ENTRY_BYTES + lines * LINE_FIELDS * MOST_VARINT_BYTES, 1))
        return false;
    uint8_t *const start = w->bytes.items;
    uint8_t *at = put_varint(put_sale(w, start + w->bytes.count, sale), entry->kind);
    if (has_hold)
        at = put_hold(at, &entry->hold, entry->lines);
    else if (entry->kind == HF_FEED_BUNDLE)
        at = put_fixed(put_sale(w, put_fixed(at, entry->hold.id), of_next_part),
                       entry->next_part.id);
    else if (entry->kind == HF_FEED_ASSIGN || entry->kind == HF_FEED_MERGE)
        at = put_varint(put_varint(put_varint(at, entry->id), entry->channel), entry->in_ms);
    else
        at = put_varint(put_varint(put_varint(at, entry->scope), entry->id), entry->limit);
    w->bytes.count = (size_t)(at - start);
    w->entry_count++;
    return true;
}

scanner hfi_store_list_finish(list_writer *w)
{
    uint8_t *const start = w->bytes.items;
    (void)put_fixed(start + COUNT_OFFSET, w->entry_count);
    return (scanner){.at = start, .end = start + w->bytes.count};
}

void hfi_store_list_open(list_reader *r, scanner bytes)
{
    r->time.store_ms = scan_fixed(&bytes);
    r->time.wall_ms = scan_fixed(&bytes);
    r->count = scan_fixed(&bytes);
    r->rest = bytes;
    r->sales.count = 0;
}

static hf_status scan_sale(list_reader *r, scanner *s, const sale_label **sale)
{
    const uint64_t index = scan_varint(s);
    if (index > r->sales.count)
        return HF_CORRUPT;
    if (index == r->sales.count) {
        sale_label *label = vector_push(&r->sales, sizeof *label);
        if (!label)
            return HF_NO_MEMORY;
        label->number = scan_varint(s);
        label->fingerprint = scan_fixed(s);
        label->name = scan_string(s);
    }
    *sale = (const sale_label *)r->sales.items + index;
    return HF_OK;
}

static hf_status scan_hold(list_reader *r, scanner *s, hf_feed_entry *entry)
{
    hf_hold *hold = &entry->hold;
    hold->id = scan_fixed(s);
    hold->request_digest = scan_fixed(s);
    hold->state = (hf_hold_state)scan_varint32(s);
    hold->revision = scan_varint32(s);
    hold->buyer = scan_varint(s);
    hold->key = scan_varint(s);
    hold->age_ms = scan_varint(s);
    hold->ms_left = scan_varint32(s);
    hold->line_count = scan_varint32(s);
    if (hold->line_count > HF_SALE_MAX_LINES)
        return HF_CORRUPT;
    if (!vector_reserve(&r->lines, hold->line_count, sizeof(hf_line)))
        return HF_NO_MEMORY;
    hf_line *lines = r->lines.items;
    for (uint32_t i = 0; i < hold->line_count; i++) {
        lines[i] = (hf_line){.kind = (hf_line_kind)scan_varint32(s)};
        lines[i].id = scan_varint32(s);
        lines[i].units = scan_varint32(s);
        lines[i].tariff = scan_varint32(s);
    }
    entry->lines = lines;
    return HF_OK;
}

/* Reading the second label may move the first. */
static hf_status scan_link(list_reader *r, scanner *s, hf_feed_entry *entry,
                           const sale_label **sale)
{
    const ptrdiff_t index = *sale - (const sale_label *)r->sales.items;
    entry->hold.id = scan_fixed(s);
    const hf_status status = scan_sale(r, s, &r->of_next_part);
    entry->next_part.id = scan_fixed(s);
    *sale = (const sale_label *)r->sales.items + index;
    return status;
}

hf_status hfi_store_list_next(list_reader *r, hf_feed_entry *entry, const sale_label **sale)
{
    scanner s = r->rest;
    if (s.bad)
        return HF_CORRUPT;
    if (!scanner_left(&s))
        return HF_NOT_FOUND;
    const size_t known_sales = r->sales.count;
    hf_status status = scan_sale(r, &s, sale);
    if (status != HF_OK)
        return status;
    *entry = (hf_feed_entry){.kind = (hf_feed_kind)scan_varint32(&s)};
    if (kind_has_hold(entry->kind)) {
        entry->hold.venue_fingerprint = (*sale)->fingerprint;
        status = scan_hold(r, &s, entry);
    } else if (entry->kind == HF_FEED_BUNDLE) {
        status = scan_link(r, &s, entry, sale);
    } else if (entry->kind == HF_FEED_ASSIGN || entry->kind == HF_FEED_MERGE) {
        entry->id = scan_varint32(&s);
        entry->channel = scan_varint32(&s);
        entry->in_ms = scan_varint32(&s);
    } else {
        entry->scope = (hf_scope)scan_varint32(&s);
        entry->id = scan_varint32(&s);
        entry->limit = scan_varint32(&s);
    }
    if (s.bad || entry->kind < HF_FEED_HOLD || entry->kind > HF_FEED_MERGE)
        status = HF_CORRUPT;
    if (status == HF_OK)
        r->rest = s;
    else
        r->sales.count = known_sales;
    return status;
}

void hfi_store_list_close(list_reader *r)
{
    vector_free(&r->sales);
    vector_free(&r->lines);
}
