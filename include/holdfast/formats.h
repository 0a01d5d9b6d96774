/* Seat-map files: CSV and pretix seating plans. Link with holdfast::formats (libholdfast-formats).
 *
 * The format, encoding and separator are detected from the content. The calls share no state, so
 * any threads may overlap them, and they ignore the locale. docs/seat-maps.md describes the files.
 */
#ifndef HOLDFAST_FORMATS_H
#define HOLDFAST_FORMATS_H

#include <holdfast/venue.h>

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A larger file is refused. So is a name over HF_VENUE_MAX_NAME bytes of UTF-8. */
#define HF_FILE_MAX_BYTES 268435456u
#define HF_FILE_MAX_SEATS 4000000u

/* What a column of a CSV file can say. */
typedef enum hf_column {
    HF_COLUMN_SECTION,
    HF_COLUMN_CATEGORY,
    HF_COLUMN_ROW,
    HF_COLUMN_SEAT,
    HF_COLUMN_AISLE_BEFORE,
    HF_COLUMN_AISLE_AFTER,
    HF_COLUMN_RANK,
    HF_COLUMN_X,
    HF_COLUMN_Y,
    HF_COLUMN_CAPACITY,
    HF_COLUMN_ON_REQUEST,
    HF_COLUMN_NEW_ROW,
} hf_column;

/* The enumerator in lower case without its prefix, such as "aisle_before"; NULL past the last. */
const char *hf_column_name(hf_column column);

typedef struct hf_named_column {
    hf_column column;
    const char *header; /* as the file has it, or "#3" for the third; "" means there is none */
} hf_named_column;

/* Zeroed, or NULL, gives the defaults. A CSV file needs no header if all its columns are named by
 * number. */
typedef struct hf_read_options {
    const hf_named_column *columns; /* the others are found by their usual names */
    uint32_t column_count;
    hf_allocator allocator; /* for the venue; the reader's scratch memory is malloc's */
    /* Called with one line of UTF-8 for each kind of thing that was inferred or ignored. */
    void (*note)(void *context, const char *text);
    void *note_context;
} hf_read_options;

/* Makes a venue, which the caller destroys. A failure leaves *venue NULL and the cause in `error`.
 * HF_INVALID: the content is malformed, ambiguous or past a limit, or lists a seat twice.
 * HF_NOT_FOUND: the file cannot be opened or read. HF_NO_MEMORY. */
hf_status hf_venue_read_file(const char *path, const hf_read_options *options, hf_venue **venue,
                             hf_error *error);
hf_status hf_venue_read_memory(const void *bytes, size_t size, const hf_read_options *options,
                               hf_venue **venue, hf_error *error);

/* Reads a seat map again, for a caller who has stored seat numbers together with the fingerprint
 * from hf_venue_get_info. The venue that is made has that fingerprint.
 *
 * Release 0.1 misread a few files; it took a line of totals for a seat, for example. If only that
 * reading has the fingerprint, it is the one given, after a note that begins with "warning:".
 * HF_CHANGED: the file can be read, but no reading has the fingerprint. Otherwise as above. */
hf_status hf_venue_reread_file(const char *path, const hf_read_options *options,
                               uint64_t fingerprint, hf_venue **venue, hf_error *error);
hf_status hf_venue_reread_memory(const void *bytes, size_t size, const hf_read_options *options,
                                 uint64_t fingerprint, hf_venue **venue, hf_error *error);

/* Writes CSV and flushes it. A venue from hf_venue_read_file or _memory reads back the same.
 * HF_INVALID: a NULL argument, or the stream failed. HF_NO_MEMORY. */
hf_status hf_venue_write_csv(const hf_venue *venue, FILE *out, hf_error *error);

#ifdef __cplusplus
}
#endif
#endif
