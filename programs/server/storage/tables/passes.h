/* Passes: one-time codes with which another buyer can claim some of an order's tickets. A pass is
 * open while it has its order's revision. A claim carries the order's other passes over to the new
 * revision, and so any other change to the order makes them all worthless. */
#ifndef SERVER_STORAGE_PASSES_H
#define SERVER_STORAGE_PASSES_H

#include "storage/tables/orders.h"

struct pass {
    struct name code;
    hf_hold_id order;
    uint32_t revision;
    struct lines lines;
    hf_hold_id claimed_as; /* the order that its claim made, or 0 */
};

/* Makes a pass with a new code. */
struct pass pass_insert(const struct server *server, const char *event, const struct order *order,
                        const struct lines *lines);
bool pass_load(const struct server *server, const char *event, const char *code, struct pass *pass);
void pass_delete(const struct server *server, const char *event, const struct pass *pass);

/* After the move, which has raised the order's revision by one. */
void pass_mark_claimed(const struct server *server, const char *event, const struct pass *pass,
                       hf_hold_id claimed_as);

/* Without a venue these have no seat names. */
json_t *pass_describe(const struct pass *pass, const hf_venue *venue);

/* An array of the order's open passes. `unoffered` receives the lines that are in none of them. */
json_t *passes_describe(const struct server *server, const char *event, const hf_venue *venue,
                        const struct order *order, struct lines *unoffered);

#endif
