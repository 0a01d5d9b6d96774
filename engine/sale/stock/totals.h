/* The counts that only report and refuse nothing, and the totals that a caller is told. */
#ifndef HOLDFAST_SALE_STOCK_TOTALS_H
#define HOLDFAST_SALE_STOCK_TOTALS_H

#include "sale/state/shape.h"
#include "sale/state/thread.h"

/* Counts a seat as taken in its area, or with `sign` -1 as given back. */
ALWAYS_INLINE void count_seat(const call *c, uint32_t area, int64_t sign)
{
    counter_share *areas = &c->thread->shares[area_scope(0)];
    thread_add(c, &areas[area].taken, sign);
}

ALWAYS_INLINE void count_seats(const call *c, const line *lines, uint32_t count, int64_t sign,
                               shape known)
{
    UNROLLED
    for (uint32_t i = 0; i < count; i++)
        if (!is_pool_line(lines[i], known))
            count_seat(c, line_area(lines[i]), sign);
}

/* Counts a seat as blocked, or with `sign` -1 as unblocked. */
static inline void count_block(hf_sale *sale, uint32_t seat, int64_t sign)
{
    ADD(&sale->counters[area_scope(seat_area(sale, seat))].blocked, sign, RELAXED);
    SUB(&sale->area_limits, (uint64_t)sign, RELAXED);
}

/* Counts the lines as sold in every scope that they draw on, or with `sign` -1 as no longer sold.
 */
void hfi_count_sold(hf_sale *sale, thread_state *thread, const line *lines, uint32_t count,
                    int64_t sign);

bool hfi_scope_exists(const hf_sale *sale, hf_scope scope, uint32_t id);

/* The counter of a pool, a quota or the sale. False for any other scope. */
bool hfi_limit_scope(const hf_sale *sale, hf_scope scope, uint32_t id, uint32_t *counted);

/* Of a scope that exists and is no channel. Holds that have lapsed unnoticed count as held. */
hf_count hfi_scope_count(const hf_sale *sale, hf_scope scope, uint32_t id);

#endif
