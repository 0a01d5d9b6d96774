#include "value/sale_object.h"

#include "host/server.h"

#include <holdfast/image.h>

#include <stdatomic.h>
#include <stdio.h>

/* How far the wall clock can be set back under a running sale before its time stands still. */
#define EPOCH_MARGIN_MS (UINT64_C(30) * 24 * 60 * 60 * 1000)

/* The size of the engine's own queue of notices. It can be small: the module expires holds only
 * through hf_sale_take_expired, which queues one notice and hands it out at once. */
enum {
    ENGINE_NOTICES = 16
};

size_t max_sale_bytes = (size_t)1 << 30;

/* Atomic because the server may destroy a sale on another thread. */
static atomic_size_t stopped_sales;

static bool is_saving;

static void *allocate(void *context, size_t size)
{
    sale_object *self = context;
    if (size > self->max_bytes - self->bytes)
        return NULL;
    void *memory = is_saving ? server.Calloc(1, size) : server_try_calloc(size);
    if (memory)
        self->bytes += size;
    return memory;
}

static void release(void *context, void *memory, size_t size)
{
    sale_object *self = context;
    self->bytes -= size;
    server.Free(memory);
}

sale_object *sale_object_create(size_t max_bytes)
{
    sale_object *self = server.Calloc(1, sizeof *self);
    self->max_bytes = max_bytes;
    self->due_ms = self->timer_ms = NEVER;
    return self;
}

hf_allocator sale_object_allocator(sale_object *self)
{
    return (hf_allocator){allocate, release, self};
}

/* The engine takes its first reading as the earliest time that there is. That has to be well before
 * the time of its second, as of which it loads an image. An hf_tick cannot change in between. */
static uint64_t read_clock(void *context)
{
    sale_object *self = context;
    if (self->has_read_epoch)
        return self->reading_ms;
    self->has_read_epoch = true;
    return self->epoch_ms;
}

static hf_clock start_clock(sale_object *self, uint64_t at_ms)
{
    const uint64_t now_ms = server_now_ms();
    const uint64_t earlier_ms = at_ms < now_ms ? at_ms : now_ms;
    self->epoch_ms = earlier_ms > EPOCH_MARGIN_MS ? earlier_ms - EPOCH_MARGIN_MS : 0;
    sale_object_set_clock(self, at_ms);
    return (hf_clock){read_clock, self};
}

/* Takes the outcome of making the engine's sale. */
static hf_status finish_start(sale_object *self, hf_status status, hf_error *error)
{
    if (status == HF_NO_MEMORY)
        snprintf(error->message, sizeof error->message,
                 "the sale needs more than max-sale-bytes (%zu) or than the server can allocate; "
                 "lower MAXHOLDS or MAXLINES",
                 max_sale_bytes);
    if (status != HF_OK)
        return status;
    /* The bound can go: from now on only an audit or a save allocates, in proportion to the sale.
     */
    self->max_bytes = SIZE_MAX;
    hf_sale_get_settings(self->sale, &self->settings);
    hf_venue_info info;
    hf_venue_get_info(hf_sale_venue(self->sale), &info);
    self->fingerprint = info.fingerprint;
    self->offers_due = self->own.offer_ttl_ms != 0;
    sale_object_find_due(self);
    return HF_OK;
}

hf_status sale_object_start(sale_object *self, const hf_venue *venue, settings *wanted,
                            uint64_t at_ms, hf_error *error)
{
    settings_link(wanted);
    self->own = wanted->own;
    hf_sale_options options = wanted->options;
    options.venue = venue;
    options.max_expired = ENGINE_NOTICES;
    options.clock = start_clock(self, at_ms);
    options.allocator = sale_object_allocator(self);
    return finish_start(self, hf_sale_create(&options, &self->sale, error), error);
}

hf_status sale_object_load(sale_object *self, const char *image, size_t size, uint64_t at_ms,
                           hf_error *error)
{
    const hf_load_options options = {.clock = start_clock(self, at_ms),
                                     .allocator = sale_object_allocator(self),
                                     .fresh_ids = true};
    const hf_status status =
        finish_start(self, hf_sale_load(image, size, &options, &self->sale, error), error);
    if (status != HF_OK || self->settings.max_expired)
        return status;
    hf_sale_destroy(self->sale);
    self->sale = NULL;
    snprintf(error->message, sizeof error->message, "the image's sale keeps no expiry notices");
    return HF_INVALID;
}

void sale_object_save(const sale_object *self, buffer *out)
{
    hf_image image = {0};
    is_saving = true;
    hf_sale_save(self->sale, &image, NULL);
    is_saving = false;
    put_sized(out, image.bytes, image.size);
    hf_image_free(&image);
}

void sale_object_destroy(sale_object *self)
{
    if (!self)
        return;
    if (self->stopped)
        stopped_sales--;
    hf_sale_destroy(self->sale);
    for (topic about = 0; about < TOPICS; about++)
        buffer_free(&self->outboxes[about].bytes);
    buffer_free(&self->roll);
    server.Free(self);
}

size_t sale_object_bytes(const sale_object *self)
{
    return sizeof *self + self->bytes + self->roll.capacity +
           self->outboxes[TOPIC_EXPIRED].bytes.capacity +
           self->outboxes[TOPIC_OFFERS].bytes.capacity;
}

void sale_object_set_clock(sale_object *self, uint64_t at_ms)
{
    self->clock_ms = at_ms > self->epoch_ms ? at_ms : self->epoch_ms;
    self->reading_ms = self->clock_ms;
}

void sale_object_find_due(sale_object *self)
{
    hf_sale_stats stats;
    hf_sale_get_stats(self->sale, &stats);
    self->due_ms =
        stats.next_deadline_ms == UINT32_MAX ? NEVER : self->clock_ms + stats.next_deadline_ms;
    uint32_t closed = 0;
    for (uint32_t from = 0, into, in_ms; from < HF_SALE_CHANNELS; from++) {
        if (hf_sale_get_merge(self->sale, from, &into, &in_ms) != HF_OK)
            continue;
        if (in_ms == 0)
            closed |= 1U << from;
        else if (self->clock_ms + in_ms < self->due_ms)
            self->due_ms = self->clock_ms + in_ms;
    }
    /* A wall clock that is set back must not open a channel again. */
    if (closed != self->closed_channels)
        self->epoch_ms = self->clock_ms;
    self->closed_channels = closed;
}

void sale_object_track_deadline(sale_object *self, const hf_hold *hold)
{
    const uint64_t deadline_ms = self->clock_ms + hold->ms_left;
    if (has_deadline(hold) && deadline_ms < self->due_ms)
        self->due_ms = deadline_ms;
}

void sale_object_add_notice(sale_object *self, topic about, const stored_hold *notice)
{
    if (self->own.max_notices)
        outbox_add(&self->outboxes[about], notice);
}

void sale_object_stop(sale_object *self, const char *cause)
{
    if (self->stopped)
        return;
    self->stopped = true;
    stopped_sales++;
    snprintf(self->stop_cause.message, sizeof self->stop_cause.message, "%s", cause);
    /* The cause may come from a client's RESTORE, and goes into the server's log. */
    keep_on_one_line(self->stop_cause.message);
}

size_t sale_object_count_stopped(void)
{
    return stopped_sales;
}
