/* The carts and orders of one buyer, as the engine has them now. Any thread may call these. */
#ifndef SERVER_HOLDINGS_H
#define SERVER_HOLDINGS_H

#include <holdfast/sale.h>

/* Gives each of the buyer's holds in turn, without its lines. Start with *cursor == 0. */
bool holdings_next(hf_sale *sale, uint64_t buyer, uint64_t *cursor, hf_hold *hold);

/* Each number changes whenever a hold of its kind is made, changed, renewed or ended. */
struct holdings_digest {
    uint64_t carts, orders;
};

struct holdings_digest holdings_digest(hf_sale *sale, uint64_t buyer);

#endif
