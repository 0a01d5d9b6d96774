#include "model/buyers/browser_carts.h"

#include "model/process/limits.h"

#include <jansson.h>
#include <pthread.h>
#include <stdlib.h>

enum {
    SHARDS = 16,
    FIRST_SWEEP_AT = 64,
};

struct shard {
    pthread_mutex_t lock;
    json_t *ids; /* an array of hold ids, by the bytes of the guest's code */
    size_t sweep_at;
};

struct browser_carts {
    hf_sale *sale;
    struct browser_limits limits;
    struct shard shards[SHARDS];
};

struct browser_carts *browser_carts_create(hf_sale *sale, struct browser_limits limits)
{
    struct browser_carts *table = must_allocate(sizeof *table);
    table->sale = sale;
    table->limits = limits;
    for (struct shard *shard = table->shards; shard < table->shards + SHARDS; shard++) {
        *shard = (struct shard){.ids = json_object(), .sweep_at = FIRST_SWEEP_AT};
        pthread_mutex_init(&shard->lock, NULL);
    }
    return table;
}

void browser_carts_destroy(struct browser_carts *table)
{
    for (size_t i = 0; table && i < SHARDS; i++) {
        json_decref(table->shards[i].ids);
        pthread_mutex_destroy(&table->shards[i].lock);
    }
    free(table);
}

void browser_carts_lock(struct browser_carts *table, uint64_t guest)
{
    pthread_mutex_lock(&table->shards[guest % SHARDS].lock);
}

void browser_carts_unlock(struct browser_carts *table, uint64_t guest)
{
    pthread_mutex_unlock(&table->shards[guest % SHARDS].lock);
}

/* Removes the ids that no longer count, and adds up the rest. Where only units are limited, an
 * empty cart is removed too, so that the list stays short. Filling the cart lists it again. */
static struct cart_usage prune(const struct browser_carts *table, json_t *ids, hf_hold_id except_id,
                               uint64_t except_key)
{
    struct cart_usage usage = {0};
    for (size_t i = json_array_size(ids); i-- > 0;) {
        const hf_hold_id id = (hf_hold_id)json_integer_value(json_array_get(ids, i));
        hf_hold hold;
        hf_line lines[MAX_LINES];
        if (hf_sale_inspect(table->sale, id, &hold, lines, MAX_LINES) != HF_OK ||
            hold.state != HF_HOLD_HELD || (hold.line_count == 0 && table->limits.carts == 0)) {
            json_array_remove(ids, i);
            continue;
        }
        const bool excepted = id == except_id || (except_key != 0 && hold.key == except_key);
        usage.has_excepted |= excepted;
        usage.carts += !excepted;
        for (uint32_t line = 0; line < hold.line_count; line++)
            *(excepted ? &usage.excepted_units : &usage.units) += lines[line].units;
    }
    return usage;
}

struct cart_usage browser_carts_count(struct browser_carts *table, uint64_t guest,
                                      hf_hold_id except_id, uint64_t except_key)
{
    const json_t *by_guest = table->shards[guest % SHARDS].ids;
    return prune(table, json_object_getn(by_guest, (const char *)&guest, sizeof guest), except_id,
                 except_key);
}

/* Forgets the browsers that have no cart left. It runs whenever the shard has doubled, so the table
 * stays in proportion to the live carts at a constant cost for each new browser. */
static void sweep(const struct browser_carts *table, struct shard *shard)
{
    for (void *at = json_object_iter(shard->ids), *next; at; at = next) {
        next = json_object_iter_next(shard->ids, at);
        json_t *ids = json_object_iter_value(at);
        prune(table, ids, 0, 0);
        if (json_array_size(ids) == 0)
            json_object_deln(shard->ids, json_object_iter_key(at), sizeof(uint64_t));
    }
    shard->sweep_at = 2 * json_object_size(shard->ids) + FIRST_SWEEP_AT;
}

void browser_carts_add(struct browser_carts *table, uint64_t guest, hf_hold_id id)
{
    if (table->limits.units == 0 && table->limits.carts == 0)
        return;
    struct shard *shard = &table->shards[guest % SHARDS];
    json_t *ids = json_object_getn(shard->ids, (const char *)&guest, sizeof guest);
    if (!ids) {
        if (json_object_size(shard->ids) >= shard->sweep_at)
            sweep(table, shard);
        ids = json_array();
        json_object_setn_new_nocheck(shard->ids, (const char *)&guest, sizeof guest, ids);
    }
    for (size_t i = 0; i < json_array_size(ids); i++)
        if ((hf_hold_id)json_integer_value(json_array_get(ids, i)) == id)
            return;
    json_array_append_new(ids, json_integer((json_int_t)id));
}
