#include "map/aisles.h"

#include "map/label.h"

#include <stdlib.h>
#include <string.h>

/* A gap is an aisle if it is wider than this many pitches. */
#define AISLE_PITCHES 1.5

static int compare_keys(const void *left, const void *right)
{
    const double a = ((const sort_item *)left)->key, b = ((const sort_item *)right)->key;
    return (a > b) - (a < b);
}

static bool same_series(numbering a, numbering b)
{
    return a.numbered && b.numbered && a.prefix.size == b.prefix.size &&
           memcmp(a.prefix.at, b.prefix.at, a.prefix.size) == 0;
}

/* The median gap between neighbours. Of two middle values it takes the lower, so that a row in
 * which half the gaps are aisles still gives the pitch of its seats. */
static double usual_pitch(const row_view *row, sort_item *gaps)
{
    uint32_t count = 0;
    for (uint32_t i = 1; i < row->count; i++) {
        const double gap = seat_distance(view_seat(row, i - 1), view_seat(row, i));
        if (gap > 0)
            gaps[count++].key = gap;
    }
    qsort(gaps, count, sizeof *gaps, compare_keys);
    return count < 2 ? 0 : gaps[(count - 1) / 2].key;
}

/* The commonest difference between the numbers of neighbours, and the smallest if several are
 * equally common. A step must occur twice to count, except that a single step of 1 counts if
 * `lone_one` is set. 0 if none counts. */
static double usual_step(const row_view *row, bool lone_one, sort_item *steps)
{
    uint32_t count = 0;
    numbering previous = {0};
    for (uint32_t i = 0; i < row->count; i++) {
        const numbering current = hfi_numbering(view_label(row, i));
        if (same_series(previous, current) && current.number != previous.number)
            steps[count++].key = fabs((double)(current.number - previous.number));
        previous = current;
    }
    qsort(steps, count, sizeof *steps, compare_keys);
    double usual = 0;
    for (uint32_t i = 0, run = 0, longest = 0; i < count; i++) {
        run = i && steps[i].key == steps[i - 1].key ? run + 1 : 1;
        if (run > longest && (run > 1 || (lone_one && steps[i].key == 1))) {
            longest = run;
            usual = steps[i].key;
        }
    }
    return usual;
}

spacing hfi_measure_spacing(const row_view *row, sort_item *scratch)
{
    if (row->positions_differ)
        return (spacing){.pitch = usual_pitch(row, scratch)};
    return (spacing){.step = usual_step(row, true, scratch)};
}

uint32_t hfi_mark_gaps(const row_view *row, double pitch, hf_place *places)
{
    uint32_t count = 0;
    for (uint32_t i = 1; pitch > 0 && i < row->count; i++) {
        const double gap = seat_distance(view_seat(row, i - 1), view_seat(row, i));
        places[i].aisle_before = gap > AISLE_PITCHES * pitch;
        count += places[i].aisle_before;
    }
    return count;
}

/* Whether the change in number between two neighbours suggests an aisle. `previous_change` is 0 at
 * the start of a row and after an aisle. If the row has no usual `step`, changes of 1 and 2 are not
 * jumps. */
static bool is_jump(int64_t change, int64_t previous_change, double step)
{
    const double size = fabs((double)change);
    if (change == 0) /* 12, 12A */
        return false;
    if (previous_change != 0 && (previous_change < 0) != (change < 0))
        return true;
    return step > 0 ? size != step : size > 2;
}

static uint32_t mark_jumps(const row_view *row, double step, hf_place *places)
{
    uint32_t count = 0;
    int64_t previous_change = 0;
    numbering previous = {0};
    for (uint32_t i = 0; i < row->count; i++) {
        const numbering current = hfi_numbering(view_label(row, i));
        const bool comparable = previous.numbered && current.numbered;
        const int64_t change = comparable ? current.number - previous.number : 0;
        places[i].aisle_before = comparable && (!same_series(previous, current) ||
                                                is_jump(change, previous_change, step));
        count += places[i].aisle_before;
        previous_change = places[i].aisle_before ? 0 : change;
        previous = current;
    }
    return count;
}

/* Sides numbered 1, 3, 5 may flank a centre numbered 101, 102, 103 at another price, so a category
 * with a usual step of 1 or 2 goes by that. A wider step more likely means that its seats are
 * scattered along the row, and then the step of the whole row applies. */
uint32_t hfi_mark_jumps(const row_view *row, double step, sort_item *scratch, hf_place *places)
{
    uint32_t count = 0;
    for (uint32_t first = 0; first < row->count;) {
        const row_view run = category_run(row, first);
        const double own = run.count < row->count ? usual_step(&run, false, scratch) : 0;
        count += mark_jumps(&run, own == 1 || own == 2 ? own : step, places + first);
        first += run.count;
    }
    return count;
}
