/* How visitors behave. A visitor is a buyer or a bot. It takes one step, names the time of its next
 * step, and waits in the event queue until then. */
#ifndef SIM_VISITOR_H
#define SIM_VISITOR_H

#include "model/buyers.h"
#include "model/inventory.h"
#include "model/outcome.h"

#include <holdfast/room.h>

#define VISITOR_DONE UINT32_MAX

enum {
    LONGEST_POLL_GAP_MS = 60000,
};

/* The state of one run, which all its visitors share. */
typedef struct world {
    const scenario *scenario;
    const inventory *inventory;
    policy policy;
    hf_sale *sale;
    hf_room *room; /* NULL: there is none */
    uint32_t now_ms;
    double *figures;
} world;

typedef struct visitor visitor;

/* `id` is not 0. A NULL `b` makes a bot. */
visitor *visitor_create(uint64_t id, const buyer *b);

/* Returns the time of the next step, or VISITOR_DONE. */
uint32_t visitor_step(visitor *v, world *w);

/* Counts a visitor who was still queuing or checking out when the sale closed. */
void visitor_interrupt(const visitor *v, world *w);

void visitor_destroy(visitor *v);

/* The whole sale's count, as its page would show it now. */
hf_count world_count(const world *w);

#endif
