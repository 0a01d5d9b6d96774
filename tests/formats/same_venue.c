#include "same_venue.h"

#include <stdlib.h>
#include <string.h>

static bool same_area(const hf_venue *one, const hf_venue *other, uint32_t area)
{
    hf_area a, b;
    hf_venue_get_area(one, area, &a, NULL);
    hf_venue_get_area(other, area, &b, NULL);
    return !strcmp(a.section, b.section) && !strcmp(a.category, b.category) &&
           a.pooled == b.pooled && a.units == b.units && a.on_request == b.on_request;
}

static bool same_seat(const hf_venue *one, const hf_venue *other, uint32_t seat)
{
    hf_seat_info a, b;
    hf_venue_get_seat(one, seat, &a);
    hf_venue_get_seat(other, seat, &b);
    return a.area == b.area && a.row == b.row && !strcmp(a.row_name, b.row_name) &&
           !strcmp(a.place.label, b.place.label) && a.place.rank == b.place.rank &&
           a.place.aisle_before == b.place.aisle_before && a.place.x == b.place.x &&
           a.place.y == b.place.y;
}

bool same_venue(const hf_venue *one, const hf_venue *other)
{
    hf_venue_info a, b;
    hf_venue_get_info(one, &a);
    hf_venue_get_info(other, &b);
    bool same = a.areas == b.areas && a.seats == b.seats && a.fingerprint == b.fingerprint;
    for (uint32_t i = 0; same && i < a.areas; i++)
        same = same_area(one, other, i);
    for (uint32_t i = 0; same && i < a.seats; i++)
        same = same_seat(one, other, i);
    return same;
}

char *csv_of(const hf_venue *venue)
{
    char *csv;
    size_t size;
    FILE *out = open_memstream(&csv, &size);
    if (!out || hf_venue_write_csv(venue, out, NULL) != HF_OK || fclose(out) != 0)
        abort();
    return csv;
}

bool survives_csv(const hf_venue *venue)
{
    char *csv = csv_of(venue);
    hf_venue *again;
    hf_error error = {"another venue"};
    const bool same = hf_venue_read_memory(csv, strlen(csv), NULL, &again, &error) == HF_OK &&
                      same_venue(venue, again);
    if (!same)
        (void)fprintf(stderr, "%.2000sread back as: %s\n", csv, error.message);
    hf_venue_destroy(again);
    free(csv);
    return same;
}
