/* Saving a sale's holds, and restoring them into a new sale under the same ids. */
#include "theatre.h"

enum {
    MAX_SAVED = 8,
    MAX_LINES = 6,
};

/* Stands for a row in the host's database. */
typedef struct saved {
    hf_hold hold;
    hf_line lines[MAX_LINES];
} saved;

static size_t save(hf_sale *sale, saved *rows)
{
    size_t count = 0;
    hf_hold_id id;
    for (uint64_t cursor = 0; hf_sale_next_hold(sale, &cursor, &id) == HF_OK;) {
        EXPECT(count < MAX_SAVED);
        /* HF_GONE means that it lapsed just now. */
        if (hf_sale_inspect(sale, id, &rows[count].hold, rows[count].lines, MAX_LINES) == HF_OK)
            count++;
    }
    return count;
}

static hf_sale *restore(const saved *rows, size_t count, uint32_t downtime_ms)
{
    hf_sale *sale = theatre_open();
    for (size_t i = 0; i < count; i++) {
        hf_hold hold = rows[i].hold;
        hold.ms_left = hold.ms_left > downtime_ms ? hold.ms_left - downtime_ms : 0;
        hold.age_ms += downtime_ms;
        EXPECT(hf_sale_restore(sale, &hold, rows[i].lines, NULL) == HF_OK);
    }
    EXPECT(hf_sale_audit(sale, NULL) == HF_OK);
    return sale;
}

static hf_hold take(hf_sale *sale, uint32_t number, uint32_t ttl_ms)
{
    const hf_line line = seat(number);
    const hf_request request = {
        .buyer = 42, .key = number + 1, .ttl_ms = ttl_ms, .lines = &line, .line_count = 1};
    hf_hold hold;
    EXPECT(hf_sale_hold(sale, &request, &hold, NULL) == HF_OK);
    return hold;
}

static void another_seat_map_is_refused(const saved *row)
{
    hf_venue *venue;
    hf_sale *sale;
    EXPECT(hf_venue_create(&venue) == HF_OK);
    EXPECT(hf_venue_add_area(venue, &(hf_area){.section = "Circle"}, NULL) == HF_OK);
    EXPECT(hf_venue_add_row(venue, &(hf_row){.seat_count = 100}, NULL) == HF_OK);
    EXPECT(hf_sale_create(&(hf_sale_options){.venue = venue}, &sale, NULL) == HF_OK);
    EXPECT(hf_sale_restore(sale, &row->hold, row->lines, NULL) == HF_INVALID);
    hf_sale_destroy(sale);
    hf_venue_destroy(venue);
}

int main(void)
{
    hf_sale *sale = theatre_open();
    const hf_hold paid = take(sale, 0, MINUTE), brief = take(sale, 1, MINUTE);
    const hf_hold paying = take(sale, 2, 5 * MINUTE);
    EXPECT(hf_sale_confirm(sale, paid.id, paid.revision, NULL) == HF_OK);
    saved rows[MAX_SAVED];
    const size_t count = save(sale, rows);
    EXPECT(count == 3);
    hf_sale_destroy(sale);

    sale = restore(rows, count, 2 * MINUTE);
    EXPECT(hf_sale_confirm(sale, brief.id, brief.revision, NULL) == HF_GONE);
    EXPECT(take(sale, 2, MINUTE).id == paying.id);
    EXPECT(hf_sale_confirm(sale, paying.id, paying.revision, NULL) == HF_OK);
    EXPECT(hf_sale_cancel(sale, paid.id, paid.revision) == HF_OK);
    hf_sale_destroy(sale);
    another_seat_map_is_refused(rows);
    return 0;
}
