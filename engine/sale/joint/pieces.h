/* Working out where a call's moves take each line. This touches nothing that threads share. */
#ifndef HOLDFAST_SALE_JOINT_PIECES_H
#define HOLDFAST_SALE_JOINT_PIECES_H

#include "sale/state/sale.h"

/* A line, or some of its units, and the numbers of the holds that have it before and after. */
typedef struct piece {
    line line;
    uint8_t from, to;
} piece;

/* It starts with every line of every hold, each staying where it is. Its owner has made it longer
 * by one for each line that the moves name. */
typedef struct pieces {
    piece *items;
    uint32_t count;
} pieces;

/* Sends the move's lines to a hold, out of the pieces that its giver started with. False if those
 * have not got them left. */
bool hfi_pieces_send(pieces *all, const hf_move *move, span from, uint8_t to);

/* Lists what a hold has afterwards, its own lines first, and returns how many that is. It
 * stops once they are more than `most`. */
uint32_t hfi_pieces_gather(const pieces *all, uint8_t hold, uint32_t most, line *lines);

#endif
