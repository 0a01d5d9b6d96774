#include "model/inventory.h"

#include "common/hall.h"
#include "model/scenario.h"
#include "support/fail.h"

#include <holdfast/formats.h>

#include <stdlib.h>

enum {
    ROW_SEATS = 25,
};

static inventory list_offers(hf_venue *venue)
{
    hf_venue_info info;
    require_ok(hf_venue_get_info(venue, &info), "read the venue");
    inventory stock = {.venue = venue,
                       .offers =
                           require_memory(calloc((size_t)info.areas + 1, sizeof *stock.offers))};
    if (info.seats > 0)
        stock.offers[stock.offer_count++] =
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
                stock.offers[stock.offer_count++] = (hf_line){.kind = HF_LINE_POOL, .id = id};
            else if (on_request)
                stock.offers[stock.offer_count++] =
                    (hf_line){.kind = HF_LINE_BEST, .id = id, .flags = HF_MAY_SPLIT};
        }
    }
    if (seats == 0 || seats > MAX_SEATS)
        fail(CLI_EXIT_USAGE, "the venue must have from 1 to %d places", MAX_SEATS);
    stock.seats = (uint32_t)seats;
    return stock;
}

inventory inventory_of_seats(uint32_t seats)
{
    hf_venue *venue = NULL;
    const hall_section hall = {.area.section = "Hall", .seats = seats, .row_seats = ROW_SEATS};
    require_ok(hall_build(&hall, 1, &venue), "create the venue");
    return list_offers(venue);
}

inventory inventory_from_file(const char *path)
{
    hf_venue *venue = NULL;
    hf_error error;
    if (hf_venue_read_file(path, NULL, &venue, &error) != HF_OK)
        fail(CLI_EXIT_USAGE, "--venue: %s", error.message);
    return list_offers(venue);
}

void inventory_destroy(inventory *stock)
{
    hf_venue_destroy(stock->venue);
    free(stock->offers);
}

hf_status inventory_take(const inventory *stock, hf_sale *sale, hf_request request, uint32_t units,
                         hf_hold *out)
{
    hf_line line;
    request.lines = &line;
    request.line_count = 1;
    for (uint32_t i = 0; i < stock->offer_count; i++) {
        line = stock->offers[i];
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
