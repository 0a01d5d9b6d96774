#ifndef TESTS_FORMATS_SUPPORT_H
#define TESTS_FORMATS_SUPPORT_H

#include "same_venue.h"

#include <criterion/criterion.h>
#include <string.h>

#define SAMPLES SOURCE_DIR "/tests/formats/samples/"

/* These assert success. The notes of the last reading, a line each, stay in `notes`. */
extern char notes[16384];
void keep_note(void *context, const char *text);
hf_venue *read_bytes(const char *bytes, size_t size);
hf_venue *read_path(const char *path);

void expect_note(const char *part);
void expect_no_note(const char *part);

/* The labels in order, with " | " at an aisle and " / " between rows. The venue must survive CSV,
 * and is destroyed. */
void expect_venue(hf_venue *venue, const char *picture);
void expect_seats(const char *file, const char *picture);

/* The same for a file of one row with these labels, separated by spaces. */
void expect_row(const char *labels, const char *picture);

/* HF_INVALID, with `cause` in the message. */
void expect_bytes_refused(const char *bytes, size_t size, const char *cause);
void expect_refused(const char *file, const char *cause);

#endif
