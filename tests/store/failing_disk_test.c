/* A disk that is full, or fails writes or syncs. */
#include "store/disk.h"
#include "store/support.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(failing_disk, .init = enter_scratch, .fini = leave_scratch);

static const disk_fault faults[] = {DISK_IS_FULL, DISK_FAILS_WRITES, DISK_FAILS_SYNCS};

Test(failing_disk, acknowledges_nothing_and_loses_nothing_once_it_works_again)
{
    const hf_store_options options = {.flush_ms = NEVER_FLUSH, .feed_bytes = 1 << 16};
    for (int i = 0; i < 3; i++) {
        hf_store *store = open_on_tick(options);
        hf_sale *sale = add_sale(store, "gig", (hf_sale_options){.max_holds = 20000});
        const hf_hold_id cart = take_seat(sale, 0, 100);
        hf_hold hold;
        hf_error error = {""};
        disk_set_fault(faults[i]);
        cr_assert_eq(hf_store_sync(store, &error), HF_IO);
        cr_assert(strstr(error.message, i == 0 ? "full" : "I/O error"), "%s", error.message);
        cr_assert_eq(hf_store_sync(store, NULL), HF_IO);
        cr_assert(stats_of(store).failing && stats_of(store).last_batch == 0);

        hf_status status;
        while ((status = try_take(sale, (hf_line){HF_LINE_POOL, POOL, 1}, 0, &hold)) == HF_OK)
            continue;
        cr_assert_eq(status, HF_BEHIND);
        OK(hf_sale_confirm(sale, cart, 1, NULL));
        cr_assert_eq(hf_store_remove_sale(store, "gig", NULL), HF_IO);
        cr_assert_eq(hf_store_backup(store, "copy.db", NULL), HF_IO);
        cr_assert_neq(access("copy.db", F_OK), 0);

        disk_set_fault(DISK_WORKS);
        OK(hf_store_sync(store, NULL));
        cr_assert_not(stats_of(store).failing);
        const uint64_t before = digest_of(store);
        crash(store);
        store = open_on_tick(options);
        cr_assert_eq(digest_of(store), before);
        OK(hf_store_close(store, NULL));
        CHECK(remove(STORE_FILE) == 0);
    }
}

Test(failing_disk, fails_an_open_a_new_sale_and_a_close_without_harm)
{
    const hf_store_options options = {.path = STORE_FILE, .flush_ms = NEVER_FLUSH};
    hf_venue *venue;
    const hf_sale_options hall = hall_options((hf_sale_options){0}, &venue);
    for (int i = 0; i < 3; i++) {
        hf_store *store;
        hf_sale *sale;
        disk_set_fault(faults[i]);
        cr_assert_eq(hf_store_open(&options, &store, NULL), HF_IO);
        disk_set_fault(DISK_WORKS);
        store = open_on_tick(options);

        disk_set_fault(faults[i]);
        cr_assert_eq(hf_store_create_sale(store, "gig", &hall, &sale, NULL), HF_IO);
        cr_assert_eq(hf_store_find_sale(store, "gig", &sale), HF_NOT_FOUND);
        disk_set_fault(DISK_WORKS);
        OK(hf_store_create_sale(store, "gig", &hall, &sale, NULL));
        const hf_hold_id synced = take_seat(sale, 0, 0);
        OK(hf_store_sync(store, NULL));

        disk_set_fault(faults[i]);
        take_seat(sale, 1, 0);
        cr_assert_eq(hf_store_close(store, NULL), HF_IO);
        cr_assert_eq(hf_store_open(&options, &store, NULL), HF_IO);
        disk_set_fault(DISK_WORKS);
        store = open_on_tick(options);
        cr_assert_eq(look_at(find_sale(store, "gig"), synced).state, HF_HOLD_SOLD);
        OK(hf_store_close(store, NULL));
        CHECK(remove(STORE_FILE) == 0);
    }
    hf_venue_destroy(venue);
}
