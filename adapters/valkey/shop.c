#include "shop.h"

#include <stdio.h>

/* How far the wall clock can be set back under a running sale before its time stands still. */
#define EPOCH_MARGIN_MS (UINT64_C(30) * 24 * 60 * 60 * 1000)

/* Holds are retired one at a time through take_expired, so the engine's queue stays empty. */
enum {
    ENGINE_NOTICES = 16
};

vk_type *shop_type;
size_t shop_max_bytes = (size_t)1 << 30;
hf_line hold_lines[HF_SALE_MAX_LINES];

static void *allocate(void *context, size_t size)
{
    shop *self = context;
    void *memory = size <= self->max_bytes - self->bytes ? server_try_calloc(size) : NULL;
    if (memory)
        self->bytes += size;
    return memory;
}

static void release(void *context, void *memory, size_t size)
{
    shop *self = context;
    self->bytes -= size;
    server.Free(memory);
}

shop *shop_create(size_t max_bytes)
{
    shop *self = server.Calloc(1, sizeof *self);
    self->max_bytes = max_bytes;
    self->due_ms = self->wake_ms = NEVER;
    return self;
}

hf_allocator shop_allocator(shop *self)
{
    return (hf_allocator){allocate, release, self};
}

void rules_add_quota(rules *self, uint32_t limit)
{
    put_bytes(&self->quota_limits, &limit, sizeof limit);
    self->options.quota_count++;
}

void rules_add_tariff(rules *self)
{
    put_bytes(&self->tariffs, &(hf_tariff){0}, sizeof(hf_tariff));
    self->options.tariff_count++;
}

void rules_add_tariff_quota(rules *self, uint32_t quota)
{
    put_bytes(&self->tariff_quotas, &quota, sizeof quota);
    ((hf_tariff *)self->tariffs.data)[self->options.tariff_count - 1].quota_count++;
}

/* The buffers move while they grow, so pointers into them are set last. */
static void link_rules(rules *self)
{
    hf_tariff *tariffs = (hf_tariff *)self->tariffs.data;
    const uint32_t *quotas = (const uint32_t *)self->tariff_quotas.data;
    for (uint32_t i = 0; quotas && i < self->options.tariff_count; i++) {
        tariffs[i].quotas = quotas;
        quotas += tariffs[i].quota_count;
    }
    self->options.tariffs = tariffs;
    self->options.quota_limits = (const uint32_t *)self->quota_limits.data;
}

hf_status shop_start(shop *self, const hf_venue *venue, uint64_t at_ms, hf_error *error)
{
    const uint64_t now_ms = server_now_ms();
    const uint64_t earlier_ms = at_ms < now_ms ? at_ms : now_ms;
    self->epoch_ms = earlier_ms > EPOCH_MARGIN_MS ? earlier_ms - EPOCH_MARGIN_MS : 0;
    hf_tick_set(&self->tick, self->epoch_ms);

    link_rules(&self->rules);
    hf_sale_options options = self->rules.options;
    options.venue = venue;
    options.max_expired = ENGINE_NOTICES;
    options.clock = hf_clock_tick(&self->tick);
    options.allocator = shop_allocator(self);
    const hf_status status = hf_sale_create(&options, &self->sale, error);
    if (status == HF_NO_MEMORY)
        snprintf(error->message, sizeof error->message,
                 "the sale needs more than max-sale-bytes (%zu) or than the server can allocate; "
                 "lower MAXHOLDS or MAXLINES",
                 shop_max_bytes);
    if (status != HF_OK)
        return status;

    /* From here only an audit allocates, in proportion to the sale. */
    self->max_bytes = SIZE_MAX;
    /* Ids name records, so a copy needs this number even if the engine's default changes. */
    hf_sale_stats stats;
    hf_sale_get_stats(self->sale, &stats);
    self->rules.options.max_holds = stats.max_holds;
    hf_venue_info info;
    hf_venue_get_info(venue, &info);
    self->fingerprint = info.fingerprint;
    self->has_capacity = options.capacity != 0;
    shop_rest_at(self, at_ms);
    return HF_OK;
}

void shop_destroy(shop *self)
{
    if (!self)
        return;
    hf_sale_destroy(self->sale);
    buffer_free(&self->outbox);
    buffer_free(&self->rules.quota_limits);
    buffer_free(&self->rules.tariffs);
    buffer_free(&self->rules.tariff_quotas);
    server.Free(self);
}

size_t shop_bytes(const shop *self)
{
    return sizeof *self + self->bytes + self->outbox.room + self->rules.quota_limits.room +
           self->rules.tariffs.room + self->rules.tariff_quotas.room;
}

void shop_rest_at(shop *self, uint64_t at_ms)
{
    self->settled_ms = at_ms > self->epoch_ms ? at_ms : self->epoch_ms;
    hf_tick_set(&self->tick, self->settled_ms);
}

void shop_note_hold(shop *self, const hf_hold *hold)
{
    const uint64_t deadline_ms = self->settled_ms + hold->ms_left;
    if (hold->state == HF_HOLD_HELD && deadline_ms < self->due_ms)
        self->due_ms = deadline_ms;
}

hf_status shop_set_limit(shop *self, hf_scope scope, uint32_t id, uint32_t limit)
{
    const hf_status status = hf_sale_set_limit(self->sale, scope, id, limit);
    if (status == HF_OK && scope == HF_SCOPE_SALE)
        self->has_capacity = limit != HF_NO_LIMIT;
    return status;
}

shop *shop_find(vk_context *context, vk_string *name, int mode, bool *exists)
{
    vk_key *key = server.OpenKey(context, name, mode);
    shop *self = server.ModuleTypeGetType(key) == shop_type ? server.ModuleTypeGetValue(key) : NULL;
    if (exists)
        *exists = self || server.KeyType(key) != VK_KEY_EMPTY;
    server.CloseKey(key);
    return self;
}

void shop_store(vk_context *context, vk_string *name, shop *self)
{
    vk_key *key = server.OpenKey(context, name, VK_OPEN_WRITE);
    server.ModuleTypeSetValue(key, shop_type, self);
    server.CloseKey(key);
}
