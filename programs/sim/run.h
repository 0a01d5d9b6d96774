/* One sale from opening to close, on the engine, with a simulated clock. */
#ifndef SIM_RUN_H
#define SIM_RUN_H

#include "crowd.h"
#include "house.h"
#include "outcome.h"

/* Fails unless the engine passes its audit and sold exactly what the buyers paid for. */
void run_sale(const scenario *s, const house *h, const buyer *crowd, policy p, outcome *out);

#endif
