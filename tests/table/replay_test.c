/* A table with a seed gives the same seats in every run and on every machine. */
#include "table/fixture.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum {
    SEATS = 300,
    CALLS = 600,
    CALLS_PER_LINE = 20,
    SEED = 2024,
};

static char transcript[CALLS * 4 + 1], recorded[sizeof transcript + 1];

/* Claims from the whole table, a narrow range and a wide one, until each sells out. Meanwhile some
 * seats are sold, some are given back and some lapse. It notes each seat, or "-" for none. */
static void *make_call(void *number)
{
    static const uint32_t ranges[][2] = {{0, SEATS}, {10, 5}, {0, SEATS}, {100, 150}, {0, SEATS}};
    const uint32_t call = *(const uint32_t *)number, holder = 1 + call % 11;
    const uint32_t *range = ranges[call / 3 % 5];
    set_time(call);
    uint32_t seat;
    char text[12] = "-";
    if (hf_table_claim_any(table, range[0], range[1], holder, 400, &seat) == HF_OK) {
        (void)snprintf(text, sizeof text, "%u", seat);
        if (call % 7 == 0)
            (void)hf_table_release(table, seat, holder);
        else if (call % 4 == 0)
            (void)hf_table_confirm(table, seat, holder, NULL);
    }
    (void)snprintf(transcript + (size_t)call * 4, 5, "%3.3s%c", text,
                   (call + 1) % CALLS_PER_LINE ? ' ' : '\n');
    return NULL;
}

static hf_table_options options_with(uint64_t seed)
{
    close_table();
    set_time(0);
    return (hf_table_options){.seats = SEATS, .clock = hf_clock_tick(&tick), .seed = seed};
}

static void open_seeded(uint64_t seed)
{
    const hf_table_options options = options_with(seed);
    ANSWERS(hf_table_create(&options, &table, NULL), HF_OK);
}

static bool replays(void)
{
    for (uint32_t call = 0; call < CALLS; call++)
        make_call(&call);
    return strcmp(transcript, recorded) == 0;
}

static void read_recording(void)
{
    FILE *file = fopen(SOURCE_DIR "/tests/table/fixtures/claim-any.txt", "r");
    cr_assert(file && fread(recorded, 1, sizeof recorded - 1, file) > 0);
    (void)fclose(file);
}

TestSuite(replay, .init = read_recording, .fini = close_table);

Test(replay, a_seed_gives_the_recorded_seats_each_time_and_another_does_not)
{
    for (int run = 0; run < 2; run++) {
        open_seeded(SEED);
        cr_assert(replays(), "the seats were:\n%s", transcript);
    }
    open_seeded(SEED + 1);
    cr_assert(!replays());
}

Test(replay, neither_the_calling_thread_nor_other_tables_matter)
{
    hf_table *other;
    ANSWERS(hf_table_create(&(hf_table_options){.seats = CALLS}, &other, NULL), HF_OK);
    open_seeded(SEED);
    for (uint32_t call = 0, seat; call < CALLS; call++) {
        ANSWERS(hf_table_claim_any(other, 0, CALLS, ANN, UINT32_MAX, &seat), HF_OK);
        pthread_t thread;
        if (call % 10)
            make_call(&call);
        else
            cr_assert(!pthread_create(&thread, NULL, make_call, &call) &&
                      !pthread_join(thread, NULL));
    }
    hf_table_destroy(other);
    cr_assert_str_eq(transcript, recorded);
}

Test(replay, a_shared_tables_creator_gets_the_same_seats)
{
    const hf_table_options options = options_with(SEED);
    ANSWERS(hf_table_create_shared(&options, memfd_create("table", 0), &table, NULL), HF_OK);
    cr_assert(replays());
}
