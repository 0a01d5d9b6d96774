#include "driver/expected.h"

#include <stdlib.h>

typedef struct told {
    uint16_t holder;
    uint8_t state;
} told;

static const char *state_name(uint8_t state)
{
    static const char *const names[] = {"free", "held", "sold", "blocked"};
    return state < COUNT_OF(names) ? names[state] : "in no known state";
}

static void gather(told *seats, const worker *w, hf_seat_state state)
{
    const uint64_t *bits = state == HF_SEAT_SOLD ? w->sold : w->held;
    for (uint32_t word = 0; word <= w->trial->seats / 64; word++)
        for (uint64_t rest = bits[word]; rest; rest &= rest - 1) {
            const uint32_t seat = word * 64 + (uint32_t)__builtin_ctzll(rest);
            if (seats[seat].holder)
                bench_fail("mismatch: seat %u was granted twice, to holders %u and %u", seat,
                           seats[seat].holder, holder_of(w));
            seats[seat] = (told){(uint16_t)holder_of(w), (uint8_t)state};
        }
}

void check_expected_seats(const trial *t, const uint8_t *states, const uint32_t *holders)
{
    told *seats = bench_allocate(t->seats, sizeof *seats);
    for (const worker *w = t->workers; w <= t->main_worker; w++) {
        gather(seats, w, HF_SEAT_HELD);
        gather(seats, w, HF_SEAT_SOLD);
    }
    for (uint32_t seat = 0; seat < t->seats; seat++) {
        const told expected = seats[seat];
        if (states[seat] != expected.state)
            bench_fail("mismatch: seat %u is %s, but by the threads' answers it is %s", seat,
                       state_name(states[seat]), state_name(expected.state));
        else if (holders && expected.holder && holders[seat] != expected.holder)
            bench_fail("mismatch: seat %u belongs to holder %u, but was granted to holder %u", seat,
                       holders[seat], expected.holder);
    }
    free(seats);
}
