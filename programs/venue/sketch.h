/* Where the seats go on the page. */
#ifndef HOLDFAST_VENUE_SKETCH_H
#define HOLDFAST_VENUE_SKETCH_H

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

typedef struct sketch {
    point *seats;
    caption *captions; /* one for each section */
    uint32_t caption_count;
    point size;
} sketch;

/* Rows with coordinates are drawn to scale. The others follow below, a block for each section.
 * False if memory ran out. */
bool sketch_venue(const hf_venue *venue, sketch *map);
void sketch_free(sketch *map);

/* Whether a row has the section and the name of the one before it. */
bool continues_row(const hf_venue *venue, uint32_t row);

#endif
