#include "value/sale_object.h"

#include "host/server.h"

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

static void *allocate(void *context, size_t size)
{
    sale_object *self = context;
    void *memory = size <= self->max_bytes - self->bytes ? server_try_calloc(size) : NULL;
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

hf_status sale_object_start(sale_object *self, const hf_venue *venue, uint64_t at_ms,
                            hf_error *error)
{
    const uint64_t now_ms = server_now_ms();
    const uint64_t earlier_ms = at_ms < now_ms ? at_ms : now_ms;
    self->epoch_ms = earlier_ms > EPOCH_MARGIN_MS ? earlier_ms - EPOCH_MARGIN_MS : 0;
    hf_tick_set(&self->tick, self->epoch_ms);

    settings_link(&self->settings);
    hf_sale_options options = self->settings.options;
    options.venue = venue;
    options.max_expired = ENGINE_NOTICES;
    options.clock = hf_clock_tick(&self->tick);
    options.allocator = sale_object_allocator(self);
    const hf_status status = hf_sale_create(&options, &self->sale, error);
    if (status == HF_NO_MEMORY)
        snprintf(error->message, sizeof error->message,
                 "the sale needs more than max-sale-bytes (%zu) or than the server can allocate; "
                 "lower MAXHOLDS or MAXLINES",
                 max_sale_bytes);
    if (status != HF_OK)
        return status;

    /* The bound can go: from now on only an audit allocates, and only in proportion to the sale. */
    self->max_bytes = SIZE_MAX;
    /* A hold's id contains the index of its record, so a stored sale must get the same max_holds
     * back, even if the engine's default changes. */
    hf_sale_stats stats;
    hf_sale_get_stats(self->sale, &stats);
    self->settings.options.max_holds = stats.max_holds;
    hf_venue_info info;
    hf_venue_get_info(venue, &info);
    self->fingerprint = info.fingerprint;
    self->has_capacity = options.capacity != 0;
    sale_object_set_clock(self, at_ms);
    return HF_OK;
}

void sale_object_destroy(sale_object *self)
{
    if (!self)
        return;
    if (self->stopped)
        stopped_sales--;
    hf_sale_destroy(self->sale);
    buffer_free(&self->outbox.bytes);
    settings_free(&self->settings);
    server.Free(self);
}

size_t sale_object_bytes(const sale_object *self)
{
    return sizeof *self + self->bytes + self->outbox.bytes.capacity +
           settings_bytes(&self->settings);
}

void sale_object_set_clock(sale_object *self, uint64_t at_ms)
{
    self->clock_ms = at_ms > self->epoch_ms ? at_ms : self->epoch_ms;
    hf_tick_set(&self->tick, self->clock_ms);
}

void sale_object_track_deadline(sale_object *self, const hf_hold *hold)
{
    const uint64_t deadline_ms = self->clock_ms + hold->ms_left;
    if (hold->state == HF_HOLD_HELD && deadline_ms < self->due_ms)
        self->due_ms = deadline_ms;
}

hf_status sale_object_set_limit(sale_object *self, hf_scope scope, uint32_t id, uint32_t limit)
{
    const hf_status status = hf_sale_set_limit(self->sale, scope, id, limit);
    if (status == HF_OK && scope == HF_SCOPE_SALE)
        self->has_capacity = limit != HF_NO_LIMIT;
    return status;
}

void sale_object_add_notice(sale_object *self, const stored_hold *lapsed)
{
    if (self->settings.max_notices)
        outbox_add(&self->outbox, lapsed);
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
