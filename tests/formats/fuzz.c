/* Any input must give either an error message, or a venue whose seats are distinct and which reads
 * back the same from its CSV. */
#include "same_venue.h"

#include <stdlib.h>
#include <string.h>

static void check_line(void *context, const char *text)
{
    (void)context;
    if (!*text || strpbrk(text, "\r\n\x1b"))
        abort();
}

static bool seats_are_distinct(const hf_venue *venue)
{
    hf_seat_info seat;
    for (uint32_t i = 0, found; hf_venue_get_seat(venue, i, &seat) == HF_OK; i++)
        if (hf_venue_find_seat(venue, seat.section, NULL, seat.row_name, seat.place.label,
                               &found) != HF_OK)
            return false;
    return true;
}

/* No reading has this fingerprint, so the rules of release 0.1 are tried too, in vain. */
static void check_reread(const uint8_t *data, size_t size, hf_status first_status)
{
    hf_venue *venue;
    const hf_status status = hf_venue_reread_memory(data, size, NULL, 1, &venue, NULL);
    if (venue || status != (first_status == HF_OK ? HF_CHANGED : HF_INVALID))
        abort();
}

static hf_status check_read(const uint8_t *data, size_t size, const hf_named_column *columns,
                            uint32_t column_count)
{
    const hf_read_options options = {columns, column_count, .note = check_line};
    hf_venue *venue;
    hf_error error = {""};
    const hf_status status = hf_venue_read_memory(data, size, &options, &venue, &error);
    if (status == HF_INVALID && !venue)
        check_line(NULL, error.message);
    else if (status != HF_OK || !seats_are_distinct(venue) || !survives_csv(venue))
        abort();
    hf_venue_destroy(venue);
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const hf_named_column numbered[] = {
        {HF_COLUMN_SEAT, "#1"}, {HF_COLUMN_ROW, "#2"}, {HF_COLUMN_CAPACITY, "#3"}};
    const hf_status status = check_read(data, size, NULL, 0);
    /* The input's size picks one more way to read it. */
    if (size % 4 == 0)
        check_reread(data, size, status);
    else
        check_read(data, size, numbered, size % 4);
    return 0;
}
