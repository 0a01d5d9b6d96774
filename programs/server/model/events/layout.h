/* A venue as JSON for drawing, rendered once for each event. */
#ifndef SERVER_LAYOUT_H
#define SERVER_LAYOUT_H

#include "base/blob.h"

#include <holdfast/venue.h>

struct blob *layout_render(const hf_venue *venue);

#endif
