/* The value of one key: an engine sale, and what the module needs to store it and expire its holds.
 *
 * Any engine call expires the holds that are due by the sale's clock. But only a primary may expire
 * a hold, and it must replicate each expiry. So the module gives the sale a manual clock and keeps
 * it at `clock_ms`, a time before every deadline in the sale, at which no engine call expires
 * anything. A primary advances that time only after it has expired what is due (keyspace/expiry.c).
 * A replica, or a replay of the log, takes it from each effect. Saves and reads never advance it.
 *
 * Only the server's main thread uses a sale object. Another thread may destroy one that no key
 * refers to any more. */
#ifndef HOLDFAST_VALKEY_SALE_OBJECT_H
#define HOLDFAST_VALKEY_SALE_OBJECT_H

#include "value/outbox.h"
#include "value/settings.h"

#define NEVER UINT64_MAX

typedef struct sale_object {
    hf_sale *sale; /* NULL until started; it stays NULL if the object is stopped before that */
    uint64_t clock_ms;
    uint64_t reading_ms; /* what the engine's clock reads: `clock_ms`, except while holds expire */
    bool has_read_epoch;
    uint64_t due_ms;   /* no deadline or pending merge is earlier than this */
    uint64_t timer_ms; /* when the sale's timer fires, or NEVER */
    uint64_t timer_id; /* of the timer that was set last; earlier ones do nothing when they fire */
    uint64_t epoch_ms; /* `clock_ms` never goes back past this */
    uint64_t fingerprint;
    uint32_t closed_channels; /* a bit for each, as sale_object_find_due last saw them */
    bool offers_due; /* the module makes the offers, and the sale has changed since it tried */
    bool has_roll;
    buffer roll; /* see keyspace/offers.c */
    outbox outboxes[TOPICS];
    uint64_t dropped_notices;
    size_t bytes, max_bytes; /* allocated for the venue and the sale, and the bound on that */
    hf_sale_settings settings;
    own_settings own;
    bool stopped; /* see sale_object_stop */
    hf_error stop_cause;
} sale_object;

/* The most memory that a client can make one sale take, by HF.CREATE or RESTORE. */
extern size_t max_sale_bytes;

/* An object with no sale yet. Either make a venue with its allocator and start it, or fill in `own`
 * and load it from an image that was saved at `at_ms`. */
sale_object *sale_object_create(size_t max_bytes);
hf_allocator sale_object_allocator(sale_object *self);
hf_status sale_object_start(sale_object *self, const hf_venue *venue, settings *wanted,
                            uint64_t at_ms, hf_error *error);
hf_status sale_object_load(sale_object *self, const char *image, size_t size, uint64_t at_ms,
                           hf_error *error);

/* Appends the sale's image, as sized bytes. The server has no way for a save to fail, so with no
 * memory for the image the process aborts, as it does for the server's own buffers. */
void sale_object_save(const sale_object *self, buffer *out);

void sale_object_destroy(sale_object *self);
size_t sale_object_bytes(const sale_object *self);

/* `at_ms` must be before every deadline in the sale. */
void sale_object_set_clock(sale_object *self, uint64_t at_ms);

/* Works out `due_ms` and `closed_channels` afresh. */
void sale_object_find_due(sale_object *self);

/* Lowers `due_ms`, if needed, for a hold that has just been granted or restored. */
void sale_object_track_deadline(sale_object *self, const hf_hold *hold);

/* Queues a notice, unless the sale's notices are turned off. */
void sale_object_add_notice(sale_object *self, topic about, const stored_hold *notice);

/* Marks a sale to which this node could not apply one of its primary's changes. Such a copy may
 * show a sold seat as free, so from then on it refuses commands, ignores effects and expires
 * nothing. The mark is saved with the sale, and goes only when the key's value is replaced. */
void sale_object_stop(sale_object *self, const char *cause);

/* How many stopped sales this process has. */
size_t sale_object_count_stopped(void);

#endif
