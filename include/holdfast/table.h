/* The seat table: one 64-bit word a seat, one compare-and-swap a change.
 *
 * A hold is the pair (seat, holder). It is live while now < deadline, and from then on the seat is
 * free to every call, with no clean-up. A call that answers HF_GONE for a lapsed hold, or reports
 * it free, has first freed the seat. That stays final until the same holder claims the same seat
 * again, so use one holder number for one checkout or connection, and reuse it only when no call
 * with it can still arrive.
 *
 * Any calls on a table may overlap, except hf_table_destroy. Those that name a seat do not
 * allocate, lock or wait, and never answer HF_BUSY. They answer HF_INVALID for a NULL table, a seat
 * out of range, a holder outside 1..HF_HOLDER_MAX or a TTL of 0.
 *
 * The calls that name a seat take effect in one order, across all seats, on which all threads
 * agree. What a thread wrote before a release, confirm or cancel that ended a hold or a sale is
 * visible to every later claimant of that seat. A refusal promises no such thing, nor does expiry:
 * a holder that outlives its deadline overlaps the next one, and learns so from confirm. */
#ifndef HOLDFAST_TABLE_H
#define HOLDFAST_TABLE_H

#include <holdfast/clock.h>
#include <holdfast/seat.h>
#include <holdfast/status.h>

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Holders are 1..HF_HOLDER_MAX; others are refused, never truncated. */
#define HF_HOLDER_MAX 0xFFFFFFu

typedef struct hf_table hf_table;

typedef struct hf_table_options {
    uint32_t seats; /* numbered from 0; at least 1 */
    hf_clock clock;
    /* Not 0: hf_table_claim_any chooses by this seed, so the same calls on this table, made one at
     * a time, get the same seats in every run and on every machine. Threads that claim at once then
     * slow each other. It applies to the handle that is created, not to attached ones. */
    uint64_t seed;
} hf_table_options;

typedef struct hf_seat {
    hf_seat_state state;
    uint32_t holder;  /* of a held or sold seat, otherwise 0 */
    uint32_t ms_left; /* of a held seat, otherwise 0 */
} hf_seat;

/* Makes a table of free seats, at 8 bytes each. HF_OK, HF_INVALID or HF_NO_MEMORY. */
hf_status hf_table_create(const hf_table_options *options, hf_table **table, hf_error *error);

/* Frees the table; NULL is ignored. Of a shared table it ends only this handle. */
void hf_table_destroy(hf_table *table);

/* 0 for NULL. */
uint32_t hf_table_seat_count(const hf_table *table);

/* Holds a free seat for `ttl_ms`.
 * HF_TAKEN: held, sold or blocked, even by this holder; nothing was written.
 * HF_CLOCK_RANGE: the deadline is 2^38 ms (8.7 years) or more after the table's creation. */
hf_status hf_table_claim(hf_table *table, uint32_t seat, uint64_t holder, uint32_t ttl_ms);

/* Holds one free seat of the `count` from `first`, and names it in *seat. Threads are spread over
 * the range, so it is seldom the lowest.
 * HF_SOLD_OUT: each seat was taken when the call looked at it. HF_CLOCK_RANGE: as for claim.
 * HF_INVALID also for an empty range or a NULL `seat`. */
hf_status hf_table_claim_any(hf_table *table, uint32_t first, uint32_t count, uint64_t holder,
                             uint32_t ttl_ms, uint32_t *seat);

/* Moves the deadline to now + ttl_ms, unless it is later already.
 * HF_GONE: lapsed, given back or someone else's. HF_ALREADY_SOLD. HF_CLOCK_RANGE: as for claim. */
hf_status hf_table_renew(hf_table *table, uint32_t seat, uint64_t holder, uint32_t ttl_ms);

/* Turns a live hold into a sale, which never lapses. On HF_OK, *repeat (which may be NULL) says
 * whether the seat was sold to this holder already; of racing confirms exactly one is no repeat.
 * HF_GONE: lapsed, given back or someone else's. */
hf_status hf_table_confirm(hf_table *table, uint32_t seat, uint64_t holder, bool *repeat);

/* Gives a held seat back. HF_GONE: lapsed, given back or someone else's. HF_ALREADY_SOLD. */
hf_status hf_table_release(hf_table *table, uint32_t seat, uint64_t holder);

/* Gives a sold seat back. HF_GONE: lapsed, given back or someone else's. HF_NOT_SOLD: only held. */
hf_status hf_table_cancel(hf_table *table, uint32_t seat, uint64_t holder);

/* Takes a free seat off sale. HF_OK also if it is blocked already. HF_TAKEN: held or sold. */
hf_status hf_table_block(hf_table *table, uint32_t seat);

/* Frees a blocked seat. HF_OK also for any other, which stays as it is. */
hf_status hf_table_unblock(hf_table *table, uint32_t seat);

/* Reads one seat, and frees it if its hold has lapsed. Whoever sees a seat sold also sees what was
 * written before the confirm. */
hf_status hf_table_peek(hf_table *table, uint32_t seat, hf_seat *out);

/* ---- Tables that processes share ----
 *
 * `fd` is open for reading and writing, from shm_open, memfd_create or open. It stays the caller's
 * and may be closed at once. A handle survives fork. A process may die at any instruction: its
 * holds lapse like any others. Nobody may shrink the file while it is in use.
 *
 * All processes must read the same time: the coarse or precise clock in one time namespace, or
 * clocks of the host's that agree. Attaching checks the namespace, so a process that enters another
 * one, by setns or as a child after unshare, must attach again instead of using its old handle. */

/* Makes a table in an empty file. Of callers that race, one succeeds.
 * HF_TAKEN: the file is not empty, and is left alone. HF_NO_MEMORY: no space. HF_INVALID. */
hf_status hf_table_create_shared(const hf_table_options *options, int fd, hf_table **table,
                                 hf_error *error);

/* Opens the table that hf_table_create_shared made in the file. A refusal writes nothing to it.
 * HF_NOT_FOUND: no table yet; its creator is still at work, or died.
 * HF_GONE: made before the last boot, so its deadlines mean nothing. Remove the file.
 * HF_CORRUPT: truncated, or its header is damaged.
 * HF_INVALID: not a table, of an unknown version, made with the other kind of clock (the system's
 * or the host's), or made in a time namespace whose clock differs from this one's. HF_NO_MEMORY. */
hf_status hf_table_attach(int fd, hf_clock clock, hf_table **table, hf_error *error);

#ifdef __cplusplus
}
#endif
#endif
