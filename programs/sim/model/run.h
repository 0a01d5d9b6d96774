/* One sale from opening to close, on the engine, with a simulated clock. */
#ifndef SIM_RUN_H
#define SIM_RUN_H

#include "model/buyers.h"
#include "model/inventory.h"
#include "model/outcome.h"

/* Ends the program unless the engine passes its audit and sold exactly what the buyers paid for. */
void run_sale(const scenario *s, const inventory *stock, const buyer *buyers, policy p,
              outcome *out);

#endif
