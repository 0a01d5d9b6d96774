/* A season ticket for three games, as docs/bundles.md tells it. */
#include "theatre.h"

enum {
    GAMES = 3
};

static void sell_season(hf_group *group, hf_sale *const *games)
{
    const hf_line middle = seat(4);
    const hf_request single = {.buyer = 7, .lines = &middle, .line_count = 1};
    hf_hold ticket;
    EXPECT(hf_sale_buy(games[1], &single, &ticket, NULL) == HF_OK);

    const hf_line pair = {.kind = HF_LINE_BEST, .id = HF_ANY_AREA, .units = 2};
    hf_line seats[GAMES][2];
    hf_part parts[GAMES];
    for (int i = 0; i < GAMES; i++)
        parts[i] = (hf_part){games[i], &pair, .line_count = 1, .granted = seats[i], .room = 2};
    const hf_bundle season = {.buyer = 42,
                              .ttl_ms = 10 * MINUTE,
                              .parts = parts,
                              .part_count = GAMES,
                              .flags = HF_SAME_SEATS};
    hf_hold holds[GAMES];
    EXPECT(hf_group_hold(group, &season, holds, NULL) == HF_OK);
    for (int i = 0; i < GAMES; i++) /* seat 4 is sold for one game, so no game gives it */
        EXPECT(seats[i][0].id == 5 && seats[i][1].id == 6);

    EXPECT(hf_sale_confirm(games[0], holds[0].id, holds[0].revision, NULL) == HF_OK);
    EXPECT(count_of(games[2], HF_SCOPE_SALE, 0).sold == 2); /* one confirm sold them all */

    EXPECT(hf_sale_cancel(games[2], holds[2].id, holds[2].revision) == HF_OK);
    EXPECT(count_of(games[0], HF_SCOPE_SALE, 0).sold == 2); /* one game was refunded alone */
}

int main(void)
{
    const hf_venue *ground = theatre_options().venue;
    hf_group *group;
    EXPECT(hf_group_create(&(hf_group_options){.clock = theatre_clock()}, &group, NULL) == HF_OK);
    const hf_sale_options options = {.venue = ground, .group = group};
    hf_sale *games[GAMES];
    for (int i = 0; i < GAMES; i++)
        EXPECT(hf_sale_create(&options, &games[i], NULL) == HF_OK);

    sell_season(group, games);
    for (int i = 0; i < GAMES; i++) {
        EXPECT(hf_sale_audit(games[i], NULL) == HF_OK);
        hf_sale_destroy(games[i]);
    }
    hf_group_destroy(group);
    return 0;
}
