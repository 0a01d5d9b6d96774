/* A hotel with a sale for each night, as docs/bundles.md tells it. */
#include "theatre.h"

enum {
    MONDAY,
    TUESDAY,
    WEDNESDAY,
    THURSDAY,
    NIGHTS
};

enum {
    DOUBLES = 0, /* an area */
    LONGEST_STAY = 3,
};

static hf_group *hotel;
static hf_sale *nights[NIGHTS];

static hf_status hold_stay(uint32_t arrival, uint32_t length, hf_hold *holds, hf_refusal *why)
{
    const hf_line room = {.kind = HF_LINE_POOL, .id = DOUBLES, .units = 1};
    hf_part parts[LONGEST_STAY];
    for (uint32_t i = 0; i < length; i++)
        parts[i] = (hf_part){.sale = nights[arrival + i], .lines = &room, .line_count = 1};
    const hf_bundle stay = {.ttl_ms = 10 * MINUTE, .parts = parts, .part_count = length};
    return hf_group_hold(hotel, &stay, holds, why);
}

static void book(void)
{
    hf_hold holds[LONGEST_STAY];
    hf_refusal why;
    EXPECT(hold_stay(MONDAY, 3, holds, &why) == HF_OK);
    EXPECT(hold_stay(WEDNESDAY, 2, holds, &why) == HF_OK);
    EXPECT(hold_stay(TUESDAY, 3, holds, &why) == HF_SOLD_OUT && why.line == 1); /* Wednesday */
    EXPECT(count_of(nights[TUESDAY], HF_SCOPE_AREA, DOUBLES).free == 1);

    time_passes(10 * (uint64_t)MINUTE); /* neither guest pays */
    EXPECT(hold_stay(TUESDAY, 3, holds, &why) == HF_OK);
}

int main(void)
{
    hf_venue *rooms;
    const hf_area doubles = {.section = "Double", .pooled = true, .units = 2};
    EXPECT(hf_venue_create(&rooms) == HF_OK && hf_venue_add_area(rooms, &doubles, NULL) == HF_OK);
    EXPECT(hf_group_create(&(hf_group_options){.clock = theatre_clock()}, &hotel, NULL) == HF_OK);
    const hf_sale_options night = {.venue = rooms, .group = hotel, .max_holds = 64, .max_lines = 4};
    for (int i = 0; i < NIGHTS; i++)
        EXPECT(hf_sale_create(&night, &nights[i], NULL) == HF_OK);
    hf_venue_destroy(rooms);

    book();
    for (int i = 0; i < NIGHTS; i++) {
        EXPECT(hf_sale_audit(nights[i], NULL) == HF_OK);
        hf_sale_destroy(nights[i]);
    }
    hf_group_destroy(hotel);
    return 0;
}
