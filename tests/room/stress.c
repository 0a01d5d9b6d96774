/* Real threads join, poll and leave while the clock and the settings move. */
#include "support/check.h"
#include "support/random.h"

#include <holdfast/room.h>

#include <pthread.h>
#include <stdatomic.h>

enum {
    THREADS = 6,
    OWN = 24, /* visitors that each thread has in the room */
    SHARED = 4,
    VISITS = 4000,
    RATE = 2000,
    BATCH = 3,
    CAP = 20,
    TTL_MS = 4000000,
};

static hf_tick tick;
static hf_room *room;
static _Atomic uint64_t now_ms, shared_joins, shared_leaves;
static _Atomic uint32_t inside;

/* Ticks race, so the clock also steps back. The room must never run ahead of `now_ms`. */
static void check_rate_and_cap(void)
{
    hf_tick_set(&tick, ++now_ms);
    hf_room_stats stats;
    CHECK(hf_room_get_stats(room, &stats) == HF_OK);
    CHECK(stats.active <= CAP);
    CHECK(stats.admitted <= BATCH + now_ms * RATE / 1000);
    CHECK(stats.joined ==
          stats.waiting + stats.active + stats.left + stats.lapsed_waiting + stats.lapsed_admitted);
}

/* All threads use these few visitors, who must each have one place at most. */
static void share_a_visitor(uint64_t *random)
{
    const uint64_t visitor = 1 + random_below(random, SHARED);
    hf_visit visit;
    CHECK(hf_room_join(room, visitor, &visit) == HF_OK);
    shared_joins += !visit.repeat;
    shared_leaves += hf_room_leave(room, visitor) == HF_OK;
}

typedef struct guest {
    uint64_t id;
    uint32_t position; /* 0 once seen inside */
} guest;

/* From the latest joiner to the earliest: once one is admitted, all before must be. */
static void poll_in_reverse(guest *guests, uint32_t count)
{
    uint32_t behind = UINT32_MAX;
    for (uint32_t i = count; i--;) {
        hf_visit visit;
        CHECK(hf_room_poll(room, guests[i].id, &visit) == HF_OK);
        CHECK(visit.position <= guests[i].position);
        CHECK(visit.position < behind || !visit.position);
        if (!visit.position && guests[i].position)
            CHECK(++inside <= CAP);
        guests[i].position = behind = visit.position;
    }
}

static void *keep_order(void *argument)
{
    uint64_t *random = argument;
    guest guests[OWN];
    uint32_t count = 0;
    for (uint32_t joins = 0; joins < VISITS || count;) {
        for (hf_visit visit; count < OWN && joins < VISITS; joins++) {
            guests[count] = (guest){random_next(random) | 1U << 8, UINT32_MAX};
            CHECK(hf_room_join(room, guests[count++].id, &visit) == HF_OK && !visit.repeat);
        }
        poll_in_reverse(guests, count);
        const uint32_t quitter = random_below(random, 2 * OWN);
        uint32_t kept = 0;
        for (uint32_t i = 0; i < count; i++) {
            if (guests[i].position && i != quitter) {
                guests[kept++] = guests[i];
                continue;
            }
            inside -= !guests[i].position;
            CHECK(hf_room_leave(room, guests[i].id) == HF_OK);
        }
        count = kept;
        share_a_visitor(random);
        check_rate_and_cap();
    }
    return NULL;
}

static void *lapse_and_meddle(void *argument)
{
    uint64_t *random = argument;
    for (int i = 0; i < VISITS * 4; i++) {
        const uint64_t visitor = 1 + random_below(random, 400);
        const uint32_t action = random_below(random, 100);
        hf_visit visit;
        if (action < 40)
            (void)hf_room_join(room, visitor, &visit);
        else if (action < 80)
            (void)hf_room_poll(room, visitor, &visit);
        else if (action < 90)
            (void)hf_room_leave(room, visitor);
        else if (action < 97)
            check_rate_and_cap();
        else if (action < 98)
            CHECK(hf_room_set_paused(room, visitor % 4 == 0) == HF_OK);
        else if (action < 99)
            CHECK(hf_room_set_max_active(room, visitor % (CAP + 1)) == HF_OK);
        else
            CHECK(hf_room_set_rate(room, RATE / (1 + visitor % 3), 1 + visitor % BATCH) == HF_OK);
    }
    return NULL;
}

static hf_room_stats run(void *(*work)(void *), uint32_t ttl_ms, uint32_t opens_in_ms)
{
    now_ms = 0;
    hf_tick_set(&tick, 0);
    const hf_room_options options = {
        .max_visitors = THREADS * OWN + SHARED,
        .admit_per_second = RATE,
        .batch = BATCH,
        .max_active = CAP,
        .opens_in_ms = opens_in_ms,
        .waiting_ttl_ms = ttl_ms,
        .arrival_ttl_ms = ttl_ms,
        .active_ttl_ms = ttl_ms,
        .clock = hf_clock_tick(&tick),
    };
    CHECK(hf_room_create(&options, &room, NULL) == HF_OK);
    uint64_t seed = test_seed("room_stress"), randoms[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        randoms[i] = random_next(&seed);
        CHECK(!pthread_create(&threads[i], NULL, work, &randoms[i]));
    }
    for (int i = 0; i < THREADS; i++)
        CHECK(!pthread_join(threads[i], NULL));
    CHECK(hf_room_audit(room, NULL) == HF_OK);
    hf_tick_set(&tick, now_ms + 2ULL * ttl_ms);
    hf_room_stats stats;
    CHECK(hf_room_get_stats(room, &stats) == HF_OK && !stats.waiting && !stats.active);
    hf_room_destroy(room);
    return stats;
}

int main(void)
{
    hf_room_stats stats = run(keep_order, TTL_MS, 0);
    CHECK(shared_joins == shared_leaves);
    CHECK(stats.joined == (uint64_t)THREADS * VISITS + shared_joins && stats.left == stats.joined);
    stats = run(lapse_and_meddle, 60, 100);
    CHECK(stats.lapsed_waiting && stats.lapsed_admitted && stats.refused_full);
    return 0;
}
