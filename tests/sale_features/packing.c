#include "sale_features/fixture.h"
#include "support/random.h"

static hf_sale *open_on(const hall_section *sections, uint32_t count)
{
    hf_venue *venue;
    cr_assert_eq(hall_build(sections, count, &venue), HF_OK);
    return open_sale((hf_sale_options){.venue = venue});
}

Test(packing, a_row_of_8_seats_two_parties_of_four)
{
    hf_sale *sale =
        open_on(&(hall_section){.area = {"Stalls", "A"}, .seats = 8, .row_seats = 8}, 1);
    held(sale, ASK(1, BEST(4, HF_PACK)));
    held(sale, ASK(1, BEST(4, HF_PACK)));
    close_sale(sale);
}

Test(packing, it_takes_the_inner_end_of_the_tightest_run_in_the_best_row)
{
    hf_sale *sale = open_sale((hf_sale_options){0});
    held(sale, ASK(1, SEAT(6)));
    cr_assert_eq(line_of(sale, held(sale, ASK(1, BEST(2, HF_PACK))), 0).id, 7);
    cr_assert_eq(line_of(sale, held(sale, ASK(1, BEST(2, HF_PACK))), 0).id, 4);
    close_sale(sale);
}

enum {
    POOLS = 70,
    UNITS = 60
};

Test(packing, it_takes_the_first_of_the_fullest_pools_that_fit)
{
    static char names[POOLS][8];
    hall_section sections[POOLS];
    uint32_t room[POOLS];
    for (uint32_t i = 0; i < POOLS; i++) {
        (void)snprintf(names[i], sizeof names[i], "%u", i);
        sections[i] = (hall_section){.area = {names[i], "Lobby", true, room[i] = UNITS - i % 7}};
    }
    hf_sale *sale = open_on(sections, POOLS);
    hf_hold_id ids[200] = {0};
    uint64_t state = test_seed("packing");
    for (uint32_t step = 0; step < 5000; step++) {
        hf_hold_id *id = &ids[random_next(&state) % 200];
        if (*id) {
            const hf_line had = line_of(sale, *id, 0);
            room[had.id] += had.units;
            release(sale, *id);
            *id = 0;
            continue;
        }
        const uint32_t units = 1 + (uint32_t)(random_next(&state) % (step % 3 ? 8 : 50));
        uint32_t fullest = POOLS;
        for (uint32_t i = 0; i < POOLS; i++)
            if (room[i] >= units && (fullest == POOLS || room[i] < room[fullest]))
                fullest = i;
        /* A pool that is named changes the index too. */
        const hf_line any = {HF_LINE_POOL_IN_CATEGORY, 0, units, 0, HF_PACK};
        const uint32_t named = (uint32_t)(random_next(&state) % POOLS);
        const bool names_one = step % 5 == 0 && room[named] >= units;
        *id = held(sale, names_one ? ASK(1, POOL(named, units)) : ASK(1, any));
        cr_assert_eq(line_of(sale, *id, 0).id, names_one ? named : fullest, "step %u", step);
        room[names_one ? named : fullest] -= units;
    }
    close_sale(sale);
}
