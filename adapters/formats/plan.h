/* A seat map as a file lists it, whatever its format. A reader fills it; assemble.c checks it,
 * finds each row's physical order and aisles, and makes the venue. */
#ifndef HOLDFAST_FORMATS_PLAN_H
#define HOLDFAST_FORMATS_PLAN_H

#include "dictionary.h"
#include "text.h"

/* Names are numbers in the plan's dictionary. */
enum {
    EMPTY_NAME = 0
};

typedef struct plan_seat {
    uint32_t row; /* in the plan's rows */
    uint32_t label, category;
    uint32_t line;
    uint32_t rank;
    float x, y;
    bool ranked : 1, placed : 1, aisle_before : 1, aisle_after : 1, on_request : 1;
} plan_seat;

/* Seats that stand in one line, of any categories. A pool is a row with one nameless seat. */
typedef struct plan_row {
    uint32_t section, name;
    uint32_t seat_count;
    uint32_t units;             /* of a pool */
    uint32_t zone, row_in_zone; /* where a pretix plan has it */
    bool pooled;
    bool keeps_order; /* the file vouches for its order */
} plan_row;

typedef struct plan {
    reading *job;
    dictionary names;
    array seats; /* plan_seat, in the file's order */
    array rows;  /* plan_row, as they first appear */
    bool aisles_given;
    bool from_pretix;
} plan;

static inline plan_seat *plan_seat_at(const plan *map, size_t seat)
{
    return (plan_seat *)map->seats.items + seat;
}

static inline plan_row *plan_row_at(const plan *map, size_t row)
{
    return (plan_row *)map->rows.items + row;
}

static inline const char *plan_name(const plan *map, uint32_t name)
{
    return dictionary_key(&map->names, name);
}

/* All of these are false after a failure, which the job records. */
bool hfi_plan_start(plan *map, reading *job);
void hfi_plan_free(plan *map);

/* `what` and `line` say in a message which name is too long. */
bool hfi_plan_add_name(plan *map, text name, const char *what, uint32_t line, uint32_t *number);
bool hfi_plan_add_row(plan *map, plan_row row, uint32_t *number);
bool hfi_plan_add_seat(plan *map, plan_seat seat);

/* Refuses a seat or a pool that is listed twice. */
bool hfi_plan_check_repeats(const plan *map);

/* Notes sections, and categories, that may be one name mistyped. */
bool hfi_note_lookalikes(reading *job, const hf_venue *venue);

bool hfi_read_csv(plan *map, text content);
bool hfi_read_pretix(plan *map, text content);
bool hfi_assemble(const plan *map, hf_venue *venue);

#endif
