/* Every kind of call at once: sales that sync or mark, a reader, backups, checkpoints in several
 * parts, and sales that come and go. */
#include "store/disk.h"
#include "store/support.h"

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>

enum {
    SELLERS = 6,
    SYNCS = 150, /* of each */
    SALES_A_SYNC = 40,
    TOTAL = SELLERS * SYNCS * SALES_A_SYNC,
};

static hf_store *store;
static _Atomic uint32_t acknowledged;

static void wait_as_a_loop(int descriptor)
{
    uint64_t mark;
    OK(hf_store_mark(store, &mark));
    hf_status status;
    while ((status = hf_store_poll(store, mark, NULL)) == HF_BUSY) {
        CHECK(poll(&(struct pollfd){descriptor, POLLIN}, 1, 60000) == 1);
        for (char bytes[64]; read(descriptor, bytes, sizeof bytes) > 0;)
            continue;
    }
    OK(status);
}

static void *sell(void *uses_marks)
{
    hf_sale *sale = find_sale(store, "gig");
    int descriptor;
    OK(hf_store_watch(store, &descriptor, NULL));
    for (int i = 0; i < SYNCS; i++) {
        for (int j = 0; j < SALES_A_SYNC; j++)
            take_unit(sale, 0);
        if (uses_marks)
            wait_as_a_loop(descriptor);
        else
            OK(hf_store_sync(store, NULL));
        acknowledged += SALES_A_SYNC;
    }
    OK(hf_store_unwatch(store, descriptor));
    return NULL;
}

static void *read_batches(void *unused)
{
    const hf_sale *gig = find_sale(store, "gig");
    for (uint64_t number = 1, seen = 0; seen < TOTAL; number++) {
        hf_store_batch *batch;
        hf_status status;
        AWAIT((status = hf_store_read_batch(store, number, &batch, NULL)) != HF_NOT_FOUND);
        OK(status);
        for (hf_feed_entry entry; hf_store_next_entry(batch, &entry, NULL) == HF_OK;)
            seen += entry.sale == gig;
        hf_store_free_batch(batch);
        OK(hf_store_acknowledge(store, number));
        CHECK(seen <= TOTAL);
    }
    return NULL;
}

static void *add_and_remove(void *unused)
{
    while (acknowledged < TOTAL) {
        take_seat(add_sale(store, "pop-up", (hf_sale_options){0}), 0, 0);
        OK(hf_store_remove_sale(store, "pop-up", NULL));
    }
    return NULL;
}

static void check_a_backup(void)
{
    const uint32_t before = acknowledged;
    OK(hf_store_backup(store, "copy.db", NULL));
    hf_store *copy = open_on_tick((hf_store_options){.path = "copy.db"});
    CHECK(count_of(find_sale(copy, "gig")).sold >= before);
    OK(hf_sale_audit(find_sale(copy, "gig"), NULL));
    OK(hf_store_close(copy, NULL));
}

static void *sync_one_sale(void *started)
{
    take_unit(find_sale(store, "gig"), 0);
    ++*(_Atomic int *)started;
    OK(hf_store_sync(store, NULL));
    return NULL;
}

/* While one commit is stuck, selling goes on, and those who sync meanwhile share the next. */
static void check_that_commits_are_shared(void)
{
    pthread_t threads[SELLERS];
    _Atomic int started = 0;
    const uint64_t before = stats_of(store).last_batch;
    disk_set_fault(DISK_STALLS);
    for (int i = 0; i < SELLERS; i++) {
        CHECK(pthread_create(&threads[i], NULL, sync_one_sale, &started) == 0);
        AWAIT(started > i && disk_is_stalled());
    }
    disk_set_fault(DISK_WORKS);
    for (int i = 0; i < SELLERS; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    CHECK(stats_of(store).last_batch - before <= 2);
}

int main(void)
{
    enter_scratch();
    store = open_on_tick((hf_store_options){.checkpoint_bytes = 50000, .keep_bytes = UINT64_MAX});
    add_sale(store, "gig", (hf_sale_options){.max_holds = 2 * TOTAL});
    pthread_t threads[SELLERS + 2];
    for (int i = 0; i < SELLERS; i++)
        CHECK(pthread_create(&threads[i], NULL, sell, i % 2 ? &store : NULL) == 0);
    CHECK(pthread_create(&threads[SELLERS], NULL, read_batches, NULL) == 0);
    CHECK(pthread_create(&threads[SELLERS + 1], NULL, add_and_remove, NULL) == 0);
    do
        check_a_backup();
    while (acknowledged < TOTAL);
    for (int i = 0; i < SELLERS + 2; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    CHECK(stats_of(store).checkpoints > 0 && stats_of(store).failed_commits == 0);
    check_that_commits_are_shared();

    const uint64_t before = digest_of(store);
    OK(hf_store_close(store, NULL));
    store = open_on_tick((hf_store_options){0});
    CHECK(digest_of(store) == before && count_of(find_sale(store, "gig")).sold == TOTAL + SELLERS);
    OK(hf_store_close(store, NULL));
    leave_scratch();
    return 0;
}
