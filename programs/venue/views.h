/* The ways in which holdfast-venue shows a venue. Each returns false if memory ran out. */
#ifndef HOLDFAST_VENUE_VIEWS_H
#define HOLDFAST_VENUE_VIEWS_H

#include <holdfast/formats.h>

bool print_summary(const hf_venue *venue, FILE *out);
bool draw_svg(const hf_venue *venue, FILE *out);

#endif
