/* Random calls, compared with a plain array that expires its holds eagerly. */
#include "support/random.h"
#include "table/fixture.h"

enum {
    SEATS = 70,
    HOLDERS = 3,
    STEPS = 300000,
};

typedef enum verb {
    CLAIM,
    CLAIM_ANY,
    RENEW,
    CONFIRM,
    RELEASE,
    CANCEL,
    BLOCK,
    UNBLOCK,
    PEEK,
    VERBS
} verb;

typedef struct call {
    verb verb;
    uint32_t seat, count, holder, ttl_ms;
} call;

static hf_seat model[SEATS];

static void model_wait(uint32_t ms)
{
    for (hf_seat *seat = model; seat < model + SEATS; seat++) {
        if (seat->state == HF_SEAT_HELD && seat->ms_left <= ms)
            *seat = (hf_seat){0};
        else if (seat->state == HF_SEAT_HELD)
            seat->ms_left -= ms;
    }
}

static hf_status become(hf_seat *seat, hf_seat_state state, uint32_t holder, uint32_t ms_left)
{
    *seat = (hf_seat){state, holder, ms_left};
    return HF_OK;
}

static hf_status model_own_call(hf_seat *seat, call c)
{
    const bool sold = seat->state == HF_SEAT_SOLD;
    if (seat->holder != c.holder)
        return HF_GONE;
    if (c.verb == CONFIRM)
        return become(seat, HF_SEAT_SOLD, c.holder, 0);
    if (c.verb == CANCEL)
        return sold ? become(seat, HF_SEAT_FREE, 0, 0) : HF_NOT_SOLD;
    if (sold)
        return HF_ALREADY_SOLD;
    if (c.verb == RELEASE)
        return become(seat, HF_SEAT_FREE, 0, 0);
    return c.ttl_ms > seat->ms_left ? become(seat, HF_SEAT_HELD, c.holder, c.ttl_ms) : HF_OK;
}

/* `won` is the seat that the table chose, if it chose one. */
static hf_status model_claim_any(call c, uint32_t won)
{
    bool any_free = false;
    for (uint32_t seat = c.seat; seat < c.seat + c.count; seat++)
        any_free |= model[seat].state == HF_SEAT_FREE;
    if (!any_free)
        return HF_SOLD_OUT;
    if (won - c.seat >= c.count || model[won].state != HF_SEAT_FREE)
        return HF_CORRUPT;
    return become(&model[won], HF_SEAT_HELD, c.holder, c.ttl_ms);
}

static hf_status model_call(call c, uint32_t won)
{
    hf_seat *seat = &model[c.seat];
    switch (c.verb) {
    case CLAIM:
        return seat->state == HF_SEAT_FREE ? become(seat, HF_SEAT_HELD, c.holder, c.ttl_ms)
                                           : HF_TAKEN;
    case CLAIM_ANY:
        return model_claim_any(c, won);
    case BLOCK:
        return seat->holder ? HF_TAKEN : become(seat, HF_SEAT_BLOCKED, 0, 0);
    case UNBLOCK:
        return seat->state == HF_SEAT_BLOCKED ? become(seat, HF_SEAT_FREE, 0, 0) : HF_OK;
    case PEEK:
        return HF_OK;
    default:
        return model_own_call(seat, c);
    }
}

/* HF_CORRUPT if an output differs from the model, which has not yet seen the call. */
static hf_status table_call(call c, uint32_t *won)
{
    const hf_seat *seat = &model[c.seat];
    bool repeat = false;
    switch (c.verb) {
    case CLAIM:
        return hf_table_claim(table, c.seat, c.holder, c.ttl_ms);
    case CLAIM_ANY:
        return hf_table_claim_any(table, c.seat, c.count, c.holder, c.ttl_ms, won);
    case RENEW:
        return hf_table_renew(table, c.seat, c.holder, c.ttl_ms);
    case CONFIRM: {
        const hf_status status = hf_table_confirm(table, c.seat, c.holder, &repeat);
        return status == HF_OK && repeat != (seat->state == HF_SEAT_SOLD) ? HF_CORRUPT : status;
    }
    case RELEASE:
        return hf_table_release(table, c.seat, c.holder);
    case CANCEL:
        return hf_table_cancel(table, c.seat, c.holder);
    case BLOCK:
        return hf_table_block(table, c.seat);
    case UNBLOCK:
        return hf_table_unblock(table, c.seat);
    default:
        return seat_is(c.seat, seat->state, seat->holder, seat->ms_left) ? HF_OK : HF_CORRUPT;
    }
}

Test(model, every_answer_matches_a_sequential_model, .fini = close_table)
{
    uint64_t random = test_seed("table model");
    uint64_t now_ms = 0;
    uint32_t answers_seen = 0;
    open_table(SEATS);
    for (int step = 0; step < STEPS; step++) {
        if (random_below(&random, 20) == 0) {
            const uint32_t wait_ms = random_below(&random, 4);
            set_time(now_ms += wait_ms);
            model_wait(wait_ms);
        }
        call c = {.verb = random_below(&random, VERBS)};
        c.seat = random_below(&random, SEATS);
        c.count = 1 + random_below(&random, SEATS - c.seat);
        c.holder = 1 + random_below(&random, HOLDERS);
        c.ttl_ms = 1 + random_below(&random, 40);

        uint32_t won = UINT32_MAX;
        const hf_status answer = table_call(c, &won);
        const hf_status expected = model_call(c, won);
        if (answer != expected || answer == HF_CORRUPT)
            cr_assert_fail("step %d, verb %d, seat %u: %s, not %s", step, c.verb, c.seat,
                           hf_status_name(answer), hf_status_name(expected));
        answers_seen |= 1U << answer;
    }
    cr_assert(answers_seen == (1U << HF_OK | 1U << HF_TAKEN | 1U << HF_SOLD_OUT | 1U << HF_GONE |
                               1U << HF_ALREADY_SOLD | 1U << HF_NOT_SOLD));
}
