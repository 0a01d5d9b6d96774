/* What a room is made of.
 *
 * The room's data is in cells, which are changed by transactions (lockfree/txn.h), so the room
 * behaves as if calls took turns. The main exception is each visitor's lease (leases.h). It lets a
 * poll renew a deadline without a transaction, so polls, which are nearly all of the traffic, do
 * not compete with each other.
 *
 * Each file uses only those listed before it:
 *
 *   steady_time   the room's time, which goes on when the host's clock steps back
 *   state         these structs
 *   waiters       the order of the queue
 *   deadlines     trees that find the visitors whose time may be up
 *   leases        one visitor's deadline
 *   rate          the token bucket that says when the next turn comes
 *   places        finding, adding, admitting and removing a visitor
 *   expiry        removing the visitors who have lapsed
 *   admission     the work that is due at the start of every call
 *   visit, room, list, audit   the public calls */
#ifndef HOLDFAST_ROOM_STATE_H
#define HOLDFAST_ROOM_STATE_H

#include "base/hash.h"
#include "lockfree/txn.h"
#include "room/steady_time.h"

#include <holdfast/room.h>

/* The last time at which every deadline still fits in a cell. */
#define ROOM_LAST_MS (TIME_MAX_MS - UINT32_MAX - 1)

enum {
    FANOUT = 8,
    MAX_LEVELS = 8,
    STAGE_BITS = 2,
    /* A join writes the most cells: one at each level of two trees, and 16 others. */
    MOST_WRITES = 2 * MAX_LEVELS + 16,
};

/* The deadline trees have the most leaves: one for each FANOUT places. */
_Static_assert(FANOUT == 8 && HF_ROOM_MAX_VISITORS + 2 <= 1 << 3 * MAX_LEVELS,
               "the trees of the largest room have at most MAX_LEVELS levels");
_Static_assert((int)MOST_WRITES <= TXN_MAX_WRITES, "every change fits in one transaction");

/* Level 0 is the leaves, and the last level is the root alone. Each level is padded with zeros to a
 * multiple of FANOUT nodes. */
typedef struct cell_tree {
    cell *levels[MAX_LEVELS];
    uint32_t height;
} cell_tree;

typedef enum stage {
    STAGE_FREE,
    STAGE_WAITING,
    STAGE_ADMITTED,
} stage;

/* The record of one visitor, in one cache line. Places are numbered from 1, and 0 means none. */
typedef struct place {
    cell visitor_low, visitor_high;
    cell next;   /* the next place in the same hash bucket, or in the free list */
    cell status; /* generation | stage; every change of stage starts a new generation */
    cell slot;   /* where in the queue it is, while it waits */
    cell admitted_ms;
    cell first_deadline_ms; /* the deadline until this generation's first renewal */
    _Atomic uint64_t lease;
} place;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): it keeps writers off read lines. */
struct hf_room {
    txn_domain domain;

    alignas(CACHE_PAIR) cell open;
    cell paused, rate, batch, max_active;
    cell active, mean_stay_ms;
    cell credit, turns, credit_ms; /* see rate.h */
    cell tail, compacted;          /* see waiters.h */
    cell first_free, places_used;
    cell joined, admitted, left, lapsed_waiting, lapsed_admitted;

    alignas(CACHE_PAIR) _Atomic uint64_t refused_full;

    alignas(CACHE_PAIR) steady_time time;

    /* Constant after creation. */
    alignas(CACHE_PAIR) hash_secret index_secret;
    hash_secret shuffle_secret;
    uint64_t opens_ms;
    uint32_t max_visitors, burst;
    uint32_t waiting_ttl_ms, arrival_ttl_ms, active_ttl_ms;
    uint32_t slot_count;
    place *places;
    cell *buckets; /* max_visitors of them */
    cell *slots;
    cell_tree slot_counts;
    cell_tree waiting_deadlines, admitted_deadlines;
    hf_allocator allocator;
    void *block;
    size_t block_size;
};

/* One public call in progress. It makes attempts, each a transaction, until one commits. */
typedef struct room_call {
    hf_room *room;
    uint64_t now_ms;
    txn tx;
} room_call;

/* False if the time is past ROOM_LAST_MS. The call may still go on, with a time that is in range.
 */
static inline bool room_call_start(room_call *c, hf_room *room)
{
    c->room = room;
    txn_init(&c->tx, &room->domain);
    return steady_time_read(&room->time, ROOM_LAST_MS, &c->now_ms);
}

/* How many nodes the level above `count` nodes has. */
static inline size_t parents_of(size_t count)
{
    return (count + FANOUT - 1) / FANOUT;
}

static inline cell *tree_root(const cell_tree *t)
{
    return t->levels[t->height - 1];
}

static inline stage status_stage(uint64_t status)
{
    return (stage)(status % (1U << STAGE_BITS));
}

static inline uint64_t status_generation(uint64_t status)
{
    return status >> STAGE_BITS;
}

static inline uint64_t min64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t max64(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

#endif
