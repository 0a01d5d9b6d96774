/* Where the seats go on the page. */
#ifndef HOLDFAST_VENUE_DRAWING_H
#define HOLDFAST_VENUE_DRAWING_H

#include <holdfast/venue.h>

enum {
    PITCH = 20, /* from a seat to its neighbour */
    MARGIN = 50
};

typedef struct point {
    double x, y;
} point;

typedef struct caption {
    const char *name;
    point at;
} caption;

typedef struct drawing {
    point *seats;
    caption *captions; /* one for each section */
    uint32_t caption_count;
    point size;
} drawing;

/* Rows with coordinates are drawn to scale. The others follow below, a block for each section.
 * False if memory ran out. */
bool lay_out_drawing(const hf_venue *venue, drawing *map);
void drawing_free(drawing *map);

/* Whether a row has the section and the name of the one before it. */
bool continues_row(const hf_venue *venue, uint32_t row);

#endif
