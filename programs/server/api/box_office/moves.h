/* Moves lines between holds, in the engine and in the database. For the writer thread. */
#ifndef SERVER_MOVES_H
#define SERVER_MOVES_H

#include "dispatch/request.h"
#include "storage/tables/orders.h"

/* As hf_move, with the ids and revisions that clients know. */
struct move {
    hf_hold_id from;
    uint32_t revision;
    struct lines lines;
    const char *buyer; /* of a new hold, if `into` is 0 */
    hf_hold_id into;
};

/* Makes all the moves or none. It sets `received` to the receiving hold of each, or else returns
 * false and sets `refusal`. */
bool moves_make(const struct request *request, const struct move *moves, uint32_t count,
                uint32_t flags, struct order *received, struct answer *refusal);

#endif
