/* Finding the best run of free seats.
 *
 * For each audience and seating order, a tree over the segments bounds the set of lengths of their
 * free runs. A change to a seat resets its segment to "any length". A search that finds no fitting
 * run in a segment narrows its leaf to what is there. The trees only guide: the seats of a run are
 * taken like any others. */
#ifndef HOLDFAST_SALE_SEATING_RUNS_H
#define HOLDFAST_SALE_SEATING_RUNS_H

#include "sale/seating/segment.h"

/* The first seat of the best `size` adjacent ones. */
bool hfi_run_find(const run_query *query, uint32_t size, uint32_t *first);

/* The next size worth trying, or 0, when no run has `size` seats. */
uint32_t hfi_run_shorter(const run_query *query, uint32_t size);

#endif
