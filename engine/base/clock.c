#include "base/clock.h"

static _Atomic uint64_t *tick_word(hf_tick *tick)
{
    return (_Atomic uint64_t *)&tick->opaque;
}

static uint64_t read_precise(void *context)
{
    (void)context;
    return system_precise_ms();
}

static uint64_t read_tick(void *context)
{
    return LOAD(tick_word(context), RELAXED);
}

hf_clock hf_clock_precise(void)
{
    return (hf_clock){.now_ms = read_precise};
}

hf_clock hf_clock_tick(hf_tick *tick)
{
    return (hf_clock){.now_ms = tick ? read_tick : NULL, .context = tick};
}

void hf_tick_set(hf_tick *tick, uint64_t now_ms)
{
    if (tick)
        STORE(tick_word(tick), now_ms, RELAXED);
}

void hf_tick_update(hf_tick *tick)
{
    if (!tick)
        return;
    const uint64_t now_ms = read_precise(NULL);
    uint64_t seen_ms = read_tick(tick);
    while (seen_ms < now_ms && !CAS(tick_word(tick), &seen_ms, now_ms, RELAXED, RELAXED)) {
    }
}

uint64_t hf_clock_now_ms(hf_clock clock)
{
    return clock.now_ms ? clock.now_ms(clock.context) : system_coarse_ms();
}

timeline hfi_timeline_start(hf_clock clock)
{
    return (timeline){
        .clock = clock,
        .tick = clock.now_ms == read_tick ? tick_word(clock.context) : NULL,
        .epoch_ms = hf_clock_now_ms(clock),
    };
}
