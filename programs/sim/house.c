#include "house.h"

#include "fail.h"
#include "scenario.h"

#include <holdfast/formats.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    ROW_SEATS = 25,
};

static house survey(hf_venue *venue)
{
    hf_venue_info info;
    require_ok(hf_venue_get_info(venue, &info), "read the venue");
    house h = {.venue = venue,
               .offers = require_memory(calloc((size_t)info.areas + 1, sizeof *h.offers))};
    if (info.seats > 0)
        h.offers[h.offer_count++] =
            (hf_line){.kind = HF_LINE_BEST, .id = HF_ANY_AREA, .flags = HF_MAY_SPLIT};
    uint64_t seats = 0;
    for (int on_request = 0; on_request <= 1; on_request++) {
        for (uint32_t id = 0; id < info.areas; id++) {
            hf_area area;
            require_ok(hf_venue_get_area(venue, id, &area, NULL), "read an area");
            if (area.on_request != on_request || area.units == 0)
                continue;
            seats += area.units;
            if (area.pooled)
                h.offers[h.offer_count++] = (hf_line){.kind = HF_LINE_POOL, .id = id};
            else if (on_request)
                h.offers[h.offer_count++] =
                    (hf_line){.kind = HF_LINE_BEST, .id = id, .flags = HF_MAY_SPLIT};
        }
    }
    if (seats == 0 || seats > MAX_SEATS)
        fail(EXIT_USAGE, "the venue must have from 1 to %d places", MAX_SEATS);
    h.seats = (uint32_t)seats;
    return h;
}

house house_of_seats(uint32_t seats)
{
    hf_venue *venue = NULL;
    require_ok(hf_venue_create(&venue), "create the venue");
    require_ok(hf_venue_add_area(venue, &(hf_area){.section = "Hall"}, NULL), "add an area");
    for (uint32_t first = 0; first < seats; first += ROW_SEATS) {
        char name[16];
        (void)snprintf(name, sizeof name, "%u", first / ROW_SEATS + 1);
        const uint32_t left = seats - first;
        const hf_row row = {.name = name, .seat_count = left < ROW_SEATS ? left : ROW_SEATS};
        require_ok(hf_venue_add_row(venue, &row, NULL), "add a row");
    }
    return survey(venue);
}

house house_from_file(const char *path)
{
    hf_venue *venue = NULL;
    hf_error error;
    if (hf_venue_read_file(path, NULL, &venue, &error) != HF_OK)
        fail(EXIT_USAGE, "--venue: %s", error.message);
    return survey(venue);
}

void house_destroy(house *h)
{
    hf_venue_destroy(h->venue);
    free(h->offers);
}

hf_status house_take(const house *h, hf_sale *sale, hf_request request, uint32_t units,
                     hf_hold *out)
{
    hf_line line;
    request.lines = &line;
    request.line_count = 1;
    for (uint32_t i = 0; i < h->offer_count; i++) {
        line = h->offers[i];
        line.units = units;
        const hf_status status =
            (request.ttl_ms ? hf_sale_hold : hf_sale_buy)(sale, &request, out, NULL);
        if (status == HF_OK || status == HF_OVER_LIMIT)
            return status;
        if (status != HF_SOLD_OUT && status != HF_NO_RUN)
            require_ok(status, "take seats");
    }
    return HF_SOLD_OUT;
}
