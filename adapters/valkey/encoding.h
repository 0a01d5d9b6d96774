/* The one encoding of saves, DUMP payloads, the append-only log and the replication stream.
 *
 * A chunk is the version, the shop's settled time, and entries. A command's effect is a chunk, and
 * a snapshot is a series of them whose first entry is a DEFINE. Times are Unix milliseconds.
 * Below, a plain field is a number, [w] a word and [s] a name, as bytes.h writes them.
 *
 *   DEFINE     areas, each: section[s] category[s] pooled units on_request
 *              rows, each: area name[s] seats, each: label[s] rank aisle_before x y (float bits)
 *              fingerprint[w] capacity buyer_limit max_lifetime_ms max_holds max_lines max_notices
 *              quotas, each: limit;  tariffs, each: quotas, each: quota
 *   HOLD       record: inserts or replaces a hold
 *   END        id[w]: a hold was released or cancelled
 *   LAPSE      record: a hold expired, and its notice joins the outbox
 *   DELIVERED  count: that many notices left the outbox
 *   LIMIT      scope id limit
 *   BLOCK      seat
 *   UNBLOCK    seat
 *
 *   record     id[w] sold revision buyer key request_digest[w] start_ms deadline_ms (0 unless held)
 *              lines, each: kind id units tariff
 *
 * The venue is stored as built, not as its text, so that a stored sale never depends on how a later
 * release reads a seat map. */
#ifndef HOLDFAST_VALKEY_ENCODING_H
#define HOLDFAST_VALKEY_ENCODING_H

#include "shop.h"

enum {
    ENCODING_VERSION = 1,
    CHUNK_BYTES = 65536, /* a chunk is closed once an entry takes it past this */
};

typedef enum entry_kind {
    ENTRY_DEFINE = 1,
    ENTRY_HOLD,
    ENTRY_END,
    ENTRY_LAPSE,
    ENTRY_DELIVERED,
    ENTRY_LIMIT,
    ENTRY_BLOCK,
    ENTRY_UNBLOCK,
} entry_kind;

/* A hold with absolute times, which stand in for its age_ms and ms_left. */
typedef struct record {
    hf_hold hold;
    uint64_t start_ms, deadline_ms;
    const hf_line *lines;
} record;

/* Of a hold that the engine described when its clock read `at_ms`. */
record record_at(const hf_hold *hold, const hf_line *lines, uint64_t at_ms);
void put_record(buffer *out, const record *self);
/* The lines land in hold_lines. */
record get_record(reader *in);

void put_limit(buffer *out, hf_scope scope, uint32_t id, uint32_t limit);

typedef void chunk_sink(void *context, const char *chunk, size_t size);

/* Describes the whole shop, changing nothing. Safe in a forked child. */
void encode_snapshot(const shop *self, chunk_sink *sink, void *context);

/* The effects of the command or alarm that is running: add entries, then send them to the replicas
 * and the log as HF.APPLY. `effect_add` returns the buffer for the entry's fields. */
buffer *effect_add(const shop *self, entry_kind kind);
bool effects_are_large(void);
void effects_send(vk_context *context, vk_string *name);
void effects_send_snapshot(vk_context *context, vk_string *name, const shop *self);

/* Applies a chunk, which may hold any bytes, expiring nothing. A new shop takes only a chunk that
 * starts with DEFINE. After a failure the shop is consistent, with the earlier entries applied. */
hf_status apply_chunk(shop *self, const char *chunk, size_t size, hf_error *error);

#endif
