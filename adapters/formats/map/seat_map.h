/* A seat map as its file lists it, whatever the format. A reader fills it. Then build.c checks it,
 * finds the physical order and the aisles of each row, and makes the venue. */
#ifndef HOLDFAST_FORMATS_SEAT_MAP_H
#define HOLDFAST_FORMATS_SEAT_MAP_H

#include "text/dictionary.h"
#include "text/report.h"
#include "text/slice.h"

/* Every name and label below is a number in the map's `names`. The empty name is the first. */
enum {
    EMPTY_NAME = 0
};

typedef struct map_seat {
    uint32_t row; /* index in the map's `rows` */
    uint32_t label, category;
    uint32_t line;
    uint32_t rank;
    float x, y;
    bool ranked : 1, has_position : 1, aisle_before : 1, aisle_after : 1, on_request : 1;
} map_seat;

/* Seats that stand in one line, of any categories. A pool is stored as a row with one seat, whose
 * label is empty. */
typedef struct map_row {
    uint32_t section, name;
    uint32_t seat_count;
    uint32_t units;             /* of a pool */
    uint32_t zone, row_in_zone; /* its indexes in a pretix plan */
    bool pooled;
    bool keeps_order; /* the file's order is the physical one */
} map_row;

typedef struct seat_map {
    reading *job;
    dictionary names;
    array seats;       /* map_seat, in the file's order */
    array rows;        /* map_row, in the order of their first seats */
    bool aisles_given; /* the file states its aisles, so none are inferred */
    bool from_pretix;
    bool lacks_seat_column;
} seat_map;

static inline map_seat *map_seat_at(const seat_map *map, size_t seat)
{
    return (map_seat *)map->seats.items + seat;
}

static inline map_row *map_row_at(const seat_map *map, size_t row)
{
    return (map_row *)map->rows.items + row;
}

static inline const char *map_name(const seat_map *map, uint32_t name)
{
    return dictionary_key(&map->names, name);
}

/* The functions below return false after a failure, which they record in the map's job. */
bool hfi_map_init(seat_map *map, reading *job);
void hfi_map_free(seat_map *map);

/* Trims a name and gives its number. `what` and `line` are for the message if it is too long. */
bool hfi_map_add_name(seat_map *map, text name, const char *what, uint32_t line, uint32_t *number);
bool hfi_map_add_row(seat_map *map, map_row row, uint32_t *number);
bool hfi_map_add_seat(seat_map *map, map_seat seat);

/* Numbers the names in groups, so that two share a group if they are equal in `form`. The empty
 * name is alone in its group. The caller frees *group_of, which has an item for each name. */
bool hfi_map_group_names(const seat_map *map, name_form form, uint32_t **group_of);

#endif
