/* A waiting room: admits a crowd in order, at a set rate, up to a cap.
 *
 *     join -> waiting -> admitted, for as long as the visitor keeps polling -> leaves or lapses
 *
 * - Any threads may overlap any calls, except list, restore, audit and destroy, which need the room
 *   to themselves. No call may be made from a signal handler.
 * - After creation no call allocates, locks or waits. A thread that stops inside one holds up no
 *   other thread (for up to 255 stopped threads), and no place or turn is lost with it.
 * - There is no timer thread: calls move the queue. A turn that comes while nobody calls is given
 *   at the next call.
 * - If a host's clock steps back by more than a second, the room's time goes on from the latest
 *   that a call has seen. Turns, deadlines and the opening are not put off by the step.
 * - A visitor is any number but 0, and is the only key to a place: take it from something that the
 *   visitor cannot forge, such as a signed cookie. No choice of numbers makes look-ups slow.
 * - A room's calls do not make one thread's own writes visible to another.
 * - Zero a struct and name the fields you set. `error` may be NULL. Every call answers HF_INVALID
 *   for any other NULL or for a number out of range, and a refusal leaves `out` untouched.
 */
#ifndef HOLDFAST_ROOM_H
#define HOLDFAST_ROOM_H

#include <holdfast/allocator.h>
#include <holdfast/clock.h>
#include <holdfast/status.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hf_room hf_room;

#define HF_ROOM_MAX_VISITORS 8000000u
#define HF_ROOM_MAX_RATE 1000000u /* the most for admit_per_second, batch and burst */
#define HF_ROOM_NO_CAP UINT32_MAX
#define HF_ROOM_WAIT_UNKNOWN UINT32_MAX

typedef struct hf_room_options {
    uint32_t max_visitors;     /* waiting plus admitted; 0: 100,000 */
    uint32_t admit_per_second; /* at least 1 */
    uint32_t batch;            /* turns come this many at a time, at the same mean rate; 0: 1 */
    uint32_t max_active;       /* admitted at once; 0: no cap */
    /* Turns saved up while nobody can use them, for a group that arrives at one instant; at least a
     * batch. No span of T seconds has more turns than this plus T * admit_per_second. */
    uint32_t burst;
    /* Nobody is admitted sooner. Those who join before then are shuffled; later ones queue behind
     * them. 0: open from the start. */
    uint64_t opens_in_ms;
    uint32_t waiting_ttl_ms; /* a waiter who is silent this long loses the place; 0: 60,000 */
    uint32_t arrival_ttl_ms; /* to poll once admitted; at most active_ttl_ms; 0: 30,000 */
    uint32_t active_ttl_ms;  /* after that, the time from each poll to the next; 0: 300,000 */
    uint64_t seed;           /* repeats a shuffle, for simulations; 0: unpredictable */
    hf_clock clock;
    hf_allocator allocator;
} hf_room_options;

/* HF_INVALID or HF_NO_MEMORY, with the cause in `error`. */
hf_status hf_room_create(const hf_room_options *options, hf_room **room, hf_error *error);

/* NULL is ignored. */
void hf_room_destroy(hf_room *room);

/* ---- visitors ---- */

typedef enum hf_visit_state {
    HF_VISIT_EARLY = 1, /* the room has not opened, so there is no position yet */
    HF_VISIT_WAITING,
    HF_VISIT_ADMITTED,
} hf_visit_state;

typedef struct hf_visit {
    hf_visit_state state;
    /* 1 is next; 0 unless waiting. Those ahead who have fallen silent count until a call expires
     * them. */
    uint32_t position;
    /* Early: until the opening. Waiting: an estimate, or HF_ROOM_WAIT_UNKNOWN while the room is
     * paused or its cap is 0. Admitted: 0. */
    uint32_t wait_ms;
    uint32_t ms_left; /* poll again within this time, or lose the place */
    bool repeat;      /* join found the visitor already here */
} hf_visit;

/* Takes a place at the back, and is admitted at once if it is the visitor's turn. For a visitor who
 * has a place, it is a poll with `repeat` set. HF_FULL: max_visitors have places.
 * HF_CLOCK_RANGE: the room is more than 8 years old. */
hf_status hf_room_join(hf_room *room, uint64_t visitor, hf_visit *out);

/* Says where the visitor stands, and renews the place or the admission. Let a request through to
 * the sale only on HF_VISIT_ADMITTED. HF_GONE: never joined, left or lapsed. HF_CLOCK_RANGE. */
hf_status hf_room_poll(hf_room *room, uint64_t visitor, hf_visit *out);

/* Gives up the place or the admission. HF_GONE if there is none. */
hf_status hf_room_leave(hf_room *room, uint64_t visitor);

/* ---- operating ---- */

/* As in the options. */
hf_status hf_room_set_rate(hf_room *room, uint32_t admit_per_second, uint32_t batch);

/* Here 0 admits nobody, and HF_ROOM_NO_CAP lifts the cap. Those already admitted stay. */
hf_status hf_room_set_max_active(hf_room *room, uint32_t max_active);

/* A paused room admits nobody. Visitors still join, poll and lapse. */
hf_status hf_room_set_paused(hf_room *room, bool paused);

typedef struct hf_room_stats {
    uint32_t waiting; /* including those who joined before the opening */
    uint32_t active;
    /* Totals since creation. */
    uint64_t joined, admitted, left;
    uint64_t lapsed_waiting, lapsed_admitted;
    uint64_t refused_full;
    /* The settings in force. */
    uint32_t max_visitors, admit_per_second, batch, max_active;
    bool paused;
    uint64_t opens_in_ms;  /* 0 once open */
    size_t bytes_reserved; /* taken from the allocator */
} hf_room_stats;

/* Expires everyone who has lapsed and gives every turn that is due. The counts are then all from
 * one moment. */
hf_status hf_room_get_stats(hf_room *room, hf_room_stats *out);

/* ---- saving and restoring ----
 *
 * Both need the room to themselves. */

/* Copies the admitted visitors, and then the waiters from the front of the queue back. It renews
 * nobody. `count` receives how many there are, and `admitted` how many of those are admitted.
 * HF_NO_ROOM, if they are more than `space`, sets only those two. */
hf_status hf_room_list(hf_room *room, uint64_t *visitors, uint32_t space, uint32_t *count,
                       uint32_t *admitted);

/* Puts such a list into a room that nobody has joined. Each visitor starts a whole TTL, and the
 * first `admitted` are let in whatever the rate and the cap. HF_FULL: they are more than
 * max_visitors. HF_CLOCK_RANGE.
 * HF_INVALID also for a visitor that is 0 or comes twice; those before it stay. */
hf_status hf_room_restore(hf_room *room, const uint64_t *visitors, uint32_t count,
                          uint32_t admitted);

/* Recounts the visitors and compares them with the counts and every index. It changes nothing.
 * HF_CORRUPT, with the first mismatch in `error`. */
hf_status hf_room_audit(hf_room *room, hf_error *error);

#ifdef __cplusplus
}
#endif
#endif
