#include "sale/hall.h"

#include "support/random.h"

#include <string.h>

enum {
    LONG_RUN = 38 /* to HF_PACK, all runs from this length on are alike */
};

static void must(hf_status status)
{
    if (status != HF_OK) {
        (void)fprintf(stderr, "building a hall: %s\n", hf_status_name(status));
        abort();
    }
}

void hall_open(hall *h)
{
    h->area_count = h->row_count = h->seat_count = h->category_count = 0;
    must(hf_venue_create(&h->venue));
}

void hall_close(hall *h)
{
    hf_venue_destroy(h->venue);
}

void hall_add_area(hall *h, hall_area area)
{
    const char section[] = {(char)('A' + h->area_count), 0};
    const char category[] = {(char)('a' + area.category), 0};
    const hf_area added = {section, category, area.pooled, area.units, area.on_request};
    must(hf_venue_add_area(h->venue, &added, NULL));
    h->areas[h->area_count++] = area;
    if (area.category == h->category_count)
        h->category_count++;
}

void hall_add_row(hall *h, uint32_t area, uint32_t length, const hf_place *places)
{
    char name[16];
    (void)snprintf(name, sizeof name, "%u", h->row_count);
    must(hf_venue_add_row(h->venue, &(hf_row){area, name, length, places}, NULL));
    for (uint32_t i = 0; i < length; i++)
        h->seats[h->seat_count++] = (hall_seat){
            .area = area,
            .row = h->row_count,
            .offset = i,
            .row_length = length,
            .rank = places ? places[i].rank : 0,
            .starts_run = !i || (places && places[i].aisle_before),
        };
    h->row_count++;
}

static uint32_t random_rank(uint64_t *random, uint32_t style, uint32_t row_rank, uint32_t offset,
                            uint32_t length)
{
    switch (style) {
    case 0:
        return 0;
    case 1:
        return row_rank;
    case 2:
        return row_rank + (uint32_t)abs((int)(2 * offset + 1) - (int)length) / 2;
    case 3:
        return random_below(random, 4);
    default:
        return (uint32_t)random_next(random); /* sums pass 32 bits */
    }
}

void hall_open_random(hall *h, uint64_t *random, uint32_t most_rows, uint32_t longest_row,
                      uint32_t largest_pool)
{
    static hf_place places[HALL_SEATS];
    static char labels[HALL_SEATS][12];
    const uint32_t seated = 1 + random_below(random, 4);
    const uint32_t areas = seated + 1 + random_below(random, 3);
    hall_open(h);
    for (uint32_t a = 0; a < areas; a++) {
        const uint32_t choices = h->category_count + (h->category_count < HALL_CATEGORIES);
        hall_add_area(h,
                      (hall_area){.category = random_below(random, choices),
                                  .pooled = a >= seated,
                                  .units = a >= seated ? 1 + random_below(random, largest_pool) : 0,
                                  .on_request = !random_below(random, 5)});
    }
    const uint32_t style = random_below(random, 5);
    const uint32_t aisle_odds = 4U << random_below(random, 8);
    for (uint32_t r = 0, rows = seated + random_below(random, most_rows); r < rows; r++) {
        const uint32_t length = 1 + random_below(random, longest_row);
        const uint32_t row_rank = random_below(random, 4);
        if (h->seat_count + length > HALL_SEATS)
            break;
        for (uint32_t i = 0; i < length; i++) {
            (void)snprintf(labels[i], sizeof labels[i], "%u", i);
            places[i] = (hf_place){.label = labels[i],
                                   .rank = random_rank(random, style, row_rank, i, length),
                                   .aisle_before = !random_below(random, aisle_odds)};
        }
        hall_add_row(h, r < seated ? r : random_below(random, seated), length, places);
    }
}

bool hall_offers(const hall *h, const hf_line *line, uint32_t area)
{
    const hall_area *it = &h->areas[area];
    if (it->pooled != (line->kind == HF_LINE_POOL_IN_CATEGORY))
        return false;
    if (line->kind == HF_LINE_BEST)
        return line->id == HF_ANY_AREA ? !it->on_request : line->id == area;
    if (it->category != line->id)
        return false;
    for (const hall_area *other = h->areas; other < h->areas + h->area_count; other++)
        if (other->category == it->category && other->pooled == it->pooled && !other->on_request)
            return !it->on_request;
    return true;
}

/* The length of the free run that starts at `seat`; 0 if it is taken or not on offer. */
static uint32_t free_run(const hall *h, const bool *taken, const hf_line *line, uint32_t seat)
{
    if (taken[seat] || !hall_offers(h, line, h->seats[seat].area))
        return 0;
    uint32_t end = seat + 1;
    while (end < h->seat_count && !taken[end] && !h->seats[end].starts_run)
        end++;
    return end - seat;
}

static bool precedes(const uint64_t *a, const uint64_t *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (a[i] != b[i])
            return a[i] < b[i];
    return false;
}

bool hall_best_run(const hall *h, const bool *taken, const hf_line *line, uint32_t party,
                   uint32_t *first)
{
    uint64_t best[4] = {UINT64_MAX};
    for (uint32_t start = 0, length; start < h->seat_count; start += length ? length : 1) {
        length = free_run(h, taken, line, start);
        for (uint32_t left = 0; left + party <= length; left++) {
            const hall_seat *seat = &h->seats[start + left];
            uint64_t ranks = 0;
            for (uint32_t i = 0; i < party; i++)
                ranks += seat[i].rank;
            const int off_middle = (int)(2 * seat->offset + party) - (int)seat->row_length;
            const uint64_t order[4] = {left == 1 || length - left - party == 1, ranks, seat->row,
                                       (uint64_t)abs(off_middle)};
            if (precedes(order, best, 4)) {
                memcpy(best, order, sizeof best);
                *first = start + left;
            }
        }
    }
    return best[0] != UINT64_MAX;
}

static bool ranks_vary_in_a_row(const hall *h)
{
    for (const hall_seat *seat = h->seats; seat < h->seats + h->seat_count; seat++)
        if (seat->offset && seat->rank != seat[-1].rank)
            return true;
    return false;
}

bool hall_is_packed(const hall *h, const bool *taken, const hf_line *line, uint32_t party,
                    uint32_t first)
{
    uint64_t best[2] = {UINT64_MAX}, chosen[2] = {0};
    for (uint32_t start = 0, length; start < h->seat_count; start += length ? length : 1) {
        length = free_run(h, taken, line, start);
        const uint64_t order[2] = {h->seats[start].rank, length < LONG_RUN ? length : LONG_RUN};
        if (length >= party && precedes(order, best, 2))
            memcpy(best, order, sizeof best);
        if (length >= party && (first == start || first + party == start + length))
            memcpy(chosen, order, sizeof chosen);
    }
    return chosen[1] && (!precedes(best, chosen, 2) || ranks_vary_in_a_row(h));
}

seating hall_best_split(const hall *h, const bool *taken, const hf_line *line, uint32_t party)
{
    uint32_t runs_of[HALL_SEATS + 1] = {0};
    for (uint32_t start = 0, length; start < h->seat_count; start += length ? length : 1)
        runs_of[length = free_run(h, taken, line, start)]++;
    uint32_t runs = 0, seats = 0;
    for (uint32_t length = h->seat_count; length; length--)
        for (; runs_of[length]; runs_of[length]--) {
            runs++;
            seats += length;
            if (seats >= party)
                return (seating){runs, length == 1 || party < 2 * runs};
        }
    return (seating){0};
}

seating hall_seating_of(const hall *h, const hf_line *seats, uint32_t count)
{
    bool ours[HALL_SEATS + 1] = {0};
    seating found = {0};
    for (uint32_t i = 0; i < count; i++)
        ours[seats[i].id] = true;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t seat = seats[i].id;
        const bool left = !h->seats[seat].starts_run && ours[seat - 1];
        const bool right = ours[seat + 1] && !h->seats[seat + 1].starts_run;
        found.runs += !left;
        found.someone_alone |= !left && !right;
    }
    return found;
}
