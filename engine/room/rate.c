#include "room/rate.h"

/* With this unit, each millisecond earns admit_per_second of credit. */
#define CREDIT_PER_TURN UINT64_C(1000)

/* More than the longest queue can spend. */
#define MAX_CREDIT (CELL_MAX / 2)

static void cut_to_burst(const hf_room *room, rate_state *now)
{
    const uint64_t most = max64(room->burst, now->batch);
    if (now->credit >= most * CREDIT_PER_TURN) {
        now->credit = most * CREDIT_PER_TURN;
        now->turns = (uint32_t)most;
    }
}

rate_state hfi_rate_read(room_call *c)
{
    const hf_room *room = c->room;
    rate_state now;
    now.open = cell_value(&room->open);
    now.paused = cell_value(&room->paused);
    now.rate = (uint32_t)cell_value(&room->rate);
    now.batch = (uint32_t)cell_value(&room->batch);
    now.max_active = (uint32_t)cell_value(&room->max_active);
    now.active = (uint32_t)cell_value(&room->active);
    now.turns = (uint32_t)cell_value(&room->turns);
    now.stopped = !now.open || now.paused || now.active >= now.max_active ||
                  !cell_value(tree_root(&room->slot_counts));

    const uint64_t credit_ms = cell_value(&room->credit_ms);
    c->now_ms = max64(c->now_ms, credit_ms);
    now.credit = min64(cell_value(&room->credit) + (c->now_ms - credit_ms) * now.rate, MAX_CREDIT);
    if (now.stopped)
        cut_to_burst(room, &now);
    const uint64_t earned = now.credit / CREDIT_PER_TURN;
    if (earned >= (uint64_t)now.turns + now.batch)
        now.turns += (uint32_t)(earned - now.turns) / now.batch * now.batch;
    return now;
}

static void store(room_call *c, const rate_state *now)
{
    hfi_txn_set(&c->tx, &c->room->credit, now->credit);
    hfi_txn_set(&c->tx, &c->room->turns, now->turns);
    hfi_txn_set(&c->tx, &c->room->credit_ms, c->now_ms);
}

void hfi_rate_checkpoint(room_call *c)
{
    const rate_state now = hfi_rate_read(c);
    if (now.stopped)
        store(c, &now);
}

void hfi_rate_change(room_call *c, uint32_t rate, uint32_t batch)
{
    rate_state now = hfi_rate_read(c);
    now.batch = batch;
    cut_to_burst(c->room, &now);
    store(c, &now);
    hfi_txn_set(&c->tx, &c->room->rate, rate);
    hfi_txn_set(&c->tx, &c->room->batch, batch);
}

void hfi_rate_start(room_call *c, rate_state now)
{
    now.credit = MAX_CREDIT;
    cut_to_burst(c->room, &now);
    store(c, &now);
    hfi_txn_set(&c->tx, &c->room->credit_ms, c->room->opens_ms);
}

void hfi_rate_spend_turn(room_call *c, rate_state now)
{
    now.turns--;
    now.credit -= CREDIT_PER_TURN;
    store(c, &now);
}

static uint64_t divide_up(uint64_t a, uint64_t b)
{
    return (a + b - 1) / b;
}

/* The later of two times: when the rate reaches this position, and when enough visitors will have
 * gone for it to fit under the cap, if they stay as long as recent ones did. */
uint32_t hfi_rate_wait_ms(room_call *c, const rate_state *now, uint32_t position)
{
    if (now->paused || !now->max_active)
        return HF_ROOM_WAIT_UNKNOWN;
    uint64_t wait_ms = 0;
    if (position > now->turns) {
        const uint64_t turns =
            now->turns + divide_up(position - now->turns, now->batch) * now->batch;
        const uint64_t credit = max64(turns * CREDIT_PER_TURN, now->credit);
        wait_ms = divide_up(credit - now->credit, now->rate);
    }
    const uint64_t with_those_ahead = (uint64_t)now->active + position;
    if (with_those_ahead > now->max_active) {
        const uint64_t stay_ms = cell_value(&c->room->mean_stay_ms);
        wait_ms = max64(wait_ms, (with_those_ahead - now->max_active) * stay_ms / now->max_active);
    }
    return (uint32_t)min64(wait_ms, HF_ROOM_WAIT_UNKNOWN - 1);
}
