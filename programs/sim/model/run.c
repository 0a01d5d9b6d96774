#include "model/run.h"

#include "model/event_queue.h"
#include "model/visitor.h"
#include "support/fail.h"

#include <math.h>
#include <stdlib.h>

typedef struct run {
    world world;
    hf_tick tick;
    event_queue events;
    const buyer *buyers;
    uint32_t arrived;
} run;

static void open_sale(run *r)
{
    const scenario *s = r->world.scenario;
    const uint32_t party = scenario_largest_party(s);
    const hf_sale_options options = {
        .venue = r->world.inventory->venue,
        .buyer_limit = s->buyer_limit,
        .max_lines = s->bots && s->bot_seats > party ? s->bot_seats : party,
        .clock = hf_clock_tick(&r->tick),
    };
    hf_error error;
    if (hf_sale_create(&options, &r->world.sale, &error) != HF_OK)
        fail(EXIT_FAILURE, "cannot create the sale: %s", error.message);
}

static void open_room(run *r)
{
    const scenario *s = r->world.scenario;
    const hf_room_options options = {
        .max_visitors = s->buyers + s->bots,
        .admit_per_second = s->room_rate,
        .max_active = s->room_cap,
        .waiting_ttl_ms = 2 * LONGEST_POLL_GAP_MS,
        .arrival_ttl_ms = 2 * LONGEST_POLL_GAP_MS,
        .active_ttl_ms = s->duration_ms,
        .seed = s->seed + 1,
        .clock = hf_clock_tick(&r->tick),
    };
    hf_error error;
    if (hf_room_create(&options, &r->world.room, &error) != HF_OK)
        fail(EXIT_FAILURE, "cannot create the waiting room: %s", error.message);
}

static void set_time(run *r, uint32_t now_ms)
{
    r->world.now_ms = now_ms;
    hf_tick_set(&r->tick, now_ms);
}

/* Plays everything that happens before `end_ms`. When a step and an arrival fall in the same
 * millisecond, the step of the visitor who is already there goes first. */
static void play_until(run *r, uint32_t end_ms)
{
    const uint32_t count = r->world.scenario->buyers;
    for (;;) {
        const uint32_t arrival_ms = r->arrived < count ? r->buyers[r->arrived].arrives_ms : end_ms;
        const uint32_t step_ms = event_queue_next_ms(&r->events);
        if (arrival_ms >= end_ms && step_ms >= end_ms)
            break;
        visitor *v = NULL;
        if (step_ms <= arrival_ms) {
            set_time(r, step_ms);
            v = event_queue_take(&r->events);
        } else {
            set_time(r, arrival_ms);
            const buyer *b = &r->buyers[r->arrived++];
            v = visitor_create(r->arrived, b);
        }
        const uint32_t next_ms = visitor_step(v, &r->world);
        if (next_ms == VISITOR_DONE)
            visitor_destroy(v);
        else
            event_queue_add(&r->events, next_ms, v);
    }
    set_time(r, end_ms);
}

static void close_sale(run *r)
{
    world *w = &r->world;
    while (event_queue_next_ms(&r->events) != NO_EVENT) {
        visitor *v = event_queue_take(&r->events);
        visitor_interrupt(v, w);
        visitor_destroy(v);
    }
    event_queue_destroy(&r->events);

    const hf_count count = world_count(w);
    w->figures[UNSOLD] = count.free + count.held;
    w->figures[HELD_AT_CLOSE] = count.held;
    if (count.sold != w->figures[SOLD])
        fail(EXIT_FAILURE, "%u seats are sold but %.0f were paid for", count.sold,
             w->figures[SOLD]);
    hf_error error;
    if (hf_sale_audit(w->sale, &error) != HF_OK ||
        (w->room && hf_room_audit(w->room, &error) != HF_OK))
        fail(EXIT_FAILURE, "the audit failed: %s", error.message);
    hf_sale_destroy(w->sale);
    hf_room_destroy(w->room);
}

void run_sale(const scenario *s, const inventory *stock, const buyer *buyers, policy p,
              outcome *out)
{
    *out = (outcome){.figures[SOLD_OUT_MINUTE] = NAN};
    run r = {.world = {.scenario = s, .inventory = stock, .policy = p, .figures = out->figures},
             .buyers = buyers};
    open_sale(&r);
    if (s->room_rate)
        open_room(&r);
    for (uint32_t bot = 1; bot <= s->bots; bot++)
        event_queue_add(&r.events, 0, visitor_create((uint64_t)s->buyers + bot, NULL));
    for (uint64_t step = 0; step <= TIMELINE_STEPS; step++) {
        play_until(&r, (uint32_t)(step * s->duration_ms / TIMELINE_STEPS));
        out->timeline[step] = world_count(&r.world);
    }
    close_sale(&r);
}
