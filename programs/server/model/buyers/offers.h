/* The carts that the waiting list has offered, which the engine does not tell from any others. Any
 * thread may call these. */
#ifndef SERVER_OFFERS_H
#define SERVER_OFFERS_H

#include <holdfast/sale.h>

struct offers *offers_create(void);
void offers_destroy(struct offers *offers); /* NULL is ignored */

void offers_add(struct offers *offers, hf_sale *sale, const hf_hold *offer);

/* Gives the next offer that is still held, from the oldest, to this buyer or with 0 to any. Start
 * with *cursor == 0. After false, the same cursor leads to the offers that are made later. */
bool offers_next(struct offers *offers, hf_sale *sale, uint64_t buyer, uint64_t *cursor,
                 hf_hold *offer);

#endif
