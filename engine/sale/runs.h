/* Finding the best run of free seats.
 *
 * For each seating order a tree over the segments bounds the set of lengths of their free runs. A
 * change to a seat resets its segment to "any length", which is one load if it is so already; a
 * search that a segment disappoints narrows it to the truth. The trees only guide: the seats of a
 * run are taken like any others. */
#ifndef HOLDFAST_SALE_RUNS_H
#define HOLDFAST_SALE_RUNS_H

#include "sale/cart.h"

/* Where to search, and the seats that this request sees otherwise than their words say. */
typedef struct run_query {
    const hf_sale *sale;
    seating_order order;
    span positions;
    const seat_list *own;      /* free, unless excluded */
    const seat_list *excluded; /* taken */
    bool tight; /* leave the most room for others: the start of the shortest run that will do */
} run_query;

/* Starts keeping that order's tree, if nobody has. */
void hfi_index_enable(hf_sale *sale, seating_order order);

/* Comes between marking a segment's leaf and reading its seats. */
void hfi_index_watch(const hf_sale *sale, span seats);

/* The first seat of the best `size` adjacent ones. */
bool hfi_run_find(const run_query *query, uint32_t size, uint32_t *first);

/* The next size worth trying, or 0, when no run has `size` seats. */
uint32_t hfi_run_shorter(const run_query *query, uint32_t size);

/* The lengths of a segment's free runs: bit n - 1 for n, and the last bit for all from there on. */
uint64_t hfi_run_lengths(const hf_sale *sale, uint32_t segment_id);

/* If a thread may have stopped with seats or the index untidy, tidies them all and returns true.
 * That reads every seat, so it happens at most once in HF_STALL_MS. */
bool hfi_index_repair(call *c);

#endif
