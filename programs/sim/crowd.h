/* The buyers of one seed. They are drawn before any policy is known, so all policies meet the same
 * people, and a higher abandon rate only turns more of the same people into leavers. */
#ifndef SIM_CROWD_H
#define SIM_CROWD_H

#include "scenario.h"

#include <stdbool.h>

typedef struct buyer {
    uint32_t arrives_ms;
    uint32_t stays_ms; /* from choosing seats to paying or walking away */
    uint16_t party;
    bool walks_away;
} buyer;

/* s->buyers of them, in order of arrival. The caller frees them. */
buyer *crowd_draw(const scenario *s);

#endif
