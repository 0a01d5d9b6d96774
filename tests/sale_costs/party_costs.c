/* One hold for many best-available parties: what it costs, and which seats it gets. */
#include "sale_calls/ranked.h"
#include "sale_costs/accesses.h"

#include <criterion/criterion.h>

typedef struct party_mix {
    const char *name;
    uint32_t width; /* of the rows */
    uint32_t smallest, largest;
    uint32_t flags;
} party_mix;

static const party_mix mixes[] = {
    {"singles", 40, 1, 1},
    {"pairs", 40, 2, 2},
    {"pairs in odd rows", 21, 2, 2},
    {"mixed sizes", 40, 1, 6},
    {"mixed sizes in odd rows", 21, 2, 7},
    {"split parties", 9, 8, 13, HF_MAY_SPLIT},
};

typedef enum hall_ranks {
    UNRANKED,
    BY_ROW,
    RADIAL,
} hall_ranks;

static hf_sale *open_hall(hall_ranks ranks, uint32_t width)
{
    const uint32_t rows = 3 * HF_SALE_MAX_LINES / width;
    const hall_section section = {
        .area = {"Hall"}, .seats = rows * width, .row_seats = width, .rank_step = ranks == BY_ROW};
    hf_venue *venue;
    if (ranks == RADIAL)
        venue = ranked_venue(&(ranked_hall){rows, width, 0, BY_DISTANCE});
    else
        cr_assert_eq(hall_build(&section, 1, &venue), HF_OK);
    return open_sale((hf_sale_options){.venue = venue, .max_lines = HF_SALE_MAX_LINES});
}

/* As many parties as that many seats allow. */
static uint32_t make_parties(const party_mix *mix, uint32_t seats, hf_line *parties)
{
    uint64_t random = 1;
    for (uint32_t count = 0;; count++) {
        const uint32_t size =
            mix->smallest + random_below(&random, mix->largest - mix->smallest + 1);
        if (size > seats)
            return count;
        parties[count] = (hf_line)BEST(size, mix->flags);
        seats -= size;
    }
}

static void expect_the_seats_of_one_by_one(hf_sale *sale, const hf_line *parties, uint32_t count,
                                           const hf_line *together, const char *name)
{
    for (uint32_t i = 0; i < count; together += parties[i++].units) {
        hf_line alone[16];
        held(sale, &(hf_request){1, 0, TTL, &parties[i], 1, .granted = alone, .room = 16});
        cr_assert(!memcmp(alone, together, parties[i].units * sizeof *alone), "%s: party %u", name,
                  i);
    }
    close_sale(sale);
}

static uint64_t cost_of_one_hold(hall_ranks ranks, const party_mix *mix, uint32_t seats)
{
    static hf_line parties[HF_SALE_MAX_LINES], granted[HF_SALE_MAX_LINES];
    const uint32_t count = make_parties(mix, seats, parties);
    hf_sale *sale = open_hall(ranks, mix->width);
    accesses = 0;
    held(sale, &(hf_request){1, 0, TTL, parties, count, .granted = granted, .room = seats});
    const uint64_t cost = accesses;
    close_sale(sale);
    expect_the_seats_of_one_by_one(open_hall(ranks, mix->width), parties, count, granted,
                                   mix->name);
    return cost;
}

/* A cost that grew with the square would be sixteen times as high at each step. */
static void expect_near_linear(hall_ranks ranks)
{
    for (const party_mix *mix = mixes; mix < mixes + sizeof mixes / sizeof *mixes; mix++) {
        uint64_t before = cost_of_one_hold(ranks, mix, 256);
        for (uint32_t seats = 1024; seats <= HF_SALE_MAX_LINES; seats *= 4) {
            const uint64_t cost = cost_of_one_hold(ranks, mix, seats);
            cr_expect_lt(cost, 6 * before, "%s, %u seats: %" PRIu64 " after %" PRIu64, mix->name,
                         seats, cost, before);
            before = cost;
        }
    }
}

Test(party_costs, one_hold_is_near_linear_and_seats_as_one_by_one_with_no_ranks)
{
    expect_near_linear(UNRANKED);
}

Test(party_costs, one_hold_is_near_linear_and_seats_as_one_by_one_with_ranks_by_row)
{
    expect_near_linear(BY_ROW);
}

Test(party_costs, one_hold_is_near_linear_and_seats_as_one_by_one_with_radial_ranks)
{
    expect_near_linear(RADIAL);
}
