#include "sale_features/fixture.h"

enum {
    GAMES = 3
};

static hf_group *group;
static hf_sale *games[GAMES];
static hf_hold holds[GAMES];
static hf_refusal why;

static hf_sale *open_game(hf_sale_options options)
{
    hf_sale *sale = open_sale(options);
    cr_assert_eq(hf_group_add(group, sale, NULL), HF_OK);
    return sale;
}

/* Each sale has a timeline of its own. */
static void open_season(hf_group_options options)
{
    options.clock = hf_clock_tick(&manual_time);
    cr_assert_eq(hf_group_create(&options, &group, NULL), HF_OK);
    for (uint32_t i = 0; i < GAMES; i++) {
        pass_ms(1000);
        games[i] =
            open_game((hf_sale_options){.max_expired = 2, .max_lifetime_ms = i == 1 ? 3 * TTL : 0});
    }
}

static void close_season(void)
{
    hf_group_destroy(group);
    for (uint32_t i = 0; i < GAMES; i++)
        if (games[i])
            close_sale(games[i]);
}

/* The same lines in every game, with the parts in the opposite order to the sales'. */
static hf_status hold_season(const hf_request *request)
{
    hf_part parts[GAMES];
    hf_hold out[GAMES];
    for (uint32_t i = 0; i < GAMES; i++)
        parts[i] = (hf_part){.sale = games[GAMES - 1 - i],
                             .lines = request->lines,
                             .line_count = request->line_count};
    const hf_bundle bundle = {request->buyer, request->key, request->ttl_ms,
                              parts,          GAMES,        request->flags};
    const hf_status answer = hf_group_hold(group, &bundle, out, &why);
    for (uint32_t i = 0; i < GAMES; i++) {
        if (answer == HF_OK)
            holds[i] = out[GAMES - 1 - i];
        audit(games[i]);
    }
    return answer;
}

static void expect_seat(uint32_t seat, hf_seat_state state)
{
    for (uint32_t i = 0; i < GAMES; i++) {
        cr_assert(!games[i] || state_of(games[i], seat) == state, "game %u", i);
        if (games[i])
            audit(games[i]);
    }
}

Test(bundles, it_takes_every_part_or_none)
{
    open_season((hf_group_options){0});
    held(games[1], ASK(9, SEAT(1), POOL(PIT, 9)));
    cr_assert(hold_season(ASK(1, SEAT(0), SEAT(1))) == HF_TAKEN && why.line == 3);
    cr_assert(hold_season(ASK(1, SEAT(0), POOL(PIT, 2))) == HF_SOLD_OUT && why.line == 3 &&
              why.free == 1);
    expect_seat(0, HF_SEAT_FREE);
    cr_assert_eq(stats_of(games[0]).grants, 0);
    cr_assert_eq(hold_season(ASK(1, SEAT(0), POOL(PIT, 1))), HF_OK);
    expect_seat(0, HF_SEAT_HELD);
    release(games[1], holds[1].id);
    expect_seat(0, HF_SEAT_FREE);
    cr_assert_eq(count_of(games[2], HF_SCOPE_AREA, PIT).free, PIT_UNITS);
    close_season();
}

Test(bundles, one_confirm_sells_all_and_then_each_is_an_ordinary_hold)
{
    open_season((hf_group_options){0});
    cr_assert_eq(hold_season(ASK(1, SEAT(0))), HF_OK);
    const hf_move gift = {.from = holds[0].id, .revision = 1, .buyer = 2};
    hf_hold hold;
    cr_assert_eq(hf_sale_move(games[0], &gift, 1, &hold, NULL), HF_INVALID);
    cr_assert_eq(hf_sale_amend(games[0], CHANGE(holds[0].id, SEAT(1)), &hold, NULL), HF_INVALID);
    pass_ms(TTL - 1);
    cr_assert_eq(hf_sale_confirm(games[2], holds[2].id, 1, NULL), HF_OK);
    pass_ms(TTL);
    expect_seat(0, HF_SEAT_SOLD);
    cr_assert_eq(count_of(games[1], HF_SCOPE_SALE, 0).sold, 1);
    cr_assert_eq(hf_sale_move(games[0], &gift, 1, &hold, NULL), HF_OK);
    cancel(games[1], holds[1].id);
    cr_assert(holder_of(games[0], 0) == hold.id && holder_of(games[2], 0) == holds[2].id);
    close_season();
}

Test(bundles, it_has_one_deadline_under_the_shortest_lifetime_and_a_notice_for_each_part)
{
    open_season((hf_group_options){0});
    cr_assert_eq(hold_season(ASK(1, SEAT(0))), HF_OK);
    uint32_t ms_left;
    cr_assert(hf_sale_renew(games[2], holds[2].id, 9 * TTL, &ms_left) == HF_OK &&
              ms_left == 3 * TTL);
    pass_ms(3 * TTL - 1);
    cr_assert_eq(hold_of(games[0], holds[0].id).ms_left, 1);
    expect_seat(0, HF_SEAT_HELD);
    pass_ms(1);
    expect_seat(0, HF_SEAT_FREE);
    cr_assert_eq(hf_sale_confirm(games[1], holds[1].id, 1, NULL), HF_GONE);
    for (uint32_t i = 0; i < GAMES; i++) {
        hf_hold notice;
        cr_assert_eq(stats_of(games[i]).expiries, 1);
        cr_assert(hf_sale_take_expired(games[i], &notice, NULL, 0) == HF_OK &&
                  notice.id == holds[i].id);
    }
    close_season();
}

Test(bundles, same_seats_are_the_best_that_are_free_in_every_part)
{
    open_season((hf_group_options){0});
    held(games[0], ASK(9, SEAT(4)));
    held(games[2], ASK(9, SEAT(7)));
    cr_assert_eq(hf_sale_assign(games[1], 1, 1), HF_OK);
    hf_request request = *ASK(1, BEST(3, 0), POOL(PIT, 1));
    request.flags = HF_SAME_SEATS;
    cr_assert_eq(hold_season(&request), HF_OK);
    const uint32_t first = line_of(games[0], holds[0].id, 0).id;
    cr_assert(first >= 10 && first < 20);
    for (uint32_t i = 0; i < GAMES; i++)
        cr_assert(holder_of(games[i], first) == holds[i].id &&
                  holder_of(games[i], first + 2) == holds[i].id);
    request = *ASK(1, BEST(2, 0));
    request.flags = HF_SAME_SEATS;
    cr_assert_eq(hold_season(&request), HF_OK);
    cr_assert_eq(line_of(games[2], holds[2].id, 0).id, 5);
    close_season();
}

Test(bundles, a_repeat_gets_all_its_parts_or_a_conflict)
{
    open_season((hf_group_options){0});
    hf_request request = *ASK(1, BEST(2, 0));
    request.key = 7;
    cr_assert(hold_season(&request) == HF_OK && !holds[1].repeat);
    const hf_hold_id id = holds[1].id;
    cr_assert(hold_season(&request) == HF_OK && holds[1].repeat && holds[1].id == id);
    cr_assert_eq(try_hold(games[0], &request), HF_KEY_CONFLICT);
    cr_assert_eq(hf_sale_confirm(games[1], id, 1, NULL), HF_OK);
    cancel(games[2], holds[2].id);
    cr_assert_eq(hold_season(&request), HF_KEY_CONFLICT);
    cancel(games[0], holds[0].id);
    cr_assert_eq(hold_season(&request), HF_KEY_CONFLICT);
    close_season();
}

Test(bundles, destroying_a_sale_releases_the_held_ones_and_a_later_sale_can_join)
{
    open_season((hf_group_options){0});
    cr_assert_eq(hold_season(ASK(1, SEAT(1))), HF_OK);
    cr_assert_eq(hf_sale_confirm(games[0], holds[0].id, 1, NULL), HF_OK);
    cr_assert_eq(hold_season(ASK(1, SEAT(0))), HF_OK);
    close_sale(games[0]);
    games[0] = NULL;
    expect_seat(0, HF_SEAT_FREE);
    expect_seat(1, HF_SEAT_SOLD);
    games[0] = open_game((hf_sale_options){0});
    cr_assert_eq(hold_season(ASK(1, SEAT(0))), HF_OK);
    close_season();
}

Test(bundles, max_bundles_counts_only_those_that_are_held)
{
    open_season((hf_group_options){.max_bundles = 1});
    cr_assert_eq(hold_season(ASK(1, SEAT(0))), HF_OK);
    cr_assert_eq(hold_season(ASK(1, SEAT(1))), HF_FULL);
    pass_ms(TTL);
    cr_assert_eq(hold_season(ASK(1, SEAT(1))), HF_OK);
    cr_assert_eq(hf_sale_confirm(games[0], holds[0].id, 1, NULL), HF_OK);
    cr_assert_eq(hold_season(ASK(1, SEAT(2))), HF_OK);
    close_season();
}

Test(bundles, ordinary_holds_can_be_tied_again)
{
    open_season((hf_group_options){0});
    hf_part_id parts[GAMES], listed[GAMES];
    uint32_t count;
    for (uint32_t i = 0; i < GAMES; i++) {
        parts[GAMES - 1 - i] = (hf_part_id){games[i], held(games[i], ASK(1, SEAT(0)))};
        pass_ms(10);
    }
    cr_assert_eq(hf_sale_get_bundle(parts[0].sale, parts[0].id, NULL, 0, &count), HF_NOT_FOUND);
    cr_assert_eq(hf_group_restore_bundle(group, parts, GAMES, NULL), HF_OK);
    cr_assert_eq(hf_group_restore_bundle(group, parts, GAMES, NULL), HF_INVALID);
    cr_assert_eq(hf_sale_get_bundle(parts[1].sale, parts[1].id, listed, 2, &count), HF_NO_ROOM);
    cr_assert_eq(hf_sale_get_bundle(parts[1].sale, parts[1].id, listed, GAMES, &count), HF_OK);
    cr_assert(count == GAMES && !memcmp(parts, listed, sizeof parts));
    cr_assert_eq(hold_of(parts[0].sale, parts[0].id).ms_left, TTL - 10 * GAMES);
    expect_seat(0, HF_SEAT_HELD);
    release(parts[2].sale, parts[2].id);
    expect_seat(0, HF_SEAT_FREE);
    close_season();
}

Test(bundles, it_spans_400_sales_of_its_group_once_each)
{
    open_season((hf_group_options){0});
    static hf_part parts[HF_GROUP_MAX_PARTS + 1];
    static hf_hold out[HF_GROUP_MAX_PARTS + 1];
    const hf_line seat = SEAT(0);
    for (uint32_t i = 0; i <= HF_GROUP_MAX_PARTS; i++)
        parts[i] = (hf_part){.sale = (i < HF_GROUP_MAX_PARTS ? open_game : open_sale)(
                                 (hf_sale_options){.max_holds = 4}),
                             .lines = &seat,
                             .line_count = 1};
    const hf_part twice[] = {parts[0], parts[1], parts[0]};
    const hf_bundle bad[] = {{1, 0, TTL, parts, HF_GROUP_MAX_PARTS + 1, 0},
                             {1, 0, TTL, parts + HF_GROUP_MAX_PARTS - 1, 2, 0},
                             {1, 0, TTL, twice, 3, 0},
                             {1, 0, 0, parts, 2, 0},
                             {1, 0, TTL, parts, 0, 0},
                             {1, 0, TTL, parts, 2, 4}};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        cr_assert_eq(hf_group_hold(group, &bad[i], out, NULL), HF_INVALID, "bundle %zu", i);
    cr_assert_eq(
        hf_group_hold(group, &(hf_bundle){1, 0, TTL, parts, HF_GROUP_MAX_PARTS, 0}, out, NULL),
        HF_OK);
    cr_assert_eq(hf_sale_confirm(parts[200].sale, out[200].id, 1, NULL), HF_OK);
    for (uint32_t i = 0; i <= HF_GROUP_MAX_PARTS; i++) {
        cr_assert_eq(count_of(parts[i].sale, HF_SCOPE_SALE, 0).sold, i < HF_GROUP_MAX_PARTS);
        close_sale(parts[i].sale);
    }
    close_season();
}
