/* Two things match if each is the only one of its venue with that name and category. Failing that,
 * they match if each is the only one with that name, so that a seat may move to another category.
 * Either way no two things match the same one. */
#include "sale/image/renumber.h"

#include "base/memory.h"
#include "base/status.h"

#include <string.h>

/* Of a seat or, with a NULL `label`, of an area. */
typedef struct full_name {
    const char *section, *category, *row, *label;
    bool pooled;
} full_name;

static full_name area_name(const hf_venue *venue, uint32_t id)
{
    hf_area area;
    (void)hf_venue_get_area(venue, id, &area, NULL);
    return (full_name){area.section, area.category, .pooled = area.pooled};
}

static full_name seat_name(const hf_venue *venue, uint32_t id)
{
    hf_seat_info seat;
    (void)hf_venue_get_seat(venue, id, &seat);
    full_name name = area_name(venue, seat.area);
    name.row = seat.row_name;
    name.label = seat.place.label;
    return name;
}

static uint32_t find(const hf_venue *venue, full_name name)
{
    uint32_t id = 0;
    const hf_status answer =
        name.label
            ? hf_venue_find_seat(venue, name.section, name.category, name.row, name.label, &id)
            : hf_venue_find_area(venue, name.section, name.category, name.pooled, &id);
    return answer == HF_OK ? id : answer == HF_NOT_FOUND ? HF_NO_NUMBER : AMBIGUOUS;
}

static uint32_t match(const renumbering *numbers, full_name name)
{
    const uint32_t exact = find(numbers->to, name);
    if (exact != HF_NO_NUMBER)
        return is_number(find(numbers->from, name)) ? exact : AMBIGUOUS;
    name.category = NULL;
    const uint32_t moved = find(numbers->to, name);
    if (!is_number(moved) || is_number(find(numbers->from, name)))
        return moved;
    /* Several had the name and one has it now. If that one was there before, this one is gone. */
    const full_name bearer = (name.label ? seat_name : area_name)(numbers->to, moved);
    return find(numbers->from, bearer) == HF_NO_NUMBER ? AMBIGUOUS : HF_NO_NUMBER;
}

static uint32_t match_category(const renumbering *numbers, uint32_t old)
{
    const char *name;
    uint32_t id;
    (void)hf_venue_get_category(numbers->from, old, &name);
    return hf_venue_find_category(numbers->to, name, &id) == HF_OK ? id : HF_NO_NUMBER;
}

/* The three arrays are one allocation, which is never empty. */
static size_t number_count(const hf_renumbering *shown)
{
    return (size_t)shown->seat_count + shown->area_count + shown->category_count + 1;
}

bool hfi_renumbering_match(renumbering *numbers, const hf_allocator *allocator)
{
    hf_venue_info old;
    (void)hf_venue_get_info(numbers->from, &old);
    hf_renumbering *shown = &numbers->shown;
    *shown = (hf_renumbering){.seat_count = old.seats,
                              .area_count = old.areas,
                              .category_count = old.categories,
                              .allocator = *allocator};
    if (!(shown->seats = hfi_allocate(allocator, number_count(shown) * sizeof(uint32_t))))
        return false;
    shown->areas = shown->seats + old.seats;
    shown->categories = shown->areas + old.areas;
    const bool edited = is_edited(numbers);
    for (uint32_t i = 0; i < old.seats; i++)
        shown->seats[i] = edited ? match(numbers, seat_name(numbers->from, i)) : i;
    for (uint32_t i = 0; i < old.areas; i++)
        shown->areas[i] = edited ? match(numbers, area_name(numbers->from, i)) : i;
    for (uint32_t i = 0; i < old.categories; i++)
        shown->categories[i] = match_category(numbers, i);
    return true;
}

hf_renumbering hfi_renumbering_publish(renumbering *numbers)
{
    const hf_renumbering *shown = &numbers->shown;
    for (size_t i = 0; i < number_count(shown); i++)
        if (shown->seats[i] == AMBIGUOUS)
            shown->seats[i] = HF_NO_NUMBER;
    return *shown;
}

void hf_renumbering_free(hf_renumbering *numbers)
{
    if (!numbers)
        return;
    hfi_release(&numbers->allocator, numbers->seats, number_count(numbers) * sizeof(uint32_t));
    *numbers = (hf_renumbering){0};
}

bool hfi_renumber(const renumbering *numbers, bool pool, uint32_t old, uint32_t *number)
{
    hf_area area;
    hf_seat_info seat;
    if (pool ? hf_venue_get_area(numbers->from, old, &area, NULL) != HF_OK || !area.pooled
             : hf_venue_get_seat(numbers->from, old, &seat) != HF_OK)
        return false;
    *number = !is_edited(numbers) ? old
              : pool              ? numbers->shown.areas[old]
                                  : numbers->shown.seats[old];
    return true;
}

static bool replace_number(const uint32_t *numbers, uint32_t count, uint32_t *id)
{
    return *id < count && is_number(*id = numbers[*id]);
}

bool hfi_renumber_asked(const hf_renumbering *shown, hf_line *asked)
{
    if (asked->kind == HF_LINE_SEAT)
        return replace_number(shown->seats, shown->seat_count, &asked->id);
    if (asked->kind > HF_LINE_BEST)
        return replace_number(shown->categories, shown->category_count, &asked->id);
    return (asked->kind == HF_LINE_BEST && asked->id == HF_ANY_AREA) ||
           replace_number(shown->areas, shown->area_count, &asked->id);
}

/* The length of a name once it is cut to at most that many bytes, between two UTF-8 characters. */
static int cut(const char *name, size_t most)
{
    size_t length = strnlen(name, most);
    while (length && ((uint8_t)name[length] & 0xC0) == 0x80)
        length--;
    return (int)length;
}

hf_status hfi_refuse_unmatched(const renumbering *numbers, bool pool, uint32_t old,
                               const char *state, hf_error *error)
{
    const uint32_t number = pool ? numbers->shown.areas[old] : numbers->shown.seats[old];
    const char *cause = number == AMBIGUOUS ? "its name is ambiguous" : "the new seat map lacks it";
    const full_name name = (pool ? area_name : seat_name)(numbers->from, old);
    /* Long names are cut, so that the cause fits. */
    if (pool)
        return hfi_fail(error, HF_NOT_FOUND, "pool \"%.*s\" (category \"%.*s\") %s, but %s",
                        cut(name.section, 100), name.section, cut(name.category, 60), name.category,
                        state, cause);
    return hfi_fail(
        error, HF_NOT_FOUND,
        "seat \"%.*s\" in row \"%.*s\" of section \"%.*s\" (category \"%.*s\") %s, but %s",
        cut(name.label, 30), name.label, cut(name.row, 30), name.row, cut(name.section, 70),
        name.section, cut(name.category, 40), name.category, state, cause);
}
