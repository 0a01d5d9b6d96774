/* Channels, the waiting list, moves, restocks and bundles, over restarts. */
#include "store/support.h"

#include <criterion/criterion.h>
#include <holdfast/image.h>

TestSuite(steps, .init = enter_scratch, .fini = leave_scratch);

enum {
    TTL = 60000,
    MEMBER = 1, /* a tariff */
    FAN_CLUB = 3,
    CLOSED = 4,
    NIGHTS = 3,
};

static const char *const nights[NIGHTS] = {"friday", "saturday", "sunday"};
static const hf_tariff tariffs[] = {{0}, [MEMBER] = {.buyer_limit = 1, .channels = 1 << FAN_CLUB}};
static const hf_sale_options ruled = {.tariffs = tariffs,
                                      .max_expired = 1,
                                      .index_buyers = true,
                                      .max_waiting_lists = 2,
                                      .strict_waiting = true};
static const hf_store_options by_hand = {.flush_ms = NEVER_FLUSH, .keep_bytes = 1 << 20};

static hf_store *open_with_nights(hf_store_options options)
{
    hf_store *store = open_on_tick(options);
    for (int i = 0; i < NIGHTS; i++)
        add_sale(store, nights[i], ruled);
    return store;
}

static void hold_bundle(hf_store *store, uint32_t seat, hf_hold out[NIGHTS])
{
    const hf_line line = {HF_LINE_SEAT, seat, 1};
    hf_part parts[NIGHTS];
    for (int i = 0; i < NIGHTS; i++)
        parts[i] = (hf_part){find_sale(store, nights[i]), &line, 1};
    OK(hf_group_hold(hf_store_group(store), &(hf_bundle){7, 0, TTL, parts, NIGHTS}, out, NULL));
}

static hf_hold_id join(hf_sale *sale, uint64_t buyer, uint32_t units)
{
    hf_hold entry;
    OK(hf_sale_join(sale, &(hf_request){buyer, 0, TTL, &(hf_line){HF_LINE_POOL, POOL, units}, 1},
                    &entry, NULL));
    return entry.id;
}

/* Every kind of entry that these calls can give. Friday's pool is sold out, and buyers 2 and 3 wait
 * for it. */
static void fill(hf_store *store, hf_hold_id *pool_hold, hf_hold held[NIGHTS])
{
    hf_sale *sale = find_sale(store, nights[0]);
    hf_hold other[NIGHTS];
    hold_bundle(store, 0, held);
    hold_bundle(store, 1, other);
    OK(hf_sale_confirm(sale, other[0].id, 1, NULL));
    OK(hf_sale_move(sale, &(hf_move){other[0].id, 1, .buyer = 8}, 1, other, NULL));
    hold_bundle(store, 2, other);
    OK(hf_sale_release(sale, other[0].id, 1));
    OK(hf_sale_assign(sale, 10, FAN_CLUB));
    OK(hf_sale_assign(sale, 11, CLOSED));
    OK(hf_sale_merge_channel(sale, CLOSED, FAN_CLUB, 0));
    OK(hf_sale_merge_channel(sale, FAN_CLUB, 0, 2 * TTL));
    OK(hf_sale_consume(sale, take_seat(sale, 12, 0), 1));
    OK(hf_sale_set_limit(sale, HF_SCOPE_AREA, POOL, 2));
    OK(hf_sale_consume(sale, take_unit(sale, 0), 1));
    *pool_hold = take_unit(sale, 0);
    join(sale, 1, 1);
    join(sale, 2, 2);
    join(sale, 3, 1);
    OK(hf_sale_add_units(sale, HF_SCOPE_AREA, POOL, 1));
    OK(hf_sale_offer(sale, TTL, other, NULL, 0));
    OK(hf_store_sync(store, NULL));
}

static void check_filled(hf_store *store, hf_hold_id pool_hold, const hf_hold held[NIGHTS])
{
    hf_sale *sale = find_sale(store, nights[0]);
    hf_hold hold;
    uint32_t into, in_ms;
    OK(hf_sale_get_merge(sale, FAN_CLUB, &into, &in_ms));
    cr_assert(into == 0 && in_ms == 2 * TTL - 1000);
    cr_assert_eq(try_take(sale, (hf_line){HF_LINE_SEAT, 11, 1}, 0, &hold), HF_RESTRICTED);
    OK(try_take(sale, (hf_line){HF_LINE_SEAT, 11, 1, MEMBER}, 0, &hold));
    cr_assert_eq(try_take(sale, (hf_line){HF_LINE_SEAT, 10, 1, MEMBER}, 0, &hold), HF_OVER_LIMIT);
    OK(hf_sale_cancel(sale, pool_hold, 1));
    cr_assert_eq(hf_sale_offer(sale, TTL, &hold, NULL, 0), HF_NOT_FOUND);
    OK(hf_sale_add_units(sale, HF_SCOPE_AREA, POOL, 2));
    for (uint64_t buyer = 2; buyer <= 3; buyer++)
        cr_assert(hf_sale_offer(sale, TTL, &hold, NULL, 0) == HF_OK && hold.buyer == buyer);
    OK(hf_sale_confirm(sale, held[0].id, 1, NULL));
    for (int i = 0; i < NIGHTS; i++)
        cr_assert_eq(look_at(find_sale(store, nights[i]), held[i].id).state, HF_HOLD_SOLD);
}

Test(steps, all_comes_back_from_batches_and_from_a_checkpoint)
{
    for (int checkpoints = 0; checkpoints < 2; checkpoints++) {
        hf_store_options options = by_hand;
        options.checkpoint_bytes = checkpoints;
        (void)remove(STORE_FILE);
        hf_store *store = open_with_nights(options);
        hf_hold_id pool_hold;
        hf_hold held[NIGHTS];
        fill(store, &pool_hold, held);
        const uint64_t digest = digest_of(store);
        hf_tick_set(&tick, hf_clock_now_ms(hf_clock_tick(&tick)) + 1000);
        OK(hf_store_close(store, NULL));
        cr_assert_eq(query(STORE_FILE, "SELECT count(*) FROM holdfast_parts"), checkpoints);
        store = open_on_tick(options);
        cr_assert_eq(digest_of(store), digest);
        check_filled(store, pool_hold, held);
        OK(hf_store_close(store, NULL));
    }
}

/* fixtures/steps.db must open in every release, so never write it again. It was made here, with
 * HOLDFAST_WRITE_FIXTURE set to its path. */
Test(steps, the_fixture_opens_whole)
{
    hf_hold_id pool_hold;
    hf_hold held[NIGHTS];
    const char *keep_at = getenv("HOLDFAST_WRITE_FIXTURE");
    hf_store *store = open_on_tick(by_hand);
    for (int i = 0; i < NIGHTS; i++) {
        hf_sale_options seeded = ruled;
        seeded.seed = 1 + i;
        add_sale(store, nights[i], seeded);
    }
    fill(store, &pool_hold, held);
    hf_tick_set(&tick, 1000);
    OK(hf_store_close(store, NULL));
    if (keep_at)
        copy_file(STORE_FILE, keep_at);
    copy_file(SOURCE_DIR "/tests/store/fixtures/steps.db", "fixture.db");
    store = open_on_tick((hf_store_options){.path = "fixture.db"});
    cr_assert_eq(digest_of(store), UINT64_C(0x3421f48629eb8f77)); /* as the store was when filled */
    check_filled(store, pool_hold, held);
    OK(hf_store_close(store, NULL));
}

Test(steps, a_reader_gets_each_kind_with_its_fields)
{
    hf_store *store = open_with_nights(by_hand);
    hf_hold_id pool_hold;
    hf_hold held[NIGHTS];
    fill(store, &pool_hold, held);
    OK(hf_store_remove_sale(store, nights[2], NULL));
    hf_store_batch *batch;
    OK(hf_store_read_batch(store, 1, &batch, NULL));
    uint32_t met[HF_FEED_MERGE + 1] = {0};
    hf_sale *sales[NIGHTS] = {find_sale(store, nights[0]), find_sale(store, nights[1]), NULL};
    for (hf_feed_entry e; hf_store_next_entry(batch, &e, NULL) == HF_OK; met[e.kind]++) {
        for (int i = 0; e.kind == HF_FEED_BUNDLE && i < NIGHTS; i++)
            cr_assert(e.hold.id != held[i].id ||
                      (e.sale == sales[i] && e.next_part.sale == sales[(i + 1) % NIGHTS] &&
                       e.next_part.id == held[(i + 1) % NIGHTS].id));
        cr_assert(e.kind != HF_FEED_ASSIGN || e.channel == (e.id == 10 ? FAN_CLUB : CLOSED));
        cr_assert(e.kind != HF_FEED_MERGE || e.in_ms == (e.id == CLOSED ? 0 : 2 * TTL));
        cr_assert(e.kind != HF_FEED_CONSUME || e.hold.line_count == 1);
    }
    cr_assert(met[HF_FEED_BUNDLE] == 3 * NIGHTS && met[HF_FEED_ASSIGN] == 2);
    cr_assert(met[HF_FEED_MERGE] == 2 && met[HF_FEED_PASSED_ON] == 2 && met[HF_FEED_CONSUME] == 2);
    hf_store_free_batch(batch);
    OK(hf_store_close(store, NULL));
}

Test(steps, bundles_and_parties_that_lapsed_all_give_their_notices)
{
    hf_store *store = open_with_nights(by_hand);
    hf_hold held[NIGHTS], notice;
    hold_bundle(store, 0, held);
    for (uint64_t buyer = 1; buyer <= 2; buyer++)
        join(find_sale(store, nights[0]), buyer, 1);
    hf_tick_set(&tick, TTL);
    OK(hf_store_close(store, NULL));
    store = open_on_tick(by_hand);
    cr_assert_eq(count_of(find_sale(store, nights[0])).held, 0);
    for (int i = 0; i < NIGHTS; i++) {
        hf_sale *sale = find_sale(store, nights[i]);
        hf_sale_settings settings;
        OK(hf_sale_get_settings(sale, &settings));
        cr_assert(settings.index_buyers && settings.strict_waiting);
        int notices = 0;
        while (hf_sale_take_expired(sale, &notice, NULL, 0) == HF_OK)
            notices++;
        cr_assert_eq(notices, i ? 1 : 3);
    }
    OK(hf_store_close(store, NULL));
}

static void adopt_a_copy(hf_store *store, const char *name)
{
    hf_image image;
    hf_sale *copy;
    OK(hf_sale_save(find_sale(store, name), &image, NULL));
    OK(hf_sale_load(image.bytes, image.size, &(hf_load_options){.clock = hf_clock_tick(&tick)},
                    &copy, NULL));
    hf_image_free(&image);
    OK(hf_store_adopt_sale(store, name, copy, NULL));
}

/* The crash comes before the batch that has the releases. */
Test(steps, removing_or_replacing_a_sale_releases_its_held_bundles_even_over_a_crash)
{
    for (int adopts = 0; adopts < 2; adopts++) {
        (void)remove(STORE_FILE);
        hf_store *store = open_with_nights(by_hand);
        hf_hold held[NIGHTS], sold[NIGHTS];
        hold_bundle(store, 0, held);
        hold_bundle(store, 1, sold);
        OK(hf_sale_confirm(find_sale(store, nights[0]), sold[0].id, 1, NULL));
        if (adopts)
            adopt_a_copy(store, nights[1]);
        else
            OK(hf_store_remove_sale(store, nights[1], NULL));
        const uint64_t digest = digest_of(store);
        crash(store);
        store = open_on_tick(by_hand);
        cr_assert_eq(digest_of(store), digest);
        for (int i = 0; i < NIGHTS; i += 2 - adopts) {
            const hf_count count = count_of(find_sale(store, nights[i]));
            cr_assert(count.held == 0 && count.sold == 1);
        }
        OK(hf_store_close(store, NULL));
    }
}

Test(steps, an_adopted_sale_keeps_its_rules_channels_and_parties)
{
    hf_store *store = open_with_nights(by_hand);
    hf_hold_id pool_hold;
    hf_hold held[NIGHTS];
    fill(store, &pool_hold, held);
    OK(hf_sale_release(find_sale(store, nights[0]), held[0].id, 1));
    adopt_a_copy(store, nights[0]);
    hold_bundle(store, 0, held);
    hf_tick_set(&tick, 1000);
    OK(hf_store_close(store, NULL));
    store = open_on_tick(by_hand);
    check_filled(store, pool_hold, held);
    OK(hf_store_close(store, NULL));
}
