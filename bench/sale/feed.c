/* Holdfast's sale in a group with a feed, and a thread that reads every entry of it. */
#include "driver/machine.h"
#include "sale/calls.h"

#include <holdfast/group.h>

#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

enum {
    FEED_BYTES = 4 << 20,
    PAUSE_NS = 100000, /* between reads, so that a batch is worth its fixed cost */
};

/* Only one sale exists at a time. */
static struct {
    hf_group *group;
    pthread_t thread;
    atomic_bool must_stop;
    uint64_t holds; /* that the feed has told of */
} reader;

static void read_batch(void)
{
    hf_batch batch = {0};
    hf_feed_entry entry;
    uint64_t holds = 0;
    if (hf_group_read(reader.group, &batch) == HF_NO_MEMORY)
        bench_fail("no memory to read the feed");
    for (size_t i = 0; hf_group_entry(reader.group, i, &entry) == HF_OK; i++)
        holds += entry.kind == HF_FEED_HOLD;
    reader.holds += holds;
}

static void *read_until_stopped(void *unused)
{
    machine_pin(machine_cores() - 1);
    while (!atomic_load(&reader.must_stop)) {
        read_batch();
        nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
    }
    return unused;
}

static void *create(const void *given)
{
    hf_sale_options options = *(const hf_sale_options *)given;
    const hf_group_options with_feed = {.clock = options.clock, .feed_bytes = FEED_BYTES};
    hf_sale *sale = NULL;
    hf_error error;
    if (hf_group_create(&with_feed, &options.group, &error) != HF_OK) {
        bench_fail("%s", error.message);
        return NULL;
    }
    options.clock = (hf_clock){0};
    reader.group = options.group;
    reader.holds = 0;
    atomic_store(&reader.must_stop, false);
    if (hf_sale_create(&options, &sale, &error) != HF_OK) {
        bench_fail("%s", error.message);
    } else {
        const int failure = pthread_create(&reader.thread, NULL, read_until_stopped, NULL);
        if (!failure)
            return sale;
        bench_fail("cannot start the feed's reader: %s", strerror(failure));
    }
    hf_sale_destroy(sale);
    hf_group_destroy(options.group);
    return NULL;
}

static hf_sale_stats stats_of(hf_sale *sale)
{
    hf_sale_stats stats = {0};
    bench_expect_ok(hf_sale_get_stats(sale, &stats), "hf_sale_get_stats");
    return stats;
}

static void destroy(void *sale)
{
    atomic_store(&reader.must_stop, true);
    pthread_join(reader.thread, NULL);
    read_batch();
    if (reader.holds != stats_of(sale).grants)
        bench_fail("mismatch: the feed gave %" PRIu64 " holds of %" PRIu64, reader.holds,
                   stats_of(sale).grants);
    hf_sale_destroy(sale);
    hf_group_destroy(reader.group);
}

static uint64_t count_retries(void *sale)
{
    return stats_of(sale).retries;
}

/* A caller that gets ahead of the reader waits for it, and that time counts. */
static hf_status hold(hf_sale *sale, const hf_request *request, hf_hold *out, hf_refusal *why)
{
    hf_status status;
    while ((status = hf_sale_hold(sale, request, out, why)) == HF_BEHIND)
        sched_yield();
    return status;
}

static const variant with_feed = {
    .name = HOLDFAST_VARIANT,
    .ours = true,
    .summary = "the sale, with a feed and a thread that reads every entry",
    .family = FAMILY_SALE,
    .calls = &(const sale_calls){hold, hf_sale_confirm, hf_sale_release, hf_sale_cancel,
                                 hf_sale_seat_states, hf_sale_count, hf_sale_audit},
    .features = FEATURE_QUOTAS | FEATURE_BUYERS | FEATURE_FEED,
    .only_in = "on-sale-feed",
    .own_threads = 1,
    .create = create,
    .destroy = destroy,
    .retries = count_retries,
};
REGISTER_VARIANT(with_feed)
