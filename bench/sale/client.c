#include "sale/client.h"

#include <stdlib.h>

bool sale_open(trial *t, const hall *where, hf_sale_options options)
{
    options.venue = where->venue;
    options.clock = clock_for_engine();
    return trial_create_store(t, &options, where->seats);
}

void sale_keep(worker *w, hf_hold_id id, const hf_line *lines, uint32_t count, hf_seat_state state)
{
    if (state == HF_SEAT_SOLD)
        client_confirm(sale_client_of(w), id);
    for (uint32_t i = 0; i < count; i++) {
        w->units += lines[i].units;
        if (lines[i].kind == HF_LINE_SEAT)
            ledger_note(w, lines[i].id, state);
    }
}

void sale_check_seats(trial *t)
{
    const sale_client house = sale_client_of(t->house);
    uint8_t *states = bench_allocate(t->seats, sizeof *states);
    if (bench_expect_ok(house.calls->seat_states(house.sale, 0, t->seats, states), "seat_states"))
        ledger_check(t, states, NULL);
    free(states);
    hf_error error = {0};
    if (house.calls->audit && house.calls->audit(house.sale, &error) != HF_OK)
        bench_fail("mismatch in the audit: %s", error.message);
}
