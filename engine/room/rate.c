/* The rate is a token bucket. `credit` grows with time, and each admission spends CREDIT_PER_TURN.
 * `turns` is the part of it that may be spent: it is released a whole batch at a time.
 *
 * The bucket overflows only while the room is stopped: shut, paused, at its cap or with no waiter.
 * Otherwise a turn had an owner when it came, and is given however late the next call is. Stored
 * credit is as of `credit_ms`, and the room has been stopped, or not, ever since. */
#include "room/state.h"

/* More than the longest queue can spend. */
#define MAX_CREDIT (CELL_MAX / 2)

static void overflow(const hf_room *room, pace *p)
{
    const uint64_t most = max64(room->burst, p->batch);
    if (p->credit >= most * CREDIT_PER_TURN) {
        p->credit = most * CREDIT_PER_TURN;
        p->turns = (uint32_t)most;
    }
}

/* It reads committed values, so it precedes the attempt's changes to any of them. */
pace hfi_pace_read(call *c)
{
    const hf_room *room = c->room;
    pace p;
    p.open = cell_value(&room->open);
    p.paused = cell_value(&room->paused);
    p.rate = (uint32_t)cell_value(&room->rate);
    p.batch = (uint32_t)cell_value(&room->batch);
    p.max_active = (uint32_t)cell_value(&room->max_active);
    p.active = (uint32_t)cell_value(&room->active);
    p.turns = (uint32_t)cell_value(&room->turns);
    p.stopped =
        !p.open || p.paused || p.active >= p.max_active || !cell_value(tree_top(&room->ranks));

    /* A caller whose reading of the clock is stale catches up with the room. */
    const uint64_t credit_ms = cell_value(&room->credit_ms);
    c->now_ms = max64(c->now_ms, credit_ms);
    p.credit = min64(cell_value(&room->credit) + (c->now_ms - credit_ms) * p.rate, MAX_CREDIT);
    if (p.stopped)
        overflow(room, &p);
    const uint64_t earned = p.credit / CREDIT_PER_TURN;
    if (earned >= (uint64_t)p.turns + p.batch)
        p.turns += (uint32_t)(earned - p.turns) / p.batch * p.batch;
    return p;
}

static void store(call *c, const pace *p)
{
    hfi_txn_set(&c->tx, &c->room->credit, p->credit);
    hfi_txn_set(&c->tx, &c->room->turns, p->turns);
    hfi_txn_set(&c->tx, &c->room->credit_ms, c->now_ms);
}

void hfi_pace_settle(call *c)
{
    const pace p = hfi_pace_read(c);
    if (p.stopped)
        store(c, &p);
}

void hfi_pace_set_rate(call *c, uint32_t rate, uint32_t batch)
{
    pace p = hfi_pace_read(c);
    p.batch = batch;
    overflow(c->room, &p);
    store(c, &p);
    hfi_txn_set(&c->tx, &c->room->rate, rate);
    hfi_txn_set(&c->tx, &c->room->batch, batch);
}

static uint64_t divide_up(uint64_t a, uint64_t b)
{
    return (a + b - 1) / b;
}

/* The later of two times: when the rate reaches this position, and when enough visitors will have
 * gone if stays go on as they have. */
uint32_t hfi_pace_wait_ms(call *c, const pace *now, uint32_t position)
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
    const uint64_t crowd = (uint64_t)now->active + position;
    if (crowd > now->max_active) {
        const uint64_t stay_ms = cell_value(&c->room->mean_stay_ms);
        wait_ms = max64(wait_ms, (crowd - now->max_active) * stay_ms / now->max_active);
    }
    return (uint32_t)min64(wait_ms, HF_ROOM_WAIT_UNKNOWN - 1);
}

/* Being a transaction, the opening is final: a join with a stale clock cannot shuffle after it. */
static void open_doors(call *c, pace p)
{
    hf_room *room = c->room;
    p.credit = MAX_CREDIT;
    overflow(room, &p);
    store(c, &p);
    hfi_txn_set(&c->tx, &room->credit_ms, room->opens_ms);
    hfi_txn_set(&c->tx, &room->open, true);
}

/* A waiter who has lapsed gives way without spending the turn. */
static void give_turn(call *c, pace p)
{
    const uint32_t index = hfi_queue_place_at(c->room, 0);
    if (hfi_place_retire_if_lapsed(c, index, hfi_lease_read(&c->room->places[index])))
        return;
    p.turns--;
    p.credit -= CREDIT_PER_TURN;
    store(c, &p);
    hfi_place_admit(c, index);
}

pace hfi_room_begin(call *c)
{
    for (;;) {
        txn_begin(&c->tx);
        const pace p = hfi_pace_read(c);
        if (UNLIKELY(!p.open && c->now_ms >= c->room->opens_ms))
            open_doors(c, p);
        else if (UNLIKELY(deadlines_are_due(c, STAGE_ADMITTED)))
            hfi_deadlines_step(c, STAGE_ADMITTED);
        else if (UNLIKELY(!p.stopped && p.turns))
            give_turn(c, p);
        else
            return p;
        (void)hfi_txn_commit(&c->tx);
    }
}
