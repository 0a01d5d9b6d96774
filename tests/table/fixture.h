/* A table on a manual clock. Criterion gives each test a process of its own. */
#ifndef TESTS_TABLE_FIXTURE_H
#define TESTS_TABLE_FIXTURE_H

#include <holdfast/holdfast.h>

#include <criterion/criterion.h>

enum {
    ANN = 1,
    BOB = HF_HOLDER_MAX,
    TTL_MS = 100,
    START_MS = 5000,
};

static hf_tick tick;
static hf_table *table;

#define ANSWERS(call, expected)                                                                    \
    do {                                                                                           \
        const hf_status answer = (call);                                                           \
        cr_assert(answer == (expected), "%s: %s, not %s", #call, hf_status_name(answer),           \
                  hf_status_name(expected));                                                       \
    } while (0)

static inline void set_time(uint64_t since_start_ms)
{
    hf_tick_set(&tick, START_MS + since_start_ms);
}

static inline void close_table(void)
{
    hf_table_destroy(table);
    table = NULL;
}

static inline void open_table_on(uint32_t seats, hf_clock clock)
{
    close_table();
    set_time(0);
    const hf_table_options options = {.seats = seats, .clock = clock};
    ANSWERS(hf_table_create(&options, &table, NULL), HF_OK);
}

static inline void open_table(uint32_t seats)
{
    open_table_on(seats, hf_clock_tick(&tick));
}

static inline bool seat_is(uint32_t seat, hf_seat_state state, uint32_t holder, uint32_t ms_left)
{
    hf_seat seen;
    return hf_table_peek(table, seat, &seen) == HF_OK && seen.state == state &&
           seen.holder == holder && seen.ms_left == ms_left;
}

#endif
