/* Real threads make calls of every kind on one small sale while the feed is read, and while other
 * sales join and leave the group. Each batch must leave an allowed state, and the last one the
 * sale's own. Time moves only between reads. */
#include "feed/replica.h"
#include "support/check.h"
#include "support/random.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum {
    SEATS = 48,
    POOL = 1,
    SHARED_IDS = 32,
    MOST_THREADS = 160, /* more than there are thread numbers */
};

typedef struct plan {
    const char *name;
    unsigned threads, calls; /* calls by each */
    size_t feed_bytes;
    bool reads_only_when_full;
    bool stops_early; /* the group is destroyed while the threads sell */
} plan;

static const plan *current;
static hall venue;
static hf_tick tick;
static hf_sale_options options;
static hf_sale *sale;
static replica host;
static _Atomic hf_hold_id ids[SHARED_IDS];
static _Atomic uint64_t made[VERBS], times_behind;
static atomic_uint finished;
static pthread_barrier_t all_have_numbers;

static void must(const char *wrong)
{
    if (wrong)
        (void)fprintf(stderr, "FAILED %s: %s\n", current->name, wrong);
    CHECK(!wrong);
}

static void make_call(operation *c, uint64_t *random)
{
    static const verb verbs[] = {HOLD,    HOLD,    HOLD,         HOLD,     BUY,     AMEND,
                                 AMEND,   RENEW,   CONFIRM_PART, EXCHANGE, CONFIRM, RELEASE,
                                 RELEASE, RELEASE, CANCEL,       CANCEL,   CANCEL,  TAKE_EXPIRED,
                                 BLOCK,   UNBLOCK, UNBLOCK,      SET_LIMIT};
    *c = (operation){
        .verb = verbs[random_below(random, sizeof verbs / sizeof *verbs)],
        .id = atomic_load_explicit(&ids[random_below(random, SHARED_IDS)], memory_order_relaxed),
        .buyer = 1 + random_below(random, 16),
        .key = random_below(random, 8),
        .ttl_ms = 1 + random_below(random, 3),
        .revision = HF_ANY_REVISION,
        .room = CALL_LINES,
        .scope = HF_SCOPE_AREA,
        .number = 8 + random_below(random, 5),
        .line_count = 1 + random_below(random, 2),
        .lines = {{HF_LINE_SEAT, random_below(random, SEATS), 1},
                  {HF_LINE_POOL, POOL, 1 + random_below(random, 2)}},
    };
    c->target = c->verb == SET_LIMIT ? POOL : random_below(random, 4);
    uint64_t cursor = random_below(random, options.max_holds);
    if (c->verb == CANCEL)
        (void)hf_sale_next_hold(sale, &cursor, &c->id);
}

static void *sell(void *seed)
{
    uint64_t random = *(uint64_t *)seed;
    operation c;
    answer a;
    (void)hf_sale_sweep(sale, 1);
    pthread_barrier_wait(&all_have_numbers);
    for (unsigned i = 0; i < current->calls; i++) {
        make_call(&c, &random);
        operation_perform(sale, &c, &a);
        if (a.status == HF_BEHIND) {
            CHECK(c.verb != RENEW && c.verb != CONFIRM && c.verb != RELEASE && c.verb != CANCEL);
            atomic_fetch_add_explicit(&times_behind, 1, memory_order_relaxed);
        }
        if (a.status == HF_OK && !a.hold.repeat)
            atomic_fetch_add_explicit(&made[c.verb], 1, memory_order_relaxed);
        if (a.status == HF_OK && is_request(c.verb))
            atomic_store_explicit(&ids[random_below(&random, SHARED_IDS)], a.hold.id,
                                  memory_order_relaxed);
        if (a.status == HF_BEHIND || (!current->reads_only_when_full && i % 256 == 0))
            sched_yield();
    }
    atomic_fetch_add(&finished, 1);
    return NULL;
}

/* A sale that has holds makes the group's copy grow, perhaps while an entry is being taken. */
static void *join_and_leave(void *group)
{
    hf_sale_options alone = options;
    alone.group = NULL;
    alone.clock = hf_clock_tick(&tick);
    for (int i = 0; i < 200 && atomic_load(&finished) < current->threads; i++) {
        hf_sale *other;
        CHECK(hf_sale_create(&alone, &other, NULL) == HF_OK);
        for (uint32_t seat = 0; seat < options.max_holds; seat++) {
            const hf_request request = {1 + seat, .lines = &(hf_line){HF_LINE_SEAT, seat, 1},
                                        .line_count = 1};
            CHECK(hf_sale_buy(other, &request, &(hf_hold){0}, NULL) == HF_OK);
        }
        CHECK(hf_group_add(group, other, NULL) == HF_OK);
        hf_sale_destroy(other);
        sched_yield();
    }
    return NULL;
}

static void read_while_selling(void)
{
    for (uint64_t behind = 0; atomic_load(&finished) < current->threads; sched_yield()) {
        if (current->reads_only_when_full && atomic_load(&times_behind) < behind + 50)
            continue;
        behind = atomic_load(&times_behind);
        const uint64_t last = host.batch.number;
        must(replica_read(&host, options.group));
        if (host.batch.number == last)
            continue;
        must(replica_is_allowed(&host));
        if (host.batch.number % 16 == 1)
            must(replica_replays(&host));
        if (current->stops_early && (behind || host.batch.number > 3))
            return;
        hf_tick_set(&tick, host.batch.now_ms + 1);
    }
}

static void check_at_rest(void)
{
    hf_sale_stats stats;
    (void)hf_sale_sweep(sale, SIZE_MAX);
    must(replica_read(&host, options.group));
    must(replica_matches_sale(&host, sale));
    must(replica_matches_walk(&host, options.group));
    CHECK(hf_sale_get_stats(sale, &stats) == HF_OK);
    const uint64_t *entries = host.entries;
    CHECK(entries[HF_FEED_HOLD] == made[HOLD] + made[BUY]);
    CHECK(entries[HF_FEED_CHANGE] == made[AMEND] + made[EXCHANGE] + made[CONFIRM_PART]);
    CHECK(entries[HF_FEED_CONFIRM] == made[CONFIRM] && entries[HF_FEED_RENEW] <= made[RENEW]);
    CHECK(entries[HF_FEED_RELEASE] == made[RELEASE] && entries[HF_FEED_CANCEL] == made[CANCEL]);
    CHECK(entries[HF_FEED_EXPIRE] == stats.expiries);
    CHECK(entries[HF_FEED_NOTICE_GONE] == made[TAKE_EXPIRED] + stats.dropped_notices);
    CHECK(entries[HF_FEED_BLOCK] <= made[BLOCK] && entries[HF_FEED_LIMIT] <= made[SET_LIMIT]);
    CHECK(!current->reads_only_when_full || times_behind);
}

static void run(const plan *p, uint64_t *random)
{
    static pthread_t threads[MOST_THREADS];
    static uint64_t seeds[MOST_THREADS];
    pthread_t joiner;
    current = p;
    options = (hf_sale_options){
        .venue = venue.venue, .buyer_limit = 4, .max_holds = 24, .max_expired = 2};
    const hf_group_options with_feed = {.clock = hf_clock_tick(&tick), .feed_bytes = p->feed_bytes};
    CHECK(hf_group_create(&with_feed, &options.group, NULL) == HF_OK);
    CHECK(hf_sale_create(&options, &sale, NULL) == HF_OK);
    replica_open(&host, &venue, &options, 1 << 14);
    for (verb v = HOLD; v < VERBS; v++)
        made[v] = 0;
    finished = 0;
    times_behind = 0;
    CHECK(!pthread_barrier_init(&all_have_numbers, NULL, p->threads));
    for (unsigned t = 0; t < p->threads; t++) {
        seeds[t] = random_next(random);
        CHECK(!pthread_create(&threads[t], NULL, sell, &seeds[t]));
    }
    CHECK(!pthread_create(&joiner, NULL, join_and_leave, options.group));
    read_while_selling();
    CHECK(!pthread_join(joiner, NULL));
    if (p->stops_early)
        hf_group_destroy(options.group);
    for (unsigned t = 0; t < p->threads; t++)
        CHECK(!pthread_join(threads[t], NULL));
    if (!p->stops_early) {
        check_at_rest();
        hf_group_destroy(options.group);
    }
    CHECK(hf_sale_audit(sale, NULL) == HF_OK);
    printf("%s: %" PRIu64 " batches, %" PRIu64 " holds, %" PRIu64 " times behind\n", p->name,
           host.batch.number, host.entries[HF_FEED_HOLD], (uint64_t)times_behind);
    pthread_barrier_destroy(&all_have_numbers);
    hf_sale_destroy(sale);
    replica_close(&host);
}

int main(void)
{
    /* It takes as many calls to fill the feed in any build. */
    static const plan plans[] = {
        {"a reader that keeps up", 4, 100000 / FEWER, 1 << 20},
        {"a feed that fills", 4, 150000, 1, .reads_only_when_full = true},
        {"threads with no number", MOST_THREADS, 2000 / FEWER, 1},
        {"a group that is destroyed meanwhile", 4, 40000, 1, true, .stops_early = true},
    };
    uint64_t random = test_seed("feed_stress");
    hall_open(&venue);
    hall_add_area(&venue, (hall_area){0});
    hall_add_area(&venue, (hall_area){.units = 12, .pooled = true});
    hall_add_row(&venue, 0, SEATS, NULL);
    for (size_t i = 0; i < sizeof plans / sizeof *plans; i++)
        run(&plans[i], &random);
    hall_close(&venue);
    return 0;
}
