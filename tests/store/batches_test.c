/* Reading batches back, and marks. */
#include "store/disk.h"
#include "store/support.h"

#include <criterion/criterion.h>
#include <poll.h>

TestSuite(batches, .init = enter_scratch, .fini = leave_scratch);

/* Batch n then sells seat n. */
static void sell_in_batches(hf_store *store, uint32_t first, uint32_t last)
{
    for (uint32_t seat = first; seat <= last; seat++) {
        take_seat(find_sale(store, "gig"), seat, 0);
        OK(hf_store_sync(store, NULL));
    }
}

static hf_status read_and_check(hf_store *store, uint32_t number, const hf_sale *sale)
{
    hf_store_batch *batch;
    const hf_status status = hf_store_read_batch(store, number, &batch, NULL);
    if (status != HF_OK)
        return status;
    hf_store_batch_info info;
    hf_feed_entry entry;
    const char *name;
    OK(hf_store_get_batch_info(batch, &info));
    OK(hf_store_next_entry(batch, &entry, &name));
    cr_assert(info.number == number && info.count == 1 && entry.kind == HF_FEED_HOLD);
    cr_assert(entry.sale == sale && entry.lines[0].id == number);
    cr_assert_str_eq(name, "gig");
    cr_assert_eq(hf_store_next_entry(batch, &entry, NULL), HF_NOT_FOUND);
    hf_store_free_batch(batch);
    return HF_OK;
}

Test(batches, outlast_restarts_checkpoints_and_their_sale_until_acknowledged)
{
    const hf_store_options options = {.checkpoint_bytes = 1, .keep_bytes = 1 << 20};
    hf_store *store = open_on_tick(options);
    add_sale(store, "gig", (hf_sale_options){0});
    sell_in_batches(store, 1, 20);
    OK(hf_store_close(store, NULL));

    store = open_on_tick(options);
    sell_in_batches(store, 21, 30);
    for (uint32_t number = 1; number <= 30; number++)
        OK(read_and_check(store, number, find_sale(store, "gig")));
    cr_assert_eq(read_and_check(store, 31, NULL), HF_NOT_FOUND);
    cr_assert_eq(hf_store_acknowledge(store, 31), HF_INVALID);
    OK(hf_store_acknowledge(store, 25));
    OK(hf_store_remove_sale(store, "gig", NULL));
    add_sale(store, "gig", (hf_sale_options){0});
    OK(hf_store_close(store, NULL));
    cr_assert_eq(query(STORE_FILE, "SELECT count(*) FROM holdfast_batches"), 5);

    store = open_on_tick(options);
    cr_assert_eq(stats_of(store).first_batch, 26);
    cr_assert_eq(read_and_check(store, 25, NULL), HF_GONE);
    OK(read_and_check(store, 26, NULL));
    OK(hf_store_close(store, NULL));
}

Test(batches, past_the_size_to_keep_are_gone_and_numbers_go_on_when_none_is_kept)
{
    hf_store *store = open_on_tick((hf_store_options){.checkpoint_bytes = 1, .keep_bytes = 1000});
    add_sale(store, "gig", (hf_sale_options){0});
    sell_in_batches(store, 1, 150);
    OK(hf_store_close(store, NULL));
    cr_assert_geq(query(STORE_FILE, "SELECT sum(length(data)) FROM holdfast_batches"), 1000);

    store = open_on_tick((hf_store_options){.checkpoint_bytes = 1});
    const uint32_t first = (uint32_t)stats_of(store).first_batch;
    cr_assert_gt(first, 1);
    cr_assert_eq(read_and_check(store, first - 1, NULL), HF_GONE);
    OK(read_and_check(store, first, find_sale(store, "gig")));
    OK(hf_store_remove_sale(store, "gig", NULL));
    OK(hf_store_close(store, NULL));
    cr_assert_eq(query(STORE_FILE, "SELECT count(*) FROM holdfast_batches"), 0);

    store = open_on_tick((hf_store_options){0});
    hf_sale *sale = add_sale(store, "gig", (hf_sale_options){0});
    sell_in_batches(store, 151, 151);
    OK(read_and_check(store, 151, sale));
    OK(hf_store_close(store, NULL));
}

static bool is_readable(int descriptor, int timeout_ms)
{
    return poll(&(struct pollfd){descriptor, POLLIN}, 1, timeout_ms) == 1;
}

/* As an event loop would. */
static hf_status await_mark(hf_store *store, int descriptor, uint64_t mark)
{
    hf_status status;
    do {
        cr_assert(is_readable(descriptor, 60000));
        for (char bytes[64]; read(descriptor, bytes, sizeof bytes) > 0;)
            continue;
    } while ((status = hf_store_poll(store, mark, NULL)) == HF_BUSY);
    return status;
}

Test(batches, a_mark_waits_for_no_disk_and_a_commit_under_way_does_not_satisfy_it)
{
    hf_store *store = open_on_tick((hf_store_options){.flush_ms = NEVER_FLUSH});
    hf_sale *sale = add_sale(store, "gig", (hf_sale_options){0});
    int mine, other;
    uint64_t first, second;
    OK(hf_store_watch(store, &mine, NULL));
    OK(hf_store_watch(store, &other, NULL));

    disk_set_fault(DISK_STALLS);
    take_seat(sale, 1, 0);
    OK(hf_store_mark(store, &first));
    AWAIT(disk_is_stalled());
    take_seat(sale, 2, 0);
    OK(hf_store_mark(store, &second));
    cr_assert(second > first && !is_readable(mine, 0));
    cr_assert_eq(hf_store_poll(store, first, NULL), HF_BUSY);
    cr_assert_eq(read_and_check(store, 1, sale), HF_NOT_FOUND);

    disk_set_fault(DISK_WORKS);
    OK(await_mark(store, mine, second));
    OK(read_and_check(store, 2, sale));
    OK(await_mark(store, other, first));
    OK(hf_store_unwatch(store, other));
    cr_assert_eq(hf_store_unwatch(store, other), HF_NOT_FOUND);

    /* With nothing to write, and with a disk that fails, the loop still hears. */
    OK(hf_store_mark(store, &first));
    OK(await_mark(store, mine, first));
    disk_set_fault(DISK_FAILS_WRITES);
    take_seat(sale, 3, 0);
    OK(hf_store_mark(store, &second));
    cr_assert_eq(await_mark(store, mine, second), HF_IO);
    OK(hf_store_poll(store, first, NULL));
    disk_set_fault(DISK_WORKS);
    OK(hf_store_sync(store, NULL));
    OK(await_mark(store, mine, second));
    OK(hf_store_close(store, NULL));
}
