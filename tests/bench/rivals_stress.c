/* Threads fight over a few seats, buyers and units in every sale rival. Each thread marks what it
 * was granted in shared counts of the test's own, and unmarks it before giving it back, so those
 * counts pass a limit only if the rival did. */
#include "driver/clock.h"
#include "driver/venues.h"
#include "sale/calls.h"
#include "support/check.h"
#include "support/random.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/select.h>

enum {
    THREADS = 3,
    STEPS = 30000 / FEWER,
    STEPS_IF_HANDED_OVER = 1000, /* each hand-over may have to wait for the scheduler */
    SEATS = 32,
    BUYERS = 2,
    BUYER_LIMIT = 4,
    QUOTA = 6,
    TTL_MS = 1000,
    BEFORE_BORDER = 12, /* pairs from here on lie before, across and after the end of a stripe */
    INTERRUPT_AFTER_US = 50,
};

typedef struct contest {
    const variant *rival;
    void *store;
    bool limited;
    uint32_t steps;
    pthread_barrier_t start;
    _Atomic uint64_t seed, grants;
    atomic_uint seats[SEATS + 1], buyers[BUYERS], units;
} contest;

static timer_t interrupt_timer;

static void schedule_interrupt(void)
{
    const struct itimerspec once = {.it_value = {.tv_nsec = INTERRUPT_AFTER_US * NS_PER_US}};
    timer_settime(interrupt_timer, 0, &once, NULL); /* NOLINT(bugprone-signal-handler) */
}

/* The next is scheduled only when this one ends, so a slow machine still gets work done. */
static void nap(int signal_number)
{
    const int saved = errno;
    const struct timespec length = {.tv_nsec = NS_PER_US};
    pselect(0, NULL, NULL, NULL, &length, NULL); /* NOLINT(bugprone-signal-handler) */
    schedule_interrupt();
    errno = saved;
}

static void accept_interrupts(bool accept)
{
    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    pthread_sigmask(accept ? SIG_UNBLOCK : SIG_BLOCK, &alarm, NULL);
}

/* Puts the fighting threads to sleep at arbitrary points, so that their calls overlap even on a
 * machine that is too busy to run two of them at once. */
static void start_interrupts(void)
{
#ifdef BENCH_THREAD_SANITIZER
    return; /* it needs no overlap to see a race, and is slow with signals */
#endif
    accept_interrupts(false);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = nap, .sa_flags = SA_RESTART}, NULL);
    if (timer_create(CLOCK_MONOTONIC, NULL, &interrupt_timer))
        abort();
    schedule_interrupt();
}

static void *connect_to(const contest *c)
{
    return c->rival->open ? c->rival->open(c->store) : c->store;
}

static void disconnect(const contest *c, void *handle)
{
    if (c->rival->close)
        c->rival->close(handle);
}

/* Relaxed, so that the test adds no order that would hide a race from ThreadSanitizer. */
static void mark(atomic_uint *count, int units, uint32_t limit, const char *what)
{
    if (atomic_fetch_add_explicit(count, units, memory_order_relaxed) + units > limit)
        bench_fail("%s was oversold", what);
}

static void mark_pair(contest *c, const hf_request *request, int sign)
{
    mark(&c->seats[request->lines[0].id], sign, 1, "a seat");
    mark(&c->seats[request->lines[1].id], sign, 1, "a seat");
    if (!c->limited)
        return;
    mark(&c->buyers[request->buyer - 1], 2 * sign, BUYER_LIMIT, "a buyer's limit");
    mark(&c->units, 2 * sign, QUOTA, "the quota");
}

typedef struct kept_pair {
    hf_line lines[2];
    hf_request request;
    hf_hold hold;
    bool live;
} kept_pair;

static void take(contest *c, void *handle, kept_pair *pair, uint64_t *random)
{
    const sale_calls *calls = c->rival->calls;
    const uint32_t first = random_below(random, 2) ? BEFORE_BORDER + random_below(random, 3)
                                                   : random_below(random, SEATS);
    for (uint32_t i = 0; i < 2; i++)
        pair->lines[i] = (hf_line){.kind = HF_LINE_SEAT, .id = first + i, .units = 1};
    pair->request = (hf_request){.buyer = 1 + random_below(random, BUYERS),
                                 .key = c->limited && first % 2 ? random_next(random) : 0,
                                 .ttl_ms = TTL_MS,
                                 .lines = pair->lines,
                                 .line_count = 2};
    pair->live = calls->hold(handle, &pair->request, &pair->hold, NULL) == HF_OK;
    if (!pair->live)
        return;
    mark_pair(c, &pair->request, 1);
    atomic_fetch_add_explicit(&c->grants, 1, memory_order_relaxed);
    hf_hold again = {0};
    if (pair->request.key && (calls->hold(handle, &pair->request, &again, NULL) != HF_OK ||
                              again.id != pair->hold.id || !again.repeat))
        bench_fail("a repeat did not get its hold");
}

static void give_back(contest *c, void *handle, kept_pair *pair, bool buys)
{
    const sale_calls *calls = c->rival->calls;
    if (!pair->live)
        return;
    if (buys)
        bench_expect_ok(calls->confirm(handle, pair->hold.id, HF_ANY_REVISION, NULL), "confirm");
    mark_pair(c, &pair->request, -1);
    bench_expect_ok((buys ? calls->cancel : calls->release)(handle, pair->hold.id, HF_ANY_REVISION),
                    "giving back");
}

/* Each thread keeps two pairs at a time, so that the limits are reached. */
static void *fight(void *argument)
{
    contest *c = argument;
    uint64_t random = random_mix(atomic_fetch_add(&c->seed, 1));
    void *handle = connect_to(c);
    kept_pair pairs[2] = {0};
    pthread_barrier_wait(&c->start);
    accept_interrupts(true);
    for (uint32_t step = 0; step < c->steps && !bench_has_failed(); step++) {
        give_back(c, handle, &pairs[step % 2], step % 3 == 0);
        take(c, handle, &pairs[step % 2], &random);
    }
    give_back(c, handle, &pairs[0], false);
    give_back(c, handle, &pairs[1], false);
    disconnect(c, handle);
    return NULL;
}

static void check_nothing_is_left(const contest *c, void *handle)
{
    const sale_calls *calls = c->rival->calls;
    uint8_t states[SEATS + 1];
    hf_count count = {0};
    calls->seat_states(handle, 0, SEATS + 1, states);
    calls->count(handle, c->limited ? HF_SCOPE_QUOTA : HF_SCOPE_SALE, 0, &count);
    for (uint32_t seat = 0; seat <= SEATS; seat++)
        if (states[seat] != HF_SEAT_FREE)
            bench_fail("seat %u was lost", seat);
    if (count.held + count.sold || !c->grants)
        bench_fail("%u units were lost, in %" PRIu64 " grants", count.held + count.sold, c->grants);
}

static void run_contest(const variant *rival, uint64_t seed)
{
    contest c = {.rival = rival,
                 .limited = rival->features & FEATURE_BUYERS,
                 .steps = rival->own_threads || strstr(rival->name, "-mcs") ? STEPS_IF_HANDED_OVER
                                                                            : STEPS,
                 .seed = seed};
    c.store = rival->create(&(hf_sale_options){
        .venue = venue_generated(VENUE_SECTION_SEATS)->venue,
        .quota_limits = (const uint32_t[]){QUOTA},
        .quota_count = 1,
        .tariffs = &(const hf_tariff){(const uint32_t[]){0}, 1},
        .tariff_count = 1,
        .buyer_limit = BUYER_LIMIT,
    });
    void *handle = connect_to(&c);
    pthread_t threads[THREADS];
    pthread_barrier_init(&c.start, NULL, THREADS);
    for (uint32_t i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, fight, &c))
            abort();
    for (uint32_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&c.start);
    check_nothing_is_left(&c, handle);
    disconnect(&c, handle);
    rival->destroy(c.store);
}

int main(void)
{
    const uint64_t seed = test_seed("bench rivals");
    clock_select(TICK_CLOCK);
    start_interrupts();
    for (size_t i = 0; variant_at(i) && !bench_has_failed(); i++) {
        const variant *v = variant_at(i);
        if (v->family != FAMILY_SALE || strstr(v->name, HOLDFAST_VARIANT))
            continue;
        run_contest(v, seed);
        printf("%s: %s\n", v->name, bench_has_failed() ? bench_failure() : "passed");
    }
    venues_destroy();
    return bench_has_failed();
}
