/* What a room is made of.
 *
 * Everything is in cells, changed by transactions (txn.h), so the room behaves as if calls took
 * turns. The one exception is a place's lease (places.c), which lets a poll renew a deadline with
 * no transaction: polls, which are nearly all of the traffic, share no written word. */
#ifndef HOLDFAST_ROOM_STATE_H
#define HOLDFAST_ROOM_STATE_H

#include "base/clock.h"
#include "base/hash.h"
#include "room/txn.h"

#include <holdfast/room.h>

/* The last time at which every deadline still fits a cell. */
#define ROOM_LAST_MS (TIME_MAX_MS - UINT32_MAX - 1)

enum {
    FANOUT = 8,
    MAX_LEVELS = 8,
    SLOTS_PER_LEAF = 32,
    LEAF_COUNT_BITS = 6,
    STAGE_BITS = 2,
    CREDIT_PER_TURN = 1000, /* so that a millisecond earns admit_per_second of credit */
};

/* Level 0 is the leaves, and the last level is one node. Levels are padded with zeroes to FANOUT.
 */
typedef struct tree {
    cell *levels[MAX_LEVELS];
    uint32_t height;
} tree;

typedef enum stage {
    STAGE_FREE,
    STAGE_WAITING,
    STAGE_ADMITTED,
} stage;

/* One cache line. Places number from 1; 0 stands for none. */
typedef struct place {
    cell visitor_low, visitor_high;
    cell next;   /* in its bucket, or among the free */
    cell status; /* epoch | stage; each change of stage starts an epoch */
    cell slot;   /* while waiting */
    cell admitted_ms;
    cell first_deadline_ms; /* of this epoch, until the lease says otherwise */
    _Atomic uint64_t lease;
} place;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): it keeps writers off read lines. */
struct hf_room {
    txn_domain domain;

    alignas(CACHE_PAIR) cell open;
    cell paused, rate, batch, max_active;
    cell active, mean_stay_ms;
    cell credit, turns, credit_ms; /* see pace.c */
    cell tail, packed;             /* see queue.c */
    cell first_free, places_used;
    cell joined, admitted, left, lapsed_waiting, lapsed_admitted;

    alignas(CACHE_PAIR) _Atomic uint64_t refused_full;

    /* Constant after creation. */
    alignas(CACHE_PAIR) timeline time;
    hash_secret index_secret, shuffle_secret;
    uint64_t opens_ms;
    uint32_t max_visitors, burst;
    uint32_t waiting_ttl_ms, arrival_ttl_ms, active_ttl_ms;
    uint32_t slot_count;
    place *places;
    cell *buckets; /* max_visitors of them */
    cell *slots;
    tree ranks;
    tree waiting_deadlines, admitted_deadlines;
    hf_allocator allocator;
    void *block;
    size_t block_size;
};

/* One call in progress. */
typedef struct call {
    hf_room *room;
    uint64_t now_ms;
    txn tx;
} call;

static inline size_t groups_of(size_t count)
{
    return (count + FANOUT - 1) / FANOUT;
}

static inline cell *tree_top(const tree *t)
{
    return t->levels[t->height - 1];
}

static inline stage status_stage(uint64_t status)
{
    return (stage)(status % (1U << STAGE_BITS));
}

static inline uint64_t min64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t max64(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* ---- queue.c: the order of the waiters ---- */

static inline uint64_t count_mask(uint32_t level)
{
    return level ? CELL_MAX : (1U << LEAF_COUNT_BITS) - 1;
}

static inline uint32_t leaf_bitmap(const hf_room *room, uint32_t leaf)
{
    return (uint32_t)(cell_value(&room->ranks.levels[0][leaf]) >> LEAF_COUNT_BITS);
}

static inline uint64_t rank_count(const hf_room *room, uint32_t level, uint32_t node)
{
    return cell_value(&room->ranks.levels[level][node]) & count_mask(level);
}

static inline uint32_t queue_length(call *c)
{
    return txn_get32(&c->tx, tree_top(&c->room->ranks));
}

/* These two read the committed queue: call them before changing it. */
uint32_t hfi_queue_ahead_of(const hf_room *room, uint32_t slot);
uint32_t hfi_queue_place_at(const hf_room *room, uint32_t rank);

/* Puts a place at `rank`, at most the length. Whoever was there goes to the back. */
void hfi_queue_insert(call *c, uint32_t index, uint32_t rank);
void hfi_queue_remove(call *c, uint32_t index);

/* Makes one move towards closing the gaps, if a join that has made `moves` owes another. */
bool hfi_queue_pack(call *c, uint32_t moves);

/* ---- places.c: visitors and their deadlines ---- */

typedef struct lease {
    uint64_t word; /* as it was read */
    uint64_t status;
    uint64_t deadline_ms;
    bool sealed;
} lease;

cell *hfi_place_bucket(const hf_room *room, uint64_t visitor);
uint64_t hfi_place_visitor(const place *p);
uint32_t hfi_place_find(call *c, const cell *bucket, uint64_t visitor);

/* A free place, now the visitor's and waiting. There must be one. */
uint32_t hfi_place_take(call *c, cell *bucket, uint64_t visitor);
void hfi_place_admit(call *c, uint32_t index);

/* Frees a place whose visitor went at `at_ms`. */
void hfi_place_vacate(call *c, uint32_t index, uint64_t at_ms);

lease hfi_lease_read(const place *p);

/* Moves the deadline on. True if the attempt was valid and the lease is now at least that long. */
bool hfi_lease_renew(call *c, place *p, lease seen, uint64_t deadline_ms);

/* Frees the place if its time is up. */
bool hfi_place_retire_if_lapsed(call *c, uint32_t index, lease seen);

/* ---- deadlines.c: finding those who have lapsed ---- */

static inline tree *deadlines_of(hf_room *room, stage s)
{
    return s == STAGE_ADMITTED ? &room->admitted_deadlines : &room->waiting_deadlines;
}

/* Nodes count down from the end of time, so that zeroed memory means "never". */
static inline uint64_t urgency_of(uint64_t time_ms)
{
    return TIME_MAX_MS - time_ms;
}

static inline bool deadlines_are_due(const call *c, stage s)
{
    return cell_value(tree_top(deadlines_of(c->room, s))) >= urgency_of(c->now_ms);
}

void hfi_deadlines_add(call *c, stage s, uint32_t index, uint64_t deadline_ms);

/* Retires one lapsed visitor, or corrects one bound that renewals have left behind. */
void hfi_deadlines_step(call *c, stage s);

/* ---- pace.c: whose turn it is ---- */

/* The settings and the credit as of now. */
typedef struct pace {
    uint64_t credit;
    uint32_t turns;
    uint32_t rate, batch, max_active, active;
    bool open, paused;
    bool stopped; /* nobody could be admitted, even with a turn */
} pace;

pace hfi_pace_read(call *c);

/* Brings the stored credit up to now. It must precede any change that may end a stop. */
void hfi_pace_settle(call *c);
void hfi_pace_set_rate(call *c, uint32_t rate, uint32_t batch);
uint32_t hfi_pace_wait_ms(call *c, const pace *now, uint32_t position);

/* Begins an attempt, having first made every opening, admission and end of one that is due. */
pace hfi_room_begin(call *c);

/* False if the clock is past ROOM_LAST_MS, where the call's time then stays. */
static inline bool call_start(call *c, hf_room *room)
{
    const uint64_t now_ms = timeline_now_ms(&room->time);
    c->room = room;
    c->now_ms = min64(now_ms, ROOM_LAST_MS);
    txn_init(&c->tx, &room->domain);
    return now_ms <= ROOM_LAST_MS;
}

#endif
