#include "sale/finish.h"

#include "sale/body.h"
#include "sale/counters.h"
#include "sale/keys.h"
#include "sale/notices.h"
#include "sale/seats.h"

/* A change in flight may still turn the seat from plain to marked or back, so one try is too few.
 */
ALWAYS_INLINE void free_seat(const hf_sale *sale, uint32_t seat, hf_hold_id id, status ended)
{
    uint64_t word = id;
    while (!seat_swap(sale, seat, &word, SEAT_FREE))
        if (word != id && (word_kind(word) <= PLAIN || word_index(word) != word_index(id) ||
                           word_serial(word) != status_serial(ended)))
            return;
}

/* A change may be writing the spare line set, so whichever of the two leaves last frees the record.
 */
static void leave_record(const call *c, uint32_t index, status seen)
{
    record *r = &c->sale->records[index];
    for (; status_phase(seen) != IDLE; seen = status_load(r))
        if (status_swap(r, seen, status_with_state(seen, FINISHED)))
            return;
    record_free(c, index, status_serial(seen));
}

void hfi_change_close(const call *c, uint32_t index)
{
    record *r = &c->sale->records[index];
    status seen = status_load(r);
    for (; status_state(seen) != FINISHED; seen = status_load(r))
        if (status_swap(r, seen, status_with_phase(seen, IDLE)))
            return;
    record_free(c, index, status_serial(seen));
}

static void give_back(call *c, hf_hold_id id, status ended, ending how)
{
    hf_sale *sale = c->sale;
    const body *b = &record_of(sale, id)->body;
    const uint32_t set = status_set(ended), count = body_line_count(b, set);
    const uint64_t buyer = LOAD(&b->buyer, RELAXED), key = LOAD(&b->key, RELAXED);
    line lines[count + 1];
    need needs[most_needs(sale, count)];
    demand d;
    body_read_lines(sale, b, set, lines, count);
    demand_start(&d, sale, needs, buyer, 0);
    demand_add(&d, sale, lines, count, -1);

    if (status_state(ended) == SOLD)
        hfi_tally_sold(c, lines, count, -1);
    tally_seats(c, lines, count, -1);
    hfi_demand_return(c, &d);
    for (uint32_t i = 0; i < count; i++)
        if (!line_is_pool(lines[i]))
            free_seat(sale, line_seat(lines[i]), id, ended);
    if (key)
        hfi_key_remove(c, buyer, key, id);
    if (how == GIVEN_BACK || !hfi_notice_post(c, b, set))
        chain_free(c, body_chain(b, set));
}

bool hfi_end(call *c, hf_hold_id id, status seen, ending how)
{
    const status dead = status_with_state(seen, DEAD);
    const uint64_t outer = lane_begin(c);
    key_announce(c);
    const bool won = status_swap(record_of(c->sale, id), seen, dead);
    if (won) {
        call_count(c, STAT_ENDED);
        if (how == LAPSED) {
            call_count(c, STAT_EXPIRIES);
            c->expired++;
        }
        give_back(c, id, seen, how);
        leave_record(c, word_index(id), dead);
    }
    lane_end(c, outer);
    return won;
}
