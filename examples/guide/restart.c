/* Saving a sale as an image, and loading it after a restart: on the same seat map, and on an edited
 * one. Then the same for a host that keeps each hold as a row of its own database. */
#include "theatre.h"

#include <string.h>

enum {
    MAX_LINES = 6
};

static hf_hold take(hf_sale *sale, uint32_t number, uint64_t key, uint32_t ttl_ms)
{
    const hf_line line = seat(number);
    const hf_request request = {
        .buyer = 42, .key = key, .ttl_ms = ttl_ms, .lines = &line, .line_count = 1};
    hf_hold hold;
    EXPECT(hf_sale_hold(sale, &request, &hold, NULL) == HF_OK);
    return hold;
}

static hf_image save(hf_sale *sale)
{
    hf_image image;
    EXPECT(hf_sale_save(sale, &image, NULL) == HF_OK);
    /* Write image.bytes and image.size where they will last. */
    return image;
}

static hf_sale *load(hf_image image)
{
    const hf_load_options options = {
        .clock = theatre_clock(), /* leave it out for the system's */
        .downtime_ms = 2 * (uint64_t)MINUTE,
    };
    hf_sale *sale;
    hf_error error;
    EXPECT(hf_sale_load(image.bytes, image.size, &options, &sale, &error) == HF_OK);
    return sale;
}

/* The theatre's stalls, with one row of 10 for each letter. */
static hf_venue *stalls_with_rows(const char *letters)
{
    hf_venue *venue;
    EXPECT(hf_venue_create(&venue) == HF_OK);
    const hf_area stalls = {.section = "Stalls", .category = "Seated"};
    EXPECT(hf_venue_add_area(venue, &stalls, NULL) == HF_OK);
    for (; *letters; letters++) {
        const char name[] = {*letters, 0};
        EXPECT(hf_venue_add_row(venue, &(hf_row){.name = name, .seat_count = 10}, NULL) == HF_OK);
    }
    return venue;
}

static void add_a_row_in_front(hf_image image, hf_hold_id paying)
{
    hf_venue *edited = stalls_with_rows("ZABC");
    hf_sale *sale;
    hf_renumbering numbers;
    const hf_load_options options = {
        .clock = theatre_clock(), .venue = edited, .renumbering = &numbers};
    EXPECT(hf_sale_load(image.bytes, image.size, &options, &sale, NULL) == HF_OK);
    EXPECT(numbers.seats[2] == 12); /* seat 3 of row A, now behind a new row of 10 */
    hf_renumbering_free(&numbers);
    EXPECT(take(sale, 12, 3, MINUTE).id == paying);
    hf_sale_destroy(sale);
    hf_venue_destroy(edited);
}

static void a_sold_seat_cannot_go(hf_image image)
{
    hf_venue *edited = stalls_with_rows("BC");
    hf_sale *sale;
    hf_error error;
    const hf_load_options options = {.venue = edited};
    EXPECT(hf_sale_load(image.bytes, image.size, &options, &sale, &error) == HF_NOT_FOUND);
    EXPECT(strstr(error.message, "seat \"1\" in row \"A\""));
    hf_venue_destroy(edited);
}

/* Stands for a row in the host's database. */
typedef struct saved {
    hf_hold hold;
    hf_line lines[MAX_LINES];
} saved;

static hf_sale *restore(const saved *rows, size_t count, uint32_t downtime_ms)
{
    hf_sale *sale = theatre_open();
    for (size_t i = 0; i < count; i++) {
        hf_hold hold = rows[i].hold;
        hold.ms_left = hold.ms_left > downtime_ms ? hold.ms_left - downtime_ms : 0;
        hold.age_ms += downtime_ms;
        if (hold.state == HF_HOLD_EXPIRED)
            EXPECT(hf_sale_restore_notice(sale, &hold, rows[i].lines, NULL) == HF_OK);
        else
            EXPECT(hf_sale_restore(sale, &hold, rows[i].lines, NULL) == HF_OK);
    }
    EXPECT(hf_sale_audit(sale, NULL) == HF_OK);
    return sale;
}

static void keep_rows(void)
{
    hf_sale *sale = theatre_open();
    const hf_hold brief = take(sale, 0, 1, MINUTE), paying = take(sale, 1, 2, 5 * MINUTE);
    time_passes(MINUTE);
    saved rows[2];
    EXPECT(hf_sale_take_expired(sale, &rows[0].hold, rows[0].lines, MAX_LINES) == HF_OK);
    EXPECT(hf_sale_inspect(sale, paying.id, &rows[1].hold, rows[1].lines, MAX_LINES) == HF_OK);
    hf_sale_destroy(sale);

    sale = restore(rows, 2, 2 * MINUTE);
    hf_hold notice;
    EXPECT(hf_sale_take_expired(sale, &notice, NULL, 0) == HF_OK && notice.id == brief.id);
    EXPECT(hf_sale_confirm(sale, paying.id, paying.revision, NULL) == HF_OK);
    hf_sale_destroy(sale);
}

int main(void)
{
    hf_sale *sale = theatre_open();
    const hf_hold paid = take(sale, 0, 1, MINUTE), brief = take(sale, 1, 2, MINUTE);
    const hf_hold paying = take(sale, 2, 3, 5 * MINUTE);
    EXPECT(hf_sale_confirm(sale, paid.id, paid.revision, NULL) == HF_OK);
    hf_image image = save(sale);
    hf_sale_destroy(sale);

    sale = load(image);
    hf_hold notice;
    EXPECT(hf_sale_take_expired(sale, &notice, NULL, 0) == HF_OK && notice.id == brief.id);
    EXPECT(take(sale, 2, 3, MINUTE).id == paying.id);
    EXPECT(hf_sale_confirm(sale, paying.id, paying.revision, NULL) == HF_OK);
    EXPECT(hf_sale_cancel(sale, paid.id, paid.revision) == HF_OK);
    hf_sale_destroy(sale);

    add_a_row_in_front(image, paying.id);
    a_sold_seat_cannot_go(image);
    hf_image_free(&image);
    keep_rows();
    return 0;
}
