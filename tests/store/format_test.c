/* fixtures/version-1.db must open in every release, so never write it again. It was made by
 * fill_fixture, with HOLDFAST_WRITE_FIXTURE set to its path. */
#include "store/support.h"

#include <criterion/criterion.h>

TestSuite(format, .init = enter_scratch, .fini = leave_scratch);

static const hf_line cart_lines[] = {{HF_LINE_SEAT, 14, 1, 1}, {HF_LINE_POOL, POOL, 300, 0}};
static const hf_request cart = {.buyer = UINT64_MAX, .key = 1234567, 60000, cart_lines, 2};

/* Half of it is in a checkpoint, and half in batches. */
static void fill_fixture(const char *path)
{
    hf_store_options options = {
        .path = path, .flush_ms = NEVER_FLUSH, .checkpoint_bytes = 1, .keep_bytes = 1 << 20};
    hf_store *store = open_on_tick(options);
    hf_sale *sale = add_sale(store, "gig", (hf_sale_options){.max_expired = 4, .buyer_limit = 400});
    hf_hold hold;
    OK(hf_sale_hold(sale, &cart, &hold, NULL));
    const hf_hold_id refunded = take_seat(sale, 0, 0);
    take_seat(sale, 1, 0);
    take_seat(sale, 2, 500);
    OK(hf_sale_block(sale, 3));
    hf_tick_set(&tick, 1000);
    CHECK(hf_sale_sweep(sale, 9) == 1);
    OK(hf_store_close(store, NULL));

    options.checkpoint_bytes = 0;
    store = open_on_tick(options);
    take_seat(add_sale(store, "removed", (hf_sale_options){0}), 0, 0);
    OK(hf_store_remove_sale(store, "removed", NULL));
    sale = find_sale(store, "gig");
    OK(hf_sale_cancel(sale, refunded, 1));
    OK(hf_sale_renew(sale, hold.id, 90000, NULL));
    OK(hf_sale_set_limit(sale, HF_SCOPE_QUOTA, 0, 40));
    hf_tick_set(&tick, 3000);
    OK(hf_store_close(store, NULL));
}

static void check_fixture(void)
{
    hf_store *store = open_on_tick((hf_store_options){.keep_bytes = 1 << 20});
    hf_sale *sale = find_sale(store, "gig");
    cr_assert_eq(hf_store_find_sale(store, "removed", &sale), HF_NOT_FOUND);
    hf_hold hold;
    OK(hf_sale_hold(sale, &cart, &hold, NULL));
    cr_assert(hold.repeat && hold.age_ms == 3000 && hold.ms_left == 88000);
    uint8_t states[4];
    OK(hf_sale_seat_states(sale, 0, 4, states));
    cr_assert(states[0] == HF_SEAT_FREE && states[1] == HF_SEAT_SOLD);
    cr_assert(states[2] == HF_SEAT_FREE && states[3] == HF_SEAT_BLOCKED);
    hf_count quota;
    OK(hf_sale_count(sale, HF_SCOPE_QUOTA, 0, &quota));
    cr_assert(quota.limit == 40 && quota.held == 1 && count_of(sale).held == 301);

    hf_store_batch *batch;
    hf_feed_entry entry;
    const char *name;
    cr_assert(stats_of(store).first_batch == 1 && stats_of(store).last_batch == 3);
    OK(hf_store_read_batch(store, 2, &batch, NULL));
    OK(hf_store_next_entry(batch, &entry, &name));
    cr_assert(entry.kind == HF_FEED_HOLD && entry.hold.buyer == 7 && !entry.sale);
    cr_assert_str_eq(name, "removed");
    hf_store_free_batch(batch);

    hf_line line;
    OK(hf_sale_take_expired(sale, &hold, &line, 1));
    cr_assert_eq(line.id, 2);
    OK(hf_store_close(store, NULL));
}

Test(format, version_1_opens_whole)
{
    copy_file(SOURCE_DIR "/tests/store/fixtures/version-1.db", STORE_FILE);
    check_fixture();
}

Test(format, the_same_calls_still_make_what_the_fixture_has)
{
    fill_fixture(STORE_FILE);
    const char *keep_at = getenv("HOLDFAST_WRITE_FIXTURE");
    if (keep_at)
        copy_file(STORE_FILE, keep_at);
    check_fixture();
}
