#include "drawing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct drawn_row {
    hf_row row;
    uint32_t number, first_seat;
    const char *section;
    bool has_coordinates;
} drawn_row;

typedef struct box {
    point low, high;
} box;

static const box empty_box = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};

static void include(box *bounds, point at)
{
    bounds->low = (point){fmin(bounds->low.x, at.x), fmin(bounds->low.y, at.y)};
    bounds->high = (point){fmax(bounds->high.x, at.x), fmax(bounds->high.y, at.y)};
}

static drawn_row row_of(const hf_venue *venue, uint32_t number)
{
    drawn_row found = {.number = number};
    hf_area area;
    hf_venue_get_row(venue, number, &found.row, &found.first_seat);
    hf_venue_get_area(venue, found.row.area, &area, NULL);
    found.section = area.section;
    for (uint32_t i = 0; i < found.row.seat_count && !found.has_coordinates; i++)
        found.has_coordinates = found.row.places[i].x != 0 || found.row.places[i].y != 0;
    return found;
}

bool continues_row(const hf_venue *venue, uint32_t row)
{
    if (row == 0)
        return false;
    const drawn_row before = row_of(venue, row - 1), after = row_of(venue, row);
    return strcmp(before.section, after.section) == 0 &&
           strcmp(before.row.name, after.row.name) == 0;
}

/* Orders rows into blocks: those with coordinates first, and then by section, with "Block 2" before
 * "Block 10". */
static int compare_blocks(const drawn_row *a, const drawn_row *b)
{
    return a->has_coordinates != b->has_coordinates ? b->has_coordinates - a->has_coordinates
                                                    : strverscmp(a->section, b->section);
}

static int compare_rows(const void *left, const void *right)
{
    const drawn_row *a = left, *b = right;
    const int order = compare_blocks(a, b);
    return order ? order : (a->number > b->number) - (a->number < b->number);
}

/* The factor from the file's coordinates to the page's. It makes the geometric mean of the gaps
 * between neighbours one PITCH. Also extends `bounds` around the seats. */
static double scale_of(const drawn_row *rows, uint32_t count, box *bounds)
{
    double sum = 0, gaps = 0, seats = 0;
    for (const drawn_row *row = rows; row < rows + count && row->has_coordinates; row++) {
        const hf_place *places = row->row.places;
        for (uint32_t i = 0; i < row->row.seat_count; i++) {
            include(bounds, (point){places[i].x, places[i].y});
            seats++;
            if (i == 0 || places[i].aisle_before)
                continue;
            const double gap =
                hypot((double)places[i].x - places[i - 1].x, (double)places[i].y - places[i - 1].y);
            sum += gap > 0 ? log(gap) : 0;
            gaps += gap > 0;
        }
    }
    if (gaps > 0)
        return PITCH / exp(sum / gaps);
    const double extent = fmax(bounds->high.x - bounds->low.x, bounds->high.y - bounds->low.y);
    return extent > 0 ? 2 * PITCH * sqrt(seats) / extent : 1;
}

/* The rows of one section that have coordinates, or those that have none. */
typedef struct block {
    const drawn_row *first, *end;
} block;

static box place_to_scale(drawing *map, block rows, point origin, double scale)
{
    box bounds = empty_box;
    for (const drawn_row *row = rows.first; row < rows.end; row++) {
        for (uint32_t i = 0; i < row->row.seat_count; i++) {
            const hf_place *place = &row->row.places[i];
            const point at = {MARGIN + (place->x - origin.x) * scale,
                              MARGIN + (place->y - origin.y) * scale};
            map->seats[row->first_seat + i] = at;
            include(&bounds, at);
        }
    }
    return bounds;
}

static box place_on_grid(const hf_venue *venue, drawing *map, block rows, point corner)
{
    box bounds = empty_box;
    point at = corner;
    for (const drawn_row *row = rows.first; row < rows.end; row++) {
        if (row > rows.first && !continues_row(venue, row->number))
            at = (point){corner.x, at.y + PITCH * 1.2};
        for (uint32_t i = 0; i < row->row.seat_count; i++) {
            at.x += row->row.places[i].aisle_before ? PITCH : 0;
            map->seats[row->first_seat + i] = at;
            include(&bounds, at);
            at.x += PITCH;
        }
    }
    return bounds;
}

static void place_blocks(const hf_venue *venue, const hf_venue_info *info, const drawn_row *rows,
                         drawing *map)
{
    box extent = empty_box;
    const double scale = scale_of(rows, info->rows, &extent);
    const double page_width = fmax(40, 2 * sqrt(info->seats)) * PITCH;
    /* Where the next block without coordinates goes. Such blocks fill the page from left to right,
     * and INFINITY makes the first of them start a new line. */
    point corner = {INFINITY, 0};
    for (block next = {rows, rows}; next.first < rows + info->rows; next.first = next.end) {
        while (next.end < rows + info->rows && compare_blocks(next.first, next.end) == 0)
            next.end++;
        const bool has_coordinates = next.first->has_coordinates;
        if (!has_coordinates && corner.x > page_width)
            corner = (point){MARGIN, map->size.y + MARGIN};
        const box bounds = has_coordinates ? place_to_scale(map, next, extent.low, scale)
                                           : place_on_grid(venue, map, next, corner);
        if (!has_coordinates)
            corner.x = bounds.high.x + 2 * MARGIN;
        const double middle = (bounds.low.y + bounds.high.y) / 2;
        const bool inside = has_coordinates && bounds.high.y - bounds.low.y > 4 * PITCH;
        map->captions[map->caption_count++] = (caption){
            next.first->section,
            {(bounds.low.x + bounds.high.x) / 2, inside ? middle : bounds.low.y - PITCH * 1.3}};
        map->size = (point){fmax(map->size.x, bounds.high.x + MARGIN),
                            fmax(map->size.y, bounds.high.y + MARGIN)};
    }
}

bool lay_out_drawing(const hf_venue *venue, drawing *map)
{
    hf_venue_info info;
    hf_venue_get_info(venue, &info);
    *map = (drawing){
        .seats = calloc((size_t)info.seats + 1, sizeof(point)),
        .captions = calloc((size_t)info.areas * 2 + 1, sizeof(caption)),
        .size = {0, PITCH},
    };
    drawn_row *rows = calloc((size_t)info.rows + 1, sizeof *rows);
    const bool ok = rows && map->seats && map->captions;
    if (ok) {
        for (uint32_t i = 0; i < info.rows; i++)
            rows[i] = row_of(venue, i);
        qsort(rows, info.rows, sizeof *rows, compare_rows);
        place_blocks(venue, &info, rows, map);
    } else {
        drawing_free(map);
    }
    free(rows);
    return ok;
}

void drawing_free(drawing *map)
{
    free(map->seats);
    free(map->captions);
}
