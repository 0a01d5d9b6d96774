/* The venue, and how a buyer is found a place in it. */
#ifndef SIM_HOUSE_H
#define SIM_HOUSE_H

#include <holdfast/sale.h>

typedef struct house {
    hf_venue *venue;
    uint32_t seats;  /* with standing places */
    hf_line *offers; /* tried in order: the best seats, each pool, each area sold on request */
    uint32_t offer_count;
} house;

house house_of_seats(uint32_t seats);
house house_from_file(const char *path);
void house_destroy(house *h);

/* Holds `units` places for request.ttl_ms, or buys them if that is 0. It supplies the request's
 * lines. Answers HF_OK, HF_SOLD_OUT or HF_OVER_LIMIT, and fails on anything else. */
hf_status house_take(const house *h, hf_sale *sale, hf_request request, uint32_t units,
                     hf_hold *out);

#endif
