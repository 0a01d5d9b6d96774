/* A venue in a few lines: its totals, then its categories and its areas. */
#include "views.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MAX_LISTED = 100
};

typedef struct totals {
    uint64_t seats, standing;
} totals;

/* Prints control characters as question marks, so that a name cannot send commands to the
 * terminal. */
static void print_name(const char *name, FILE *out)
{
    if (!*name)
        (void)fputs("(no name)", out);
    for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
        const bool wide_control = at[0] == 0xc2 && at[1] && at[1] < 0xa0;
        (void)fputc(wide_control || *at < ' ' || *at == 0x7f ? '?' : *at, out);
        at += wide_control;
    }
}

static uint32_t count_aisles(const hf_venue *venue, uint32_t seats)
{
    uint32_t aisles = 0;
    for (uint32_t i = 0; i < seats; i++) {
        hf_seat_info seat;
        hf_venue_get_seat(venue, i, &seat);
        aisles += seat.place.aisle_before;
    }
    return aisles;
}

static totals totals_of(const hf_area *area)
{
    return (totals){area->pooled ? 0 : area->units, area->pooled ? area->units : 0};
}

static void print_entry(totals sum, const char *name, FILE *out)
{
    (void)fprintf(out, "%9" PRIu64 " %9" PRIu64 "  ", sum.seats, sum.standing);
    print_name(name, out);
}

static void print_rest(uint32_t count, FILE *out)
{
    if (count > MAX_LISTED)
        (void)fprintf(out, "%21sand %u more\n", "", count - MAX_LISTED);
}

static void print_categories(const hf_venue *venue, const totals *sums, uint32_t count, FILE *out)
{
    (void)fputs("\n    seats  standing  category\n", out);
    for (uint32_t i = 0; i < count && i < MAX_LISTED; i++) {
        const char *name;
        hf_venue_get_category(venue, i, &name);
        print_entry(sums[i], name, out);
        (void)fputc('\n', out);
    }
    print_rest(count, out);
}

static void print_areas(const hf_venue *venue, uint32_t count, FILE *out)
{
    (void)fputs("\n    seats  standing  section / category\n", out);
    for (uint32_t i = 0; i < count && i < MAX_LISTED; i++) {
        hf_area area;
        hf_venue_get_area(venue, i, &area, NULL);
        print_entry(totals_of(&area), area.section, out);
        (void)fputs(" / ", out);
        print_name(area.category, out);
        (void)fputs(area.on_request ? " (on request)\n" : "\n", out);
    }
    print_rest(count, out);
}

bool print_summary(const hf_venue *venue, FILE *out)
{
    hf_venue_info info;
    hf_venue_get_info(venue, &info);
    totals *sums = calloc(info.categories, sizeof *sums);
    if (!sums)
        return false;
    uint64_t standing = 0;
    for (uint32_t i = 0; i < info.areas; i++) {
        hf_area area;
        uint32_t category;
        hf_venue_get_area(venue, i, &area, &category);
        sums[category].seats += totals_of(&area).seats;
        sums[category].standing += totals_of(&area).standing;
        standing += totals_of(&area).standing;
    }
    (void)fprintf(out,
                  "seats:       %u\nstanding:    %" PRIu64 "\nrows:        %u\naisles:      %u\n"
                  "areas:       %u\ncategories:  %u\nfingerprint: %016" PRIx64 "\n",
                  info.seats, standing, info.rows, count_aisles(venue, info.seats), info.areas,
                  info.categories, info.fingerprint);
    print_categories(venue, sums, info.categories, out);
    print_areas(venue, info.areas, out);
    free(sums);
    return true;
}
