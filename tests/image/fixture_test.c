/* An image that a release wrote loads, whole, in every later one. Never rewrite the fixture. */
#include "image/support.h"

#include <criterion/criterion.h>

static void expect_hold(hf_sale *sale, hf_hold_id id, hf_hold wanted, const hf_change *cart)
{
    hf_hold hold;
    hf_line lines[MOST_LINES];
    cr_assert_eq(wanted.state == HF_HOLD_EXPIRED
                     ? hf_sale_take_expired(sale, &hold, lines, MOST_LINES)
                     : hf_sale_inspect(sale, id, &hold, lines, MOST_LINES),
                 HF_OK);
    wanted.id = id;
    wanted.line_count = cart->line_count;
    wanted.request_digest = hold.request_digest;
    wanted.venue_fingerprint = UINT64_C(0x805e964edf9cf927);
    cr_assert(same_hold(hold, wanted), "the hold of buyer %d", (int)wanted.buyer);
    cr_assert(!cart->line_count ||
              memcmp(lines, cart->lines, cart->line_count * sizeof *lines) == 0);
}

static hf_sale *load_fixture(void)
{
    hf_image image = read_fixture();
    hf_sale *sale = load(image, (hf_load_options){0});
    hf_image_free(&image);
    return sale;
}

Test(fixture, has_its_holds_notices_and_keys)
{
    hf_sale *sale = load_fixture();
    expect_hold(sale, UINT64_C(0x77508cc59e000000),
                (hf_hold){0, HF_HOLD_EXPIRED, 1, .buyer = 1, .key = 11, .age_ms = 121000},
                &(hf_change){LINES(SEAT(0), POOL(PIT, 2))});
    expect_hold(sale, UINT64_C(0x77508cc59f000000),
                (hf_hold){0, HF_HOLD_EXPIRED, 1, .buyer = 2, .age_ms = 61000},
                &(hf_change){LINES(SEAT(1))});
    expect_hold(
        sale, UINT64_C(0x7f781ef1eb000001),
        (hf_hold){0, HF_HOLD_HELD, 1, .buyer = 3, .key = 33, .age_ms = 31000, .ms_left = 29000},
        &(hf_change){LINES(SEAT(0), {HF_LINE_POOL, LAWN, 3, CHILD, 0})});
    expect_hold(sale, UINT64_C(0x5021e0fe14000002),
                (hf_hold){0, HF_HOLD_SOLD, 1, .buyer = 3, .key = 34, .age_ms = 31000},
                &(hf_change){LINES(SEAT(21), SEAT(20))});
    expect_hold(
        sale, UINT64_C(0x4a8869e3bb000003),
        (hf_hold){0, HF_HOLD_HELD, 2, .buyer = 4, .age_ms = 31000, .ms_left = 29000},
        &(hf_change){LINES(SEAT(15), SEAT(10), SEAT(11), SEAT(12), SEAT(13), POOL(PIT, 1))});
    expect_hold(
        sale, UINT64_C(0x76c5b5e97f000004),
        (hf_hold){0, HF_HOLD_HELD, 2, .buyer = 5, .key = 55, .age_ms = 31000, .ms_left = 29000},
        &(hf_change){0});
    cr_assert(bought(sale, ASK(3, 34, SEAT(21), SEAT(20))).repeat);
    close_sale(sale);
}

Test(fixture, goes_on_with_the_ids_of_its_seed)
{
    hf_sale *sale = load_fixture();
    cr_assert_eq(held(sale, ASK(7, 0, SEAT(4))).id, UINT64_C(0x6673f6c915000005));
    close_sale(sale);
}

Test(fixture, has_its_settings_limits_and_blocks)
{
    hf_sale *sale = load_fixture();
    hf_sale_settings settings;
    cr_assert_eq(hf_sale_get_settings(sale, &settings), HF_OK);
    const hf_sale_settings wanted = {2, 2, 12, 10 * TTL, 50, MOST_LINES, 9, 3, 7};
    cr_assert(same_settings(settings, wanted));
    uint32_t quotas[2], count;
    cr_assert_eq(hf_sale_get_tariff(sale, CHILD, quotas, 2, &count), HF_OK);
    cr_assert(count == 2 && quotas[0] == 1 && quotas[1] == 0);
    cr_assert_eq(limit_of(sale, HF_SCOPE_SALE, 0), 90);
    cr_assert(limit_of(sale, HF_SCOPE_AREA, PIT) == 7 &&
              limit_of(sale, HF_SCOPE_AREA, LAWN) == 100);
    cr_assert(limit_of(sale, HF_SCOPE_QUOTA, 0) == 5 && limit_of(sale, HF_SCOPE_QUOTA, 1) == 2);
    uint8_t states[SEATS];
    cr_assert_eq(hf_sale_seat_states(sale, 0, SEATS, states), HF_OK);
    for (uint32_t seat = 0; seat < SEATS; seat++)
        cr_assert_eq(states[seat] == HF_SEAT_BLOCKED, seat == BLOCKED_SEAT);
    close_sale(sale);
}

Test(fixture, has_its_venue)
{
    hf_sale *sale = load_fixture();
    hf_seat_info seat;
    hf_area area;
    cr_assert_eq(hf_venue_get_seat(hf_sale_venue(sale), 22, &seat), HF_OK);
    cr_assert_str_eq(seat.section, "Loge à gauche");
    cr_assert_str_eq(seat.place.label, "iii");
    cr_assert(seat.place.rank == 2 && seat.place.aisle_before && seat.place.x == 4 &&
              seat.place.y == 2);
    cr_assert_eq(hf_venue_get_area(hf_sale_venue(sale), BOX, &area, NULL), HF_OK);
    cr_assert(area.on_request && !area.pooled && area.units == 4);
    close_sale(sale);
}

/* On a machine of either byte order. When the version rises, this moves to the new fixture. */
Test(fixture, is_what_this_release_writes)
{
    hf_image fixture = read_fixture();
    hf_sale *sale = busy_sale(7, &(busy_holds){0});
    hf_image image = save(sale);
    cr_assert(same_image(image, fixture));
    hf_image_free(&image);
    hf_image_free(&fixture);
    close_sale(sale);
}

/* The sums are those of libxxhash's XXH64. */
Test(fixture, the_checksum_is_xxh64)
{
    const char text[] =
        "A hold keeps its seats until it is confirmed, is released, or lapses unpaid for.";
    const struct {
        size_t size;
        uint64_t sum;
    } known[] = {
        {0, UINT64_C(0xef46db3751d8e999)},  {3, UINT64_C(0x0f6df7a04ced8257)},
        {4, UINT64_C(0x419809a8d35e1ed2)},  {31, UINT64_C(0x5579e1f62e07f4a4)},
        {32, UINT64_C(0xb01677319b24b113)}, {79, UINT64_C(0x045c8e80df19b3e6)},
    };
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        cr_expect_eq(checksum_of(text, known[i].size), known[i].sum, "of %zu bytes", known[i].size);
}
