/* The buyers of one seed. They are drawn before any policy is known, so all policies meet the same
 * people. A higher abandon rate keeps the same people too, and only makes more of them walk away.
 */
#ifndef SIM_BUYERS_H
#define SIM_BUYERS_H

#include "model/scenario.h"

#include <stdbool.h>

typedef struct buyer {
    uint32_t arrives_ms;
    uint32_t stays_ms; /* from choosing seats to paying or walking away */
    uint16_t party;    /* how many seats the buyer wants */
    bool walks_away;
} buyer;

/* Returns an array of s->buyers, in order of arrival. The caller frees it. */
buyer *buyers_draw(const scenario *s);

#endif
