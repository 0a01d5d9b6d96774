/* A timer refers to its sale by key name and timer id, never by pointer, because another thread can
 * free the sale. A timer that finds no such sale does nothing. On a replica timers keep firing and
 * change nothing, so that once promoted it expires holds without searching the keyspace for sales.
 */
#include "keyspace/expiry.h"

#include "keyspace/effects.h"
#include "keyspace/keys.h"
#include "keyspace/notices.h"
#include "keyspace/offers.h"
#include "value/lines.h"

#include <string.h>

enum {
    BATCH = 1024,        /* expiries, offers and notices, each, in one turn of the server's loop */
    RETRY_MS = 100,      /* while this node may not write, or the stream refuses */
    MAX_SLEEP_MS = 1000, /* timers run on the monotonic clock, and the wall clock can jump */
};

typedef struct timer {
    uint64_t id;
    int db;
    vk_string *name;
} timer;

static vk_context *timer_context;
static uint64_t last_timer_id;

/* Expires up to `most` holds. The clock stays at `now_ms` only if that left none due; otherwise
 * it goes back to where it was. */
static void expire_due(vk_context *context, vk_string *name, sale_object *self, uint64_t now_ms,
                       size_t most)
{
    self->reading_ms = now_ms;
    hf_hold hold;
    for (; most && hf_sale_take_expired(self->sale, &hold, hold_lines, HF_SALE_MAX_LINES) == HF_OK;
         most--) {
        const stored_hold lapsed = stored_hold_at(&hold, hold_lines, now_ms);
        put_stored_hold(effect_add(self, ENTRY_EXPIRE), &lapsed);
        sale_object_add_notice(self, TOPIC_EXPIRED, &lapsed);
        if (effects_are_large())
            effects_send(context, name);
    }
    effects_send(context, name);
    sale_object_set_clock(self, most ? now_ms : self->clock_ms);
    const uint32_t closed = self->closed_channels;
    sale_object_find_due(self);
    if (self->closed_channels != closed) {
        effect_add(self, ENTRY_TICK);
        effects_send(context, name);
    }
}

void expiry_catch_up(vk_context *context, vk_string *name, sale_object *self, uint64_t now_ms)
{
    if (now_ms < self->due_ms) {
        sale_object_set_clock(self, now_ms);
        return;
    }
    expire_due(context, name, self, now_ms, SIZE_MAX);
    expiry_schedule(context, name, self, now_ms);
}

static vk_timer_handler on_timer;

static void set_timer(int db, const vk_string *name, sale_object *self, uint64_t now_ms,
                      uint64_t at_ms)
{
    uint64_t sleep_ms = at_ms > now_ms ? at_ms - now_ms : 0;
    if (sleep_ms > MAX_SLEEP_MS)
        sleep_ms = MAX_SLEEP_MS;
    timer *next = server.Calloc(1, sizeof *next);
    *next = (timer){++last_timer_id, db, server_copy_string(name)};
    self->timer_id = next->id;
    self->timer_ms = now_ms + sleep_ms;
    server.CreateTimer(timer_context, (long long)sleep_ms, on_timer, next);
}

static uint64_t next_work_ms(const sale_object *self)
{
    if (self->stopped)
        return NEVER;
    const bool has_notices =
        self->outboxes[TOPIC_EXPIRED].count || self->outboxes[TOPIC_OFFERS].count;
    return has_notices || self->offers_due ? 0 : self->due_ms;
}

void expiry_schedule(vk_context *context, const vk_string *name, sale_object *self, uint64_t now_ms)
{
    const uint64_t work_ms = next_work_ms(self);
    if (work_ms == NEVER)
        return;
    /* A timer that is long overdue was lost: it fired while its key could not be found, as happens
     * during a replica's reload. */
    const bool in_time = self->timer_ms <= work_ms || self->timer_ms <= now_ms + 1;
    if (!in_time || self->timer_ms + MAX_SLEEP_MS < now_ms)
        set_timer(server.GetSelectedDb(context), name, self, now_ms, work_ms);
}

void expiry_start_timer(int db, const vk_string *name, sale_object *self)
{
    const uint64_t now_ms = server_now_ms();
    set_timer(db, name, self, now_ms, now_ms);
}

static sale_object *find_in(vk_context *context, const timer *fired, int db)
{
    sale_object *self =
        server.SelectDb(context, db) == VK_OK
            ? key_find_sale(context, fired->name, VK_OPEN_READ | VK_OPEN_NO_TOUCH, NULL)
            : NULL;
    return self && self->timer_id == fired->id ? self : NULL;
}

/* Finds the timer's sale and leaves its database selected. It may have to try every database,
 * because SWAPDB moves keys without an event for each. */
static sale_object *find(vk_context *context, const timer *fired)
{
    sale_object *self = find_in(context, fired, fired->db);
    for (int db = 0; !self && server.SelectDb(context, db) == VK_OK; db++)
        self = find_in(context, fired, db);
    return self;
}

/* True if this node may change the sale. A node that is still importing the slot has the key but
 * does not own it, which shows in the server's refusing a command on it. That command deletes the
 * key if the key's own TTL has just ended, so the caller must look the sale up again. */
static bool owns(vk_context *context, vk_string *name)
{
    return server_may_write(context) &&
           (!(server.GetContextFlags(context) & VK_IS_CLUSTER) ||
            server_call_succeeded(server.Call(context, "EXISTS", "s", name)));
}

/* Expires holds, makes offers and delivers notices. Returns when the timer should next fire, or
 * NEVER. */
static uint64_t do_due_work(vk_context *context, vk_string *name, sale_object *self,
                            uint64_t now_ms, bool owned)
{
    sale_object_find_due(self);
    self->offers_due = self->offers_due && offers_count_waiting(self);
    if (next_work_ms(self) > now_ms)
        return next_work_ms(self);
    if (!owned)
        return now_ms + RETRY_MS;
    if (self->due_ms <= now_ms)
        expire_due(context, name, self, now_ms, BATCH);
    if (self->offers_due && self->due_ms > now_ms) {
        sale_object_set_clock(self, now_ms);
        offers_make_due(context, name, self, BATCH);
    }
    bool delivered = true;
    for (topic about = 0; about < TOPICS; about++)
        delivered &= notices_deliver(context, name, self, about, BATCH);
    return delivered ? next_work_ms(self) : now_ms + RETRY_MS;
}

static void on_timer(vk_context *context, void *data)
{
    timer *fired = data;
    const uint64_t now_ms = server_now_ms();
    sale_object *self = find(context, fired);
    bool owned = false;
    if (self && next_work_ms(self) <= now_ms) {
        owned = owns(context, fired->name);
        self = find(context, fired);
    }
    if (self && !self->stopped) {
        const uint64_t again_ms = do_due_work(context, fired->name, self, now_ms, owned);
        self->timer_ms = NEVER;
        /* Wait at least 1 ms: the server runs every timer that is due before it serves clients. */
        if (again_ms != NEVER)
            set_timer(server.GetSelectedDb(context), fired->name, self, now_ms,
                      again_ms > now_ms ? again_ms : now_ms + 1);
    }
    server.FreeString(NULL, fired->name);
    server.Free(fired);
}

static int on_key_event(vk_context *context, int kind, const char *event, vk_string *name)
{
    (void)kind;
    if (strcmp(event, "rename_to") != 0 && strcmp(event, "move_to") != 0 &&
        strcmp(event, "copy_to") != 0)
        return VK_OK;
    sale_object *self = key_find_sale(context, name, VK_OPEN_READ | VK_OPEN_NO_TOUCH, NULL);
    if (self)
        expiry_start_timer(server.GetSelectedDb(context), name, self);
    return VK_OK;
}

void expiry_register(vk_context *context)
{
    timer_context = server.GetDetachedThreadSafeContext(context);
    server.SubscribeToKeyspaceEvents(context, VK_EVENTS_GENERIC, on_key_event);
}
