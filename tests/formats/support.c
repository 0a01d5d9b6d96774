#include "support.h"

#include <stdlib.h>

char notes[16384];

void keep_note(void *context, const char *text)
{
    const size_t used = strlen(context);
    (void)snprintf((char *)context + used, sizeof notes - used, "%s\n", text);
}

static const hf_read_options noting = {.note = keep_note, .note_context = notes};

hf_venue *read_bytes(const char *bytes, size_t size)
{
    hf_venue *venue;
    hf_error error;
    notes[0] = 0;
    cr_assert_eq(hf_venue_read_memory(bytes, size, &noting, &venue, &error), HF_OK, "%s in:\n%.*s",
                 error.message, size < 500 ? (int)size : 500, bytes);
    return venue;
}

hf_venue *read_path(const char *path)
{
    hf_venue *venue;
    hf_error error;
    notes[0] = 0;
    cr_assert_eq(hf_venue_read_file(path, &noting, &venue, &error), HF_OK, "%s", error.message);
    return venue;
}

void expect_note(const char *part)
{
    cr_expect(strstr(notes, part), "no \"%s\" in:\n%s", part, notes);
}

void expect_no_note(const char *part)
{
    cr_expect(!strstr(notes, part), "\"%s\" in:\n%s", part, notes);
}

void expect_venue(hf_venue *venue, const char *picture)
{
    char drawn[1024] = "";
    hf_seat_info seat;
    for (uint32_t i = 0, row = 0; hf_venue_get_seat(venue, i, &seat) == HF_OK; i++) {
        const char *gap = seat.row != row ? " / " : seat.place.aisle_before ? " | " : i ? " " : "";
        (void)snprintf(drawn + strlen(drawn), sizeof drawn - strlen(drawn), "%s%s", gap,
                       seat.place.label);
        row = seat.row;
    }
    cr_expect_str_eq(drawn, picture, "got \"%s\", not \"%s\"", drawn, picture);
    cr_expect(survives_csv(venue));
    hf_venue_destroy(venue);
}

void expect_seats(const char *file, const char *picture)
{
    expect_venue(read_bytes(file, strlen(file)), picture);
}

void expect_row(const char *labels, const char *picture)
{
    char file[256];
    (void)snprintf(file, sizeof file, "seat %s", labels);
    for (char *space; (space = strchr(file, ' '));)
        *space = '\n';
    expect_seats(file, picture);
}

void expect_bytes_refused(const char *bytes, size_t size, const char *cause)
{
    hf_venue *venue;
    hf_error error = {"no error"};
    cr_expect_eq(hf_venue_read_memory(bytes, size, NULL, &venue, &error), HF_INVALID);
    cr_expect(!venue && strstr(error.message, cause), "\"%s\" lacks \"%s\"", error.message, cause);
    hf_venue_destroy(venue);
}

void expect_refused(const char *file, const char *cause)
{
    expect_bytes_refused(file, strlen(file), cause);
}
