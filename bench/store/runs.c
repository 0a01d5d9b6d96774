#include "store/runs.h"

#include "common/hall.h"
#include "driver/clock.h"
#include "sale/calls.h"

#include <holdfast/store.h>

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#define FILE_NAME "bench.db"

enum {
    PAGE_BYTES = 4096,
    BARE_PAGES = 256,
    STORE_SEATS = 1000000,
    RIVAL_SEATS = 60000, /* it is slower to load, and sells fewer */
    SALES_A_SYNC = 8192,
    TTL_MS = 600000,
};

static const sale_calls own_calls = {.hold = hf_sale_hold, .confirm = hf_sale_confirm};

double run_bare_disk(uint32_t ms)
{
    static const char page[PAGE_BYTES] = {1};
    const int file = open(FILE_NAME, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool ok = file >= 0;
    /* Blocks that exist already are the cheapest to sync. */
    for (off_t i = 0; ok && i < BARE_PAGES; i++)
        ok = pwrite(file, page, PAGE_BYTES, i * PAGE_BYTES) == PAGE_BYTES;
    ok = ok && fsync(file) == 0;
    const double start = stopwatch_seconds();
    off_t commits = 0;
    for (; ok && stopwatch_seconds() - start < ms / 1e3; commits++)
        ok = pwrite(file, page, PAGE_BYTES, commits % BARE_PAGES * PAGE_BYTES) == PAGE_BYTES &&
             fdatasync(file) == 0;
    const double seconds = stopwatch_seconds() - start;
    if (!ok)
        bench_fail("cannot write " FILE_NAME ": %s", strerror(errno));
    if (file >= 0) {
        (void)close(file);
        (void)unlink(FILE_NAME);
    }
    return (double)commits / seconds;
}

static hf_venue *build_venue(uint32_t seats)
{
    const hall_section stalls = {.area = {.section = "Stalls"}, .seats = seats, .row_seats = 50};
    hf_venue *venue;
    bench_expect_ok(hall_build(&stalls, 1, &venue), "hall_build");
    return venue;
}

static bool expect(hf_status status, const hf_error *error)
{
    return status == HF_OK || bench_fail("%s: %s", hf_status_name(status), error->message);
}

/* NULL after a failure. With a venue, it creates the sale. */
static hf_store *open_store(const hf_venue *venue, hf_sale **sale)
{
    hf_store *store;
    hf_error error = {""};
    hf_status status = hf_store_open(&(hf_store_options){.path = FILE_NAME}, &store, &error);
    if (status == HF_OK)
        status = venue ? hf_store_create_sale(store, "gig", &(hf_sale_options){.venue = venue},
                                              sale, &error)
                       : hf_store_find_sale(store, "gig", sale);
    if (expect(status, &error))
        return store;
    (void)hf_store_close(store, NULL);
    return NULL;
}

/* Closes the store, checks that it opens with all its sales, and removes it. Gives the seconds
 * that the open took. */
static double reopen(hf_store *store, uint32_t sold)
{
    hf_error error = {""};
    hf_sale *sale = NULL;
    hf_count count = {0};
    expect(hf_store_close(store, &error), &error);
    const double start = stopwatch_seconds();
    store = open_store(NULL, &sale);
    const double seconds = stopwatch_seconds() - start;
    if (store && (hf_sale_count(sale, HF_SCOPE_SALE, 0, &count) != HF_OK || count.sold != sold))
        bench_fail("mismatch: %u seats were sold, and the store has %u", sold, count.sold);
    expect(hf_store_close(store, &error), &error);
    (void)unlink(FILE_NAME);
    return seconds;
}

static bool sell(const sale_calls *calls, hf_sale *sale, uint32_t seat, bool outright)
{
    const hf_line line = {.kind = HF_LINE_SEAT, .id = seat, .units = 1};
    const hf_request request = {
        .buyer = seat + 1, .ttl_ms = TTL_MS, .lines = &line, .line_count = 1};
    hf_hold hold;
    if (outright)
        return bench_expect_ok(hf_sale_buy(sale, &request, &hold, NULL), "buy");
    return bench_expect_ok(calls->hold(sale, &request, &hold, NULL), "hold") &&
           bench_expect_ok(calls->confirm(sale, hold.id, HF_ANY_REVISION, NULL), "confirm");
}

static bool sync_store(hf_store *store)
{
    hf_error error;
    return expect(hf_store_sync(store, &error), &error);
}

typedef struct rush {
    const variant *rival;
    void *inventory; /* the rival's, or the store's sale */
    hf_store *store;
    uint32_t threads, seats, ms;
    pthread_barrier_t barrier;
    _Atomic uint32_t joined, sold;
} rush;

static void *sell_and_sync(void *argument)
{
    rush *r = argument;
    const uint32_t share = r->seats / r->threads, first = atomic_fetch_add(&r->joined, 1) * share;
    void *link = r->rival ? r->rival->open(r->inventory) : r->inventory;
    const sale_calls *calls = r->rival ? r->rival->calls : &own_calls;
    (void)pthread_barrier_wait(&r->barrier);
    const uint64_t end_ns = stopwatch_ns() + r->ms * NS_PER_MS;
    uint32_t sold = 0;
    while (link && sold < share && stopwatch_ns() < end_ns &&
           sell(calls, link, first + sold, false) && (r->rival || sync_store(r->store)))
        sold++;
    atomic_fetch_add(&r->sold, sold);
    (void)pthread_barrier_wait(&r->barrier);
    if (r->rival && link)
        r->rival->close(link);
    return NULL;
}

static double time_rush(rush *r)
{
    pthread_t *threads = bench_allocate(r->threads, sizeof *threads);
    (void)pthread_barrier_init(&r->barrier, NULL, r->threads + 1);
    for (uint32_t i = 0; i < r->threads; i++)
        if (pthread_create(&threads[i], NULL, sell_and_sync, r) != 0) {
            complain("cannot start a thread");
            exit(EXIT_FAILURE);
        }
    (void)pthread_barrier_wait(&r->barrier);
    const double start = stopwatch_seconds();
    (void)pthread_barrier_wait(&r->barrier);
    const double seconds = stopwatch_seconds() - start;
    for (uint32_t i = 0; i < r->threads; i++)
        (void)pthread_join(threads[i], NULL);
    (void)pthread_barrier_destroy(&r->barrier);
    free(threads);
    return r->sold / seconds;
}

double run_sync_each(const variant *rival, uint32_t threads, uint32_t ms)
{
    rush r = {.rival = rival, .threads = threads, .ms = ms};
    r.seats = rival ? RIVAL_SEATS : STORE_SEATS;
    hf_venue *venue = build_venue(r.seats);
    hf_sale *sale = NULL;
    if (!rival)
        r.store = open_store(venue, &sale);
    r.inventory = rival ? rival->create(&(hf_sale_options){.venue = venue}) : sale;
    const double rate = bench_has_failed() ? 0 : time_rush(&r);
    if (rival)
        rival->destroy(r.inventory);
    else if (r.store)
        (void)reopen(r.store, r.sold);
    hf_venue_destroy(venue);
    return rate;
}

bulk_times run_bulk(uint32_t seats, bool outright)
{
    const double start = stopwatch_seconds();
    hf_venue *venue = build_venue(seats);
    hf_sale *sale = NULL;
    hf_store *store = open_store(venue, &sale);
    hf_venue_destroy(venue);
    if (!store)
        return (bulk_times){0};
    const double opened = stopwatch_seconds();
    uint32_t sold = 0;
    while (sold < seats && sell(&own_calls, sale, sold, outright))
        if (++sold % SALES_A_SYNC == 0)
            sync_store(store);
    sync_store(store);
    const double end = stopwatch_seconds();
    return (bulk_times){end - opened, end - start, reopen(store, sold)};
}
