/* Any bytes give either a cause, or a venue whose seats are distinct and which survives CSV. */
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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    hf_venue *venue;
    hf_error error = {""};
    const hf_status status =
        hf_venue_read_memory(data, size, &(hf_read_options){.note = check_line}, &venue, &error);
    if (status == HF_INVALID && !venue)
        check_line(NULL, error.message);
    else if (status != HF_OK || !seats_are_distinct(venue) || !survives_csv(venue))
        abort();
    hf_venue_destroy(venue);
    return 0;
}
