#ifndef TESTS_FORMATS_SAME_VENUE_H
#define TESTS_FORMATS_SAME_VENUE_H

#include <holdfast/formats.h>

/* Compares all that the getters give. */
bool same_venue(const hf_venue *one, const hf_venue *other);

/* The caller frees it. */
char *csv_of(const hf_venue *venue);

bool survives_csv(const hf_venue *venue);

#endif
