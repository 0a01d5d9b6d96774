/* The one encoding of saves, DUMP payloads, the append-only log and the replication stream.
 *
 * The unit is a frame: the encoding's version, the sale's `clock_ms`, and one or more entries. The
 * effect of a command is a frame. A snapshot is a series of frames whose first entry is an IMAGE.
 * Times are Unix milliseconds. An entry is its kind and then the fields below. A field is a varint
 * unless it is marked [64] for eight bytes, [s] for a string or [b] for sized bytes; host/bytes.h
 * describes them. "xs, each:" is a count followed by that many items.
 *
 *   IMAGE      max_notices offer_ttl_ms has_tariffs image[b]: the library's image (docs/saving.md)
 *              of the sale at the frame's time
 *   HOLD       hold: inserts or replaces a hold
 *   END        id[64]: takes a hold out
 *   LEFT       id[64]: the same, for an entry of the waiting list that may be gone already
 *   EXPIRE     hold: a hold expired, and its notice joins the outbox
 *   NOTICE     hold: a notice joins the outbox, and the sale stays as it is
 *   DELIVERED  count: that many notices left the outbox, for the stream or by being dropped
 *   OFFER      hold: the notice of an offer joins the offers' outbox
 *   ANNOUNCED  count: as DELIVERED, for that outbox
 *   LIMIT      scope id limit
 *   BLOCK      seat
 *   UNBLOCK    seat
 *   ASSIGN     seat channel
 *   MERGE      from into at_ms
 *   TICK       nothing but the frame's time, which has reached that of a merge
 *   STOPPED    cause[s]: ends the snapshot of a stopped sale, and is the whole snapshot of one that
 *              was stopped before it could be defined
 *
 *   hold       id[64] state (0 held or lapsed, 1 sold, 2 waiting) revision buyer key
 *              request_digest[64] start_ms deadline_ms (0 if sold) lines, each: kind id units
 * tariff
 *
 * Version 1 has DEFINE in place of IMAGE (see version1.h), and none of the kinds that follow IMAGE
 * in entry_kind. */
#ifndef HOLDFAST_VALKEY_ENCODING_H
#define HOLDFAST_VALKEY_ENCODING_H

#include "value/settings.h"

#include <holdfast/sale.h>

enum {
    ENCODING_VERSION = 2,
    FRAME_BYTES = 65536, /* a frame is closed once an entry takes it past this */
};

/* Later than any real date, and small enough that no sum of times overflows. */
#define MAX_TIME_MS (UINT64_C(1) << 48)

/* 24 days, which is half the range of a hold's ms_left. The other half is a margin: ms_left grows
 * when the wall clock is set back. */
#define MAX_TTL_MS INT32_MAX

typedef enum entry_kind {
    ENTRY_DEFINE = 1,
    ENTRY_HOLD,
    ENTRY_END,
    ENTRY_EXPIRE,
    ENTRY_DELIVERED,
    ENTRY_LIMIT,
    ENTRY_BLOCK,
    ENTRY_UNBLOCK,
    ENTRY_STOPPED,
    ENTRY_IMAGE,
    ENTRY_OFFER,
    ENTRY_ANNOUNCED,
    ENTRY_ASSIGN,
    ENTRY_MERGE,
    ENTRY_TICK,
    ENTRY_LEFT,
    ENTRY_NOTICE,
} entry_kind;

/* Starts an entry, after the frame's header if the frame is empty. Returns `frame`, to which the
 * caller appends the entry's fields. */
buffer *begin_entry(buffer *frame, uint64_t clock_ms, entry_kind kind);

/* A hold as it is stored: with absolute times in place of the engine's age_ms and ms_left. */
typedef struct stored_hold {
    hf_hold hold;
    uint64_t start_ms, deadline_ms;
    const hf_line *lines;
} stored_hold;

static inline bool has_deadline(const hf_hold *hold)
{
    return hold->state == HF_HOLD_HELD || hold->state == HF_HOLD_WAITING;
}

/* Converts a hold that the engine described when the sale's clock read `at_ms`. */
stored_hold stored_hold_at(const hf_hold *hold, const hf_line *lines, uint64_t at_ms);
void put_stored_hold(buffer *out, const stored_hold *self);
/* Reads the lines into hold_lines. */
stored_hold get_stored_hold(reader *in);

void put_own_settings(buffer *out, const own_settings *self);
own_settings get_own_settings(reader *in);

void put_limit(buffer *out, hf_scope scope, uint32_t id, uint32_t limit);
void put_merge(buffer *out, uint32_t from, uint32_t into, uint64_t at_ms);

#endif
