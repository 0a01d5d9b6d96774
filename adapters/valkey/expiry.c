/* An alarm knows its shop by key name and serial, never by pointer, since a shop can be freed on
 * another thread. One that finds no such shop lapses. Replicas keep their alarms ringing to no
 * effect, so that a promoted one starts to expire holds with no search of the keyspace. */
#include "expiry.h"

#include "notices.h"

#include <string.h>

enum {
    BATCH = 1024,        /* expiries, and notices, in one turn of the server's loop */
    RETRY_MS = 100,      /* while this node may not write, or the stream refuses */
    MAX_SLEEP_MS = 1000, /* timers run on the monotonic clock, and the wall clock can jump */
};

typedef struct alarm {
    uint64_t serial;
    int db;
    vk_string *name;
} alarm;

static vk_context *timers;
static uint64_t last_serial;

static void find_next_deadline(shop *self)
{
    hf_sale_stats stats;
    hf_sale_get_stats(self->sale, &stats);
    self->due_ms =
        stats.next_deadline_ms == UINT32_MAX ? NEVER : self->settled_ms + stats.next_deadline_ms;
}

/* Retires up to `most` holds. The clock moves on only once none is left due. */
static void retire(vk_context *context, vk_string *name, shop *self, uint64_t now_ms, size_t most)
{
    hf_tick_set(&self->tick, now_ms);
    hf_hold hold;
    for (; most && hf_sale_take_expired(self->sale, &hold, hold_lines, HF_SALE_MAX_LINES) == HF_OK;
         most--) {
        const record lapsed = record_at(&hold, hold_lines, now_ms);
        put_record(effect_add(self, ENTRY_LAPSE), &lapsed);
        notices_add(self, &lapsed);
        if (effects_are_large())
            effects_send(context, name);
    }
    effects_send(context, name);
    shop_rest_at(self, most ? now_ms : self->settled_ms);
    find_next_deadline(self);
}

void expiry_settle(vk_context *context, vk_string *name, shop *self, uint64_t now_ms)
{
    if (now_ms < self->due_ms) {
        shop_rest_at(self, now_ms);
        return;
    }
    retire(context, name, self, now_ms, SIZE_MAX);
    expiry_watch(context, name, self, now_ms);
}

static vk_timer_handler ring;

static void set_alarm(int db, const vk_string *name, shop *self, uint64_t now_ms, uint64_t at_ms)
{
    uint64_t sleep_ms = at_ms > now_ms ? at_ms - now_ms : 0;
    if (sleep_ms > MAX_SLEEP_MS)
        sleep_ms = MAX_SLEEP_MS;
    size_t size;
    const char *text = server.StringPtrLen(name, &size);
    alarm *next = server.Calloc(1, sizeof *next);
    *next = (alarm){++last_serial, db, server.CreateString(NULL, text, size)};
    self->alarm = next->serial;
    self->wake_ms = now_ms + sleep_ms;
    server.CreateTimer(timers, (long long)sleep_ms, ring, next);
}

static uint64_t next_work_ms(const shop *self)
{
    return self->outbox.size ? 0 : self->due_ms;
}

void expiry_watch(vk_context *context, const vk_string *name, shop *self, uint64_t now_ms)
{
    const uint64_t work_ms = next_work_ms(self);
    if (work_ms == NEVER)
        return;
    /* An alarm is lost if it rings while its key is hidden, as during a replica's reload. */
    const bool in_time = self->wake_ms <= work_ms || self->wake_ms <= now_ms + 1;
    if (!in_time || self->wake_ms + MAX_SLEEP_MS < now_ms)
        set_alarm(server.GetSelectedDb(context), name, self, now_ms, work_ms);
}

void expiry_adopt(int db, const vk_string *name, shop *self)
{
    const uint64_t now_ms = server_now_ms();
    set_alarm(db, name, self, now_ms, now_ms);
}

static shop *find_in(vk_context *context, const alarm *rung, int db)
{
    shop *self = server.SelectDb(context, db) == VK_OK
                     ? shop_find(context, rung->name, VK_OPEN_READ | VK_OPEN_NO_TOUCH, NULL)
                     : NULL;
    return self && self->alarm == rung->serial ? self : NULL;
}

/* Leaves the shop's database selected. SWAPDB moves keys with no event for each. */
static shop *find(vk_context *context, const alarm *rung)
{
    shop *self = find_in(context, rung, rung->db);
    for (int db = 0; !self && server.SelectDb(context, db) == VK_OK; db++)
        self = find_in(context, rung, db);
    return self;
}

/* A node that is still importing the slot has the key, but the server redirects calls on it.
 * This call frees the shop if the key's own TTL has just ended. */
static bool owns(vk_context *context, vk_string *name)
{
    return server_may_write(context) &&
           (!(server.GetContextFlags(context) & VK_IS_CLUSTER) ||
            server_call_succeeded(server.Call(context, "EXISTS", "s", name)));
}

/* Returns when to ring again. */
static uint64_t work(vk_context *context, vk_string *name, shop *self, uint64_t now_ms, bool owned)
{
    find_next_deadline(self);
    if (next_work_ms(self) > now_ms)
        return next_work_ms(self);
    if (!owned)
        return now_ms + RETRY_MS;
    if (self->due_ms <= now_ms)
        retire(context, name, self, now_ms, BATCH);
    if (self->outbox.size && !notices_deliver(context, name, self, BATCH))
        return now_ms + RETRY_MS;
    return next_work_ms(self);
}

static void ring(vk_context *context, void *data)
{
    alarm *rung = data;
    const uint64_t now_ms = server_now_ms();
    shop *self = find(context, rung);
    bool owned = false;
    if (self && next_work_ms(self) <= now_ms) {
        owned = owns(context, rung->name);
        self = find(context, rung);
    }
    if (self) {
        const uint64_t again_ms = work(context, rung->name, self, now_ms, owned);
        self->wake_ms = NEVER;
        /* The server runs every timer that is due before it serves clients again. */
        if (again_ms != NEVER)
            set_alarm(server.GetSelectedDb(context), rung->name, self, now_ms,
                      again_ms > now_ms ? again_ms : now_ms + 1);
    }
    server.FreeString(NULL, rung->name);
    server.Free(rung);
}

static int on_key_event(vk_context *context, int kind, const char *event, vk_string *name)
{
    (void)kind;
    if (strcmp(event, "rename_to") != 0 && strcmp(event, "move_to") != 0 &&
        strcmp(event, "copy_to") != 0)
        return VK_OK;
    shop *self = shop_find(context, name, VK_OPEN_READ | VK_OPEN_NO_TOUCH, NULL);
    if (self)
        expiry_adopt(server.GetSelectedDb(context), name, self);
    return VK_OK;
}

void expiry_start(vk_context *context)
{
    timers = server.GetDetachedThreadSafeContext(context);
    server.SubscribeToKeyspaceEvents(context, VK_EVENTS_GENERIC, on_key_event);
}
