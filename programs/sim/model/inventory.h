/* What is on sale: the venue, and the order in which its parts are offered to a buyer. */
#ifndef SIM_INVENTORY_H
#define SIM_INVENTORY_H

#include <holdfast/sale.h>

typedef struct inventory {
    hf_venue *venue;
    uint32_t seats;  /* standing places count as seats */
    hf_line *offers; /* tried in order: the best seats, each pool, each area sold on request */
    uint32_t offer_count;
} inventory;

/* A generated hall in rows of 25, or a seat map. Both end the program on failure. */
inventory inventory_of_seats(uint32_t seats);
inventory inventory_from_file(const char *path);
void inventory_destroy(inventory *stock);

/* Holds `units` places for request.ttl_ms, or buys them if that is 0. It fills in the request's
 * lines. Returns HF_OK, HF_SOLD_OUT or HF_OVER_LIMIT; any other status ends the program. */
hf_status inventory_take(const inventory *stock, hf_sale *sale, hf_request request, uint32_t units,
                         hf_hold *out);

#endif
