/* Loading onto an edited seat map. */
#include "common/hall.h"
#include "image/support.h"

#include <criterion/criterion.h>

#define SEATED(section, category, count)                                                           \
    {                                                                                              \
        .area = {section, category}, .seats = (count), .row_seats = 10, .lettered = true           \
    }
#define POOLED(section, category, units)                                                           \
    {                                                                                              \
        .area = { section, category, true, units }                                                 \
    }
#define MAP(...)                                                                                   \
    map_of((const hall_section[]){__VA_ARGS__},                                                    \
           sizeof((const hall_section[]){__VA_ARGS__}) / sizeof(hall_section))

static hf_venue *map_of(const hall_section *sections, size_t count)
{
    hf_venue *venue;
    cr_assert_eq(hall_build(sections, count, &venue), HF_OK);
    return venue;
}

static hf_renumbering numbers;
static hf_error error;

static hf_sale *sale_on(hf_venue *venue)
{
    return open_sale((hf_sale_options){.venue = venue,
                                       .tariffs = (const hf_tariff[]){{0}, {0}},
                                       .tariff_count = 2,
                                       .max_expired = 8});
}

/* Stalls 0 to 19, then two pools. */
static hf_sale *plain_sale(void)
{
    return sale_on(MAP(SEATED("Stalls", "A", 20), POOLED("Pit", "Standing", 10),
                       POOLED("Lawn", "Standing", 100)));
}

/* Takes over the venue. On HF_OK the loaded sale replaces *sale. */
static hf_status move_to(hf_sale **sale, hf_venue *venue, uint64_t downtime_ms)
{
    hf_image image = save(*sale);
    hf_sale *loaded = NULL;
    hf_renumbering_free(&numbers);
    const hf_load_options options = {
        .venue = venue, .renumbering = &numbers, .downtime_ms = downtime_ms};
    const hf_status answer = try_load(image, options, &loaded, &error);
    cr_assert_eq(answer == HF_OK, loaded != NULL);
    hf_venue_destroy(venue);
    hf_image_free(&image);
    if (loaded) {
        close_sale(*sale);
        *sale = loaded;
    }
    return answer;
}

static void finish(hf_sale *sale)
{
    hf_renumbering_free(&numbers);
    close_sale(sale);
}

/* The stalls become area 3 with seats 5 to 34, the lawn area 0, and the pit area 2. */
static hf_venue *shuffled(void)
{
    return MAP(POOLED("Lawn", "Standing", 200), SEATED("Circle", "B", 5),
               POOLED("Pit", "Standing", 20), SEATED("Stalls", "A", 30));
}

static void expect_lines(hf_sale *sale, hf_hold_id id, const hf_change *wanted)
{
    hf_hold hold;
    hf_line lines[MOST_LINES];
    cr_assert_eq(id ? hf_sale_inspect(sale, id, &hold, lines, MOST_LINES)
                    : hf_sale_take_expired(sale, &hold, lines, MOST_LINES),
                 HF_OK);
    cr_assert_eq(hold.line_count, wanted->line_count);
    cr_assert(!hold.line_count ||
              memcmp(lines, wanted->lines, hold.line_count * sizeof *lines) == 0);
}

static hf_seat_state state_of(const hf_sale *sale, uint32_t seat)
{
    uint8_t state;
    cr_assert_eq(hf_sale_seat_states(sale, seat, 1, &state), HF_OK);
    return state;
}

Test(edited, holds_blocks_and_notices_follow_their_names)
{
    hf_sale *sale = plain_sale();
    held(sale, ASK(1, 0, SEAT(7), POOL(LAWN, 1)));
    pass_ms(TTL);
    cr_assert_eq(hf_sale_sweep(sale, 1), 1);
    const hf_hold_id id = bought(sale, ASK(1, 0, SEAT(19), POOL(PIT, 2), SEAT(0))).id;
    cr_assert_eq(hf_sale_block(sale, 3), HF_OK);
    cr_assert_eq(move_to(&sale, shuffled(), 0), HF_OK);
    cr_assert(numbers.seat_count == 20 && numbers.area_count == 3 && numbers.category_count == 2);
    for (uint32_t seat = 0; seat < 20; seat++)
        cr_assert_eq(numbers.seats[seat], seat + 5);
    cr_assert(numbers.areas[STALLS] == 3 && numbers.areas[PIT] == 2 && numbers.areas[LAWN] == 0);
    cr_assert(numbers.categories[0] == 2 && numbers.categories[1] == 0);
    expect_lines(sale, id, &(hf_change){LINES(SEAT(24), POOL(2, 2), SEAT(5))});
    expect_lines(sale, 0, &(hf_change){LINES(SEAT(12), POOL(0, 1))});
    cr_assert(state_of(sale, 3) == HF_SEAT_FREE && state_of(sale, 8) == HF_SEAT_BLOCKED);
    finish(sale);
}

Test(edited, a_seat_or_pool_may_move_to_another_category)
{
    hf_sale *sale = plain_sale();
    const hf_hold_id id = bought(sale, ASK(1, 0, SEAT(4), POOL(PIT, 2))).id;
    cr_assert_eq(move_to(&sale, MAP(POOLED("Pit", "Cheap", 10), SEATED("Stalls", "Dear", 20)), 0),
                 HF_OK);
    expect_lines(sale, id, &(hf_change){LINES(SEAT(4), POOL(0, 2))});
    cr_assert(numbers.categories[0] == HF_NO_NUMBER && numbers.areas[LAWN] == HF_NO_NUMBER);
    finish(sale);
}

Test(edited, a_missing_seat_or_pool_that_is_held_or_sold_is_named)
{
    hf_sale *sale = plain_sale();
    bought(sale, ASK(1, 0, SEAT(12)));
    held(sale, ASK(1, 0, POOL(LAWN, 1)));
    cr_assert_eq(move_to(&sale, MAP(SEATED("Stalls", "A", 12), POOLED("Lawn", "Standing", 9)), 0),
                 HF_NOT_FOUND);
    cr_assert_str_eq(error.message, "seat \"3\" in row \"B\" of section \"Stalls\" (category "
                                    "\"A\") is sold, but the new seat map lacks it");
    cr_assert_eq(move_to(&sale, MAP(SEATED("Stalls", "A", 20), SEATED("Lawn", "Standing", 9)), 0),
                 HF_NOT_FOUND);
    cr_assert_str_eq(
        error.message,
        "pool \"Lawn\" (category \"Standing\") is held, but the new seat map lacks it");
    finish(sale);
}

Test(edited, the_cause_fits_beside_the_longest_names)
{
    char name[HF_VENUE_MAX_NAME + 1] = {0};
    memset(name, 'x', HF_VENUE_MAX_NAME);
    hf_venue *venue = MAP(SEATED(name, name, 0));
    cr_assert_eq(hf_venue_add_row(venue, &(hf_row){0, name, 1, &(hf_place){.label = name}}, NULL),
                 HF_OK);
    hf_sale *sale = sale_on(venue);
    bought(sale, ASK(1, 0, SEAT(0)));
    cr_assert_eq(move_to(&sale, shuffled(), 0), HF_NOT_FOUND);
    cr_assert(strstr(error.message, "the new seat map lacks it"));
    finish(sale);
}

Test(edited, a_long_name_is_cut_between_characters)
{
    /* The label's 30th and 31st bytes are one character. */
    const hf_place place = {.label = "1ПартерПартерПартер"};
    hf_venue *venue = MAP(SEATED("Stalls", "A", 0));
    cr_assert_eq(hf_venue_add_row(venue, &(hf_row){0, "A", 1, &place}, NULL), HF_OK);
    hf_sale *sale = sale_on(venue);
    bought(sale, ASK(1, 0, SEAT(0)));
    cr_assert_eq(move_to(&sale, shuffled(), 0), HF_NOT_FOUND);
    cr_assert(strstr(error.message, "seat \"1ПартерПартерПа\" in row"), "%s", error.message);
    finish(sale);
}

Test(edited, what_is_neither_held_nor_sold_may_go)
{
    hf_sale *sale = plain_sale();
    held(sale, ASK(1, 0, SEAT(15), SEAT(1)));
    pass_ms(TTL);
    cr_assert_eq(hf_sale_sweep(sale, 1), 1);
    held(sale, ASK(2, 5, SEAT(16), POOL(PIT, 3)));
    cr_assert(hf_sale_block(sale, 17) == HF_OK &&
              hf_sale_set_limit(sale, HF_SCOPE_AREA, PIT, 4) == HF_OK);
    cr_assert_eq(move_to(&sale, MAP(SEATED("Stalls", "A", 10)), TTL - 1), HF_NOT_FOUND);
    cr_assert_eq(move_to(&sale, MAP(SEATED("Stalls", "A", 10)), TTL), HF_OK);
    cr_assert(numbers.dropped_blocks == 1 && numbers.dropped_limits == 1 &&
              numbers.dropped_lines == 3);
    expect_lines(sale, 0, &(hf_change){LINES(SEAT(1))});
    expect_lines(sale, 0, &(hf_change){0});
    finish(sale);
}

Test(edited, a_pool_takes_its_new_size_unless_its_limit_was_set)
{
    hf_sale *sale = plain_sale();
    cr_assert_eq(hf_sale_set_limit(sale, HF_SCOPE_AREA, PIT, 4), HF_OK);
    bought(sale, ASK(1, 0, POOL(LAWN, 60)));
    cr_assert_eq(move_to(&sale,
                         MAP(SEATED("Stalls", "A", 20), POOLED("Pit", "Standing", 11),
                             POOLED("Lawn", "Standing", 50)),
                         0),
                 HF_OK);
    cr_assert(limit_of(sale, HF_SCOPE_AREA, PIT) == 4 && limit_of(sale, HF_SCOPE_AREA, LAWN) == 50);
    cr_assert(numbers.seats[19] == 19 && numbers.areas[LAWN] == LAWN);
    cr_assert_eq(move_to(&sale, shuffled(), 0), HF_OK);
    cr_assert(limit_of(sale, HF_SCOPE_AREA, 2) == 4 && limit_of(sale, HF_SCOPE_AREA, 0) == 200);
    finish(sale);
}

static uint32_t max_holds_on(hf_sale **sale, uint32_t units)
{
    hf_sale_settings settings;
    cr_assert_eq(move_to(sale, MAP(POOLED("Field", "", units)), 0), HF_OK);
    cr_assert_eq(hf_sale_get_settings(*sale, &settings), HF_OK);
    return settings.max_holds;
}

Test(edited, only_a_default_max_holds_grows_with_the_map)
{
    hf_sale *sale = plain_sale();
    cr_assert_eq(max_holds_on(&sale, 1), 130 + 4096);
    cr_assert_eq(max_holds_on(&sale, 9000), 9000 + 4096);
    finish(sale);
    sale = open_sale((hf_sale_options){.max_holds = 5});
    cr_assert_eq(max_holds_on(&sale, 9000), 5);
    finish(sale);
}

Test(edited, a_name_that_is_there_twice_is_never_guessed)
{
    hf_sale *sale = plain_sale();
    cr_assert_eq(hf_sale_block(sale, 0), HF_OK);
    cr_assert_eq(move_to(&sale, MAP(SEATED("Stalls", "B", 10), SEATED("Stalls", "C", 10)), 0),
                 HF_NOT_FOUND);
    cr_assert(strstr(error.message, "is blocked, but its name is ambiguous"));
    cr_assert_eq(move_to(&sale, MAP(SEATED("Stalls", "B", 10), SEATED("Stalls", "A", 10)), 0),
                 HF_OK);
    cr_assert_eq(state_of(sale, 10), HF_SEAT_BLOCKED);
    /* Category A's seats go, and must not land on category B's. */
    cr_assert_eq(move_to(&sale, MAP(SEATED("Stalls", "B", 10)), 0), HF_OK);
    cr_assert(numbers.dropped_blocks == 1 && numbers.seats[10] == HF_NO_NUMBER &&
              numbers.seats[0] == 0);
    finish(sale);

    sale = sale_on(MAP(POOLED("Pit", "", 5), POOLED("Pit", "", 5)));
    const hf_hold_id id = bought(sale, ASK(1, 0, POOL(1, 1))).id;
    cr_assert_eq(move_to(&sale, MAP(POOLED("Pit", "", 6), POOLED("Pit", "", 6)), 0), HF_OK);
    cr_assert_eq(move_to(&sale, MAP(POOLED("Pit", "", 6)), 0), HF_NOT_FOUND);
    cr_assert_eq(hf_sale_cancel(sale, id, 1), HF_OK);
    cr_assert_eq(move_to(&sale, MAP(POOLED("Pit", "", 6)), 0), HF_OK);
    cr_assert(numbers.areas[0] == HF_NO_NUMBER && numbers.areas[1] == HF_NO_NUMBER);
    finish(sale);
}

Test(edited, a_keyed_repeat_in_the_new_numbers_gets_its_hold)
{
    const uint32_t family = HF_BESIDE_PREVIOUS | HF_MAY_SPLIT;
    const hf_request *before_and_after[][2] = {
        {ASK(1, 1, SEAT(19), POOL(PIT, 2)), ASK(1, 1, SEAT(24), POOL(2, 2))},
        {ASK(1, 2, {HF_LINE_BEST, STALLS, 3, 0, 0}), ASK(1, 2, {HF_LINE_BEST, 3, 3, 0, 0})},
        {ASK(1, 3, {HF_LINE_BEST, HF_ANY_AREA, 2, 0, 0}, POOL(LAWN, 1)),
         ASK(1, 3, {HF_LINE_BEST, HF_ANY_AREA, 2, 0, 0}, POOL(0, 1))},
        {ASK(1, 4, {HF_LINE_POOL_IN_CATEGORY, 1, 2, 0, 0}),
         ASK(1, 4, {HF_LINE_POOL_IN_CATEGORY, 0, 2, 0, 0})},
        {ASK(1, 5, {HF_LINE_BEST_IN_CATEGORY, 0, 2, 0, HF_MAY_SPLIT},
             {HF_LINE_BEST_IN_CATEGORY, 0, 1, 1, family}),
         ASK(1, 5, {HF_LINE_BEST_IN_CATEGORY, 2, 2, 0, HF_MAY_SPLIT},
             {HF_LINE_BEST_IN_CATEGORY, 2, 1, 1, family})},
        {ASK(1, 6, {HF_LINE_BEST, STALLS, 2, 0, HF_PACK}),
         ASK(1, 6, {HF_LINE_BEST, 3, 2, 0, HF_PACK})},
    };
    hf_sale *sale = plain_sale();
    hf_hold_id ids[6];
    for (size_t i = 0; i < 6; i++)
        ids[i] = (i % 2 ? bought : held)(sale, before_and_after[i][0]).id;
    cr_assert_eq(move_to(&sale, shuffled(), 0), HF_OK);
    for (size_t i = 0; i < 6; i++)
        cr_assert_eq((i % 2 ? bought : held)(sale, before_and_after[i][1]).id, ids[i]);
    cr_assert_eq(hf_sale_hold(sale, ASK(1, 1, SEAT(19), POOL(2, 2)), &(hf_hold){0}, NULL),
                 HF_KEY_CONFLICT);
    finish(sale);
}

Test(edited, the_key_of_an_amended_hold_makes_no_second_hold)
{
    hf_sale *sale = plain_sale();
    hf_hold hold = held(sale, ASK(1, 1, SEAT(0)));
    cr_assert_eq(hf_sale_amend(sale, &(hf_change){hold.id, 1, LINES(SEAT(1))}, &hold, NULL), HF_OK);
    cr_assert_eq(move_to(&sale, shuffled(), 0), HF_OK);
    cr_assert_eq(held(sale, ASK(1, 1, SEAT(0))).id, hold.id);
    cr_assert_eq(hf_sale_hold(sale, ASK(1, 1, SEAT(5)), &hold, NULL), HF_KEY_CONFLICT);
    finish(sale);
}

Test(edited, channels_and_waiting_parties_follow_their_names)
{
    hf_sale *sale = open_sale(
        (hf_sale_options){.venue = MAP(SEATED("Stalls", "A", 40), POOLED("Pit", "Standing", 10),
                                       POOLED("Lawn", "Standing", 100), SEATED("Gods", "C", 4)),
                          .max_expired = 8,
                          .max_waiting_lists = 8});
    cr_assert(hf_sale_assign(sale, 1, 7) == HF_OK && hf_sale_assign(sale, 39, 7) == HF_OK);
    const hf_line before_and_after[][2] = {
        {POOL(PIT, 2), POOL(2, 2)},
        {{HF_LINE_BEST, STALLS, 3, 0, HF_PACK}, {HF_LINE_BEST, 3, 3, 0, HF_PACK}},
        {{HF_LINE_BEST, HF_ANY_AREA, 1, 0, 0}, {HF_LINE_BEST, HF_ANY_AREA, 1, 0, 0}},
        {{HF_LINE_POOL_IN_CATEGORY, 1, 2, 0, 0}, {HF_LINE_POOL_IN_CATEGORY, 0, 2, 0, 0}},
        {{HF_LINE_BEST, 3, 1, 0, 0}},
    };
    hf_hold entries[5], hold;
    for (uint32_t i = 0; i < 5; i++)
        cr_assert_eq(hf_sale_join(sale, ASK(1, i + 1, before_and_after[i][0]), &entries[i], NULL),
                     HF_OK);
    cr_assert_eq(move_to(&sale, shuffled(), 0), HF_OK);
    cr_assert(numbers.dropped_channels == 1 && numbers.dropped_entries == 1);
    uint8_t channels[2];
    cr_assert_eq(hf_sale_seat_channels(sale, 5, 2, channels), HF_OK);
    cr_assert(channels[0] == 0 && channels[1] == 7);
    cr_assert(hf_sale_take_expired(sale, &hold, NULL, 0) == HF_OK && hold.id == entries[4].id);
    for (uint32_t i = 0; i < 4; i++) {
        cr_assert_eq(hf_sale_join(sale, ASK(1, i + 1, before_and_after[i][1]), &hold, NULL), HF_OK);
        cr_assert(hold.repeat && hold.id == entries[i].id);
        cr_assert(hf_sale_offer(sale, TTL, &hold, NULL, 0) == HF_OK && hold.key == entries[i].id);
    }
    finish(sale);
}
