/* Real threads make calls of every kind on two small sales while the feed is read, and while other
 * sales join and leave the group. Each batch must leave an allowed state, and the last one the
 * sales' own. Time moves only between reads. */
#include "feed/replica.h"
#include "support/check.h"
#include "support/random.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum {
    SEATS = 48,
    POOL = 1,
    SALES = 2,
    SHARED_IDS = 32,
    CAPACITY = 1 << 24,
    RESTOCK = 1 << 20, /* more than is ever consumed */
    MOST_MOVES = 1 << 16,
    MOST_THREADS = 160, /* more than there are thread numbers */
};

typedef struct plan {
    const char *name;
    unsigned threads, calls; /* calls by each */
    size_t feed_bytes;
    bool reads_only_when_full;
    bool stops_early; /* the group is destroyed while the threads sell */
    bool steps; /* with moves, offers, consumes, bundles and channels, and so with both sales */
} plan;

static const plan *current;
static hall venue;
static hf_tick tick;
static hf_sale_options options;
static hf_sale *sales[SALES];
static replica hosts[SALES];
static _Atomic hf_hold_id ids[SALES][SHARED_IDS];
static struct {
    size_t sale;
    hf_hold_id from;
    hf_hold received;
} moves[MOST_MOVES]; /* the first that were made */
static _Atomic uint64_t made[VERBS], bundles, times_behind;
static atomic_uint finished;
static pthread_barrier_t all_have_numbers;

static void must(const char *wrong)
{
    if (wrong)
        (void)fprintf(stderr, "FAILED %s: %s\n", current->name, wrong);
    CHECK(!wrong);
}

static hf_hold_id some_id(size_t sale, uint64_t *random)
{
    return atomic_load_explicit(&ids[sale][random_below(random, SHARED_IDS)], memory_order_relaxed);
}

static void share_id(size_t sale, hf_hold_id id, uint64_t *random)
{
    if (id)
        atomic_store_explicit(&ids[sale][random_below(random, SHARED_IDS)], id,
                              memory_order_relaxed);
}

/* Most shared ids are of holds that have ended, so calls that must often succeed look for one. */
static hf_hold_id some_live_id(size_t sale, uint64_t *random)
{
    hf_hold_id id = 1;
    uint64_t cursor = random_below(random, options.max_holds);
    (void)hf_sale_next_hold(sales[sale], &cursor, &id);
    return id;
}

static void turn_into_a_step(operation *c, size_t sale, uint64_t *random)
{
    static const verb verbs[] = {MOVE,  MOVE,    MOVE,      JOIN,   OFFER,
                                 OFFER, CONSUME, ADD_UNITS, ASSIGN, MERGE};
    c->verb = verbs[random_below(random, sizeof verbs / sizeof *verbs)];
    c->id = some_live_id(sale, random);
    c->target = c->verb == MERGE ? 1 : c->verb == ASSIGN ? random_below(random, 4) : 0;
    c->number =
        c->verb == ADD_UNITS ? (c->key % 2 ? RESTOCK : -RESTOCK) : c->verb == ASSIGN && c->key < 2;
    c->ttl_ms += c->verb == MERGE ? 1000 : 0;
    c->scope = HF_SCOPE_SALE;
    c->line_count = 1;
    c->lines[0] = c->lines[1];
    if (c->verb == MOVE)
        c->moves[c->move_count++] =
            (call_move){c->id, c->key % 2 ? some_live_id(sale, random) : 0, c->buyer,
                        .revision = HF_ANY_REVISION, .line_count = c->key < 2};
    if (c->verb == CONSUME && c->key > 1) /* or every seat would soon be blocked */
        *c = (operation){.verb = UNBLOCK, .target = random_below(random, SEATS)};
}

static void make_call(operation *c, size_t sale, uint64_t *random)
{
    static const verb verbs[] = {HOLD,    HOLD,    HOLD,         HOLD,     BUY,     AMEND,
                                 AMEND,   RENEW,   CONFIRM_PART, EXCHANGE, CONFIRM, RELEASE,
                                 RELEASE, RELEASE, CANCEL,       CANCEL,   CANCEL,  TAKE_EXPIRED,
                                 BLOCK,   UNBLOCK, UNBLOCK,      SET_LIMIT};
    *c = (operation){
        .verb = verbs[random_below(random, sizeof verbs / sizeof *verbs)],
        .id = some_id(sale, random),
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
    if (c->verb == CANCEL || (current->steps && c->verb >= RENEW && c->verb <= RELEASE))
        c->id = some_live_id(sale, random);
    if (current->steps && !random_below(random, 3))
        turn_into_a_step(c, sale, random);
}

static hf_status hold_bundle(const operation *c, uint64_t *random)
{
    const hf_part parts[SALES] = {{sales[0], c->lines, c->line_count}, {sales[1], c->lines, 1}};
    hf_hold out[SALES];
    const hf_status status =
        hf_group_hold(options.group, &(hf_bundle){c->buyer, 0, c->ttl_ms, parts, SALES}, out, NULL);
    for (size_t sale = 0; status == HF_OK && sale < SALES; sale++)
        share_id(sale, out[sale].id, random);
    atomic_fetch_add_explicit(&bundles, status == HF_OK, memory_order_relaxed);
    return status;
}

static hf_status call_once(uint64_t *random)
{
    const size_t sale = current->steps ? random_below(random, SALES) : 0;
    operation c;
    answer a;
    make_call(&c, sale, random);
    if (current->steps && c.verb == HOLD && c.key % 2)
        return hold_bundle(&c, random);
    operation_perform(sales[sale], &c, &a);
    CHECK(a.status != HF_BEHIND || c.verb < RENEW || c.verb > CONSUME);
    if (a.status != HF_OK || a.hold.repeat)
        return a.status;
    const uint64_t earlier = atomic_fetch_add_explicit(&made[c.verb], 1, memory_order_relaxed);
    if (c.verb == MOVE && earlier < MOST_MOVES) {
        moves[earlier].sale = sale;
        moves[earlier].from = c.id;
        moves[earlier].received = a.received[0];
    }
    if (is_request(c.verb))
        share_id(sale, a.hold.id, random);
    return HF_OK;
}

static void *sell(void *seed)
{
    uint64_t random = *(uint64_t *)seed;
    (void)hf_sale_sweep(sales[0], 1);
    pthread_barrier_wait(&all_have_numbers);
    for (unsigned i = 0; i < current->calls; i++) {
        const bool is_behind = call_once(&random) == HF_BEHIND;
        if (is_behind)
            atomic_fetch_add_explicit(&times_behind, 1, memory_order_relaxed);
        if (is_behind || (!current->reads_only_when_full && i % 256 == 0))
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

static void check_batch(const replica *host)
{
    must(replica_is_allowed(host));
    CHECK(!current->steps || (host->capacity.limit + host->capacity.consumed) % RESTOCK == 0);
    if (host->batch.number % 16 == 1)
        must(replica_replays(host));
}

static void read_while_selling(void)
{
    const hf_batch *batch = &hosts->batch;
    for (uint64_t behind = 0; atomic_load(&finished) < current->threads; sched_yield()) {
        if (current->reads_only_when_full && atomic_load(&times_behind) < behind + 50)
            continue;
        behind = atomic_load(&times_behind);
        must(replica_read(hosts, SALES, options.group));
        if (!batch->count)
            continue;
        for (size_t sale = 0; sale < (current->steps ? SALES : 1); sale++)
            check_batch(&hosts[sale]);
        if (current->stops_early && (behind || batch->number > 3))
            return;
        hf_tick_set(&tick, batch->now_ms + 1);
    }
}

static void check_steps(const uint64_t *entries)
{
    CHECK(entries[HF_FEED_BUNDLE] == SALES * bundles && entries[HF_FEED_CONSUME] == made[CONSUME]);
    for (size_t i = 0; i < made[MOVE] && i < MOST_MOVES; i++)
        CHECK(replica_batch_of_move(&hosts[moves[i].sale], moves[i].from, &moves[i].received));
    CHECK(bundles && made[MOVE] && made[OFFER] && made[CONSUME]);
}

static void check_plain_calls(const uint64_t *entries)
{
    CHECK(entries[HF_FEED_HOLD] == made[HOLD] + made[BUY]);
    CHECK(entries[HF_FEED_CHANGE] == made[AMEND] + made[EXCHANGE] + made[CONFIRM_PART]);
    CHECK(entries[HF_FEED_CONFIRM] == made[CONFIRM] && entries[HF_FEED_RENEW] <= made[RENEW]);
    CHECK(entries[HF_FEED_RELEASE] == made[RELEASE] && entries[HF_FEED_CANCEL] == made[CANCEL]);
    CHECK(entries[HF_FEED_BLOCK] <= made[BLOCK] && entries[HF_FEED_LIMIT] <= made[SET_LIMIT]);
}

static void check_at_rest(void)
{
    uint64_t entries[HF_FEED_MERGE + 1] = {0}, dropped_notices = 0;
    for (size_t sale = 0; sale < SALES; sale++)
        (void)hf_sale_sweep(sales[sale], SIZE_MAX);
    must(replica_read(hosts, SALES, options.group));
    for (replica *host = hosts; host < hosts + SALES; host++) {
        hf_sale_stats stats;
        must(replica_matches_sale(host, host->sale));
        must(replica_matches_walk(host, options.group));
        CHECK(hf_sale_get_stats(host->sale, &stats) == HF_OK);
        CHECK(host->entries[HF_FEED_EXPIRE] == stats.expiries);
        dropped_notices += stats.dropped_notices;
        for (hf_feed_kind kind = HF_FEED_HOLD; kind <= HF_FEED_MERGE; kind++)
            entries[kind] += host->entries[kind];
    }
    CHECK(entries[HF_FEED_NOTICE_GONE] == made[TAKE_EXPIRED] + dropped_notices);
    (current->steps ? check_steps : check_plain_calls)(entries);
    CHECK(!current->reads_only_when_full || times_behind);
}

static void run(const plan *p, uint64_t *random)
{
    static pthread_t threads[MOST_THREADS];
    static uint64_t seeds[MOST_THREADS];
    pthread_t joiner;
    current = p;
    options = (hf_sale_options){.venue = venue.venue,
                                .buyer_limit = 4,
                                .max_holds = 24,
                                .max_expired = 2,
                                .max_lines = CALL_LINES,
                                .capacity = p->steps ? CAPACITY : 0,
                                .max_waiting_lists = p->steps ? 2 : 0};
    const hf_group_options with_feed = {.clock = hf_clock_tick(&tick), .feed_bytes = p->feed_bytes};
    CHECK(hf_group_create(&with_feed, &options.group, NULL) == HF_OK);
    for (size_t sale = 0; sale < SALES; sale++) {
        CHECK(hf_sale_create(&options, &sales[sale], NULL) == HF_OK);
        replica_open(&hosts[sale], sales[sale], &venue, &options, 1 << 14);
    }
    for (verb v = HOLD; v < VERBS; v++)
        made[v] = 0;
    finished = 0;
    times_behind = bundles = 0;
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
    printf("%s: %" PRIu64 " batches, %" PRIu64 " holds, %" PRIu64 " times behind\n", p->name,
           hosts->batch.number, hosts->entries[HF_FEED_HOLD], (uint64_t)times_behind);
    pthread_barrier_destroy(&all_have_numbers);
    for (size_t sale = 0; sale < SALES; sale++) {
        CHECK(hf_sale_audit(sales[sale], NULL) == HF_OK);
        hf_sale_destroy(sales[sale]);
        replica_close(&hosts[sale]);
    }
}

int main(void)
{
    /* It takes as many calls to fill the feed in any build. */
    static const plan plans[] = {
        {"a reader that keeps up", 4, 100000 / FEWER, 1 << 20},
        {"a feed that fills", 4, 150000, 1, .reads_only_when_full = true},
        {"threads with no number", MOST_THREADS, 2000 / FEWER, 1},
        {"a group that is destroyed meanwhile", 4, 40000, 1, true, .stops_early = true},
        {"steps, and a reader that keeps up", 4, 100000 / FEWER, 1 << 20, .steps = true},
        {"steps in a feed that fills", 4, 60000, 1, .reads_only_when_full = true, .steps = true},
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
