#include "model/events/rules.h"

#include "model/process/limits.h"

#include <stdlib.h>

enum {
    USUAL_WAIT_MS = 7 * 24 * 3600 * 1000,
    DEMO_WAITING_LISTS = 64,
};

static uint32_t read_channels(const json_t *item, hf_error *error)
{
    const json_t *listed = field_array(error, item, "channels");
    uint32_t channels = 0;
    for (size_t i = 0; i < json_array_size(listed); i++)
        channels |= UINT32_C(1) << value_number(error, json_array_get(listed, i), "channels", 0,
                                                HF_SALE_CHANNELS - 1);
    if (listed && channels == 0)
        fail(error, "A tariff's \"channels\" must not be empty.");
    return channels;
}

hf_tariff tariff_read(json_t *item, hf_error *error)
{
    if (json_is_object(item))
        fields_known(error, item, "quotas buyer_limit channels");
    else if (!json_is_array(item))
        fail(error, "Each of \"tariffs\" must be an array of quota numbers, or an object.");
    const json_t *listed = json_is_array(item) ? item : field_array(error, item, "quotas");
    uint32_t *quotas = must(calloc(json_array_size(listed) + 1, sizeof *quotas));
    for (size_t i = 0; i < json_array_size(listed); i++)
        quotas[i] = value_number(error, json_array_get(listed, i), "tariffs", 0, UINT32_MAX);
    return (hf_tariff){
        .quotas = quotas,
        .quota_count = (uint32_t)json_array_size(listed),
        .buyer_limit = field_number(error, item, "buyer_limit", 0, INT32_MAX, 0),
        .channels = read_channels(item, error),
    };
}

json_t *tariff_describe(const hf_tariff *tariff)
{
    const uint32_t bits = tariff->channels ? tariff->channels : 1;
    json_t *channels = json_array();
    for (uint32_t channel = 0; channel < HF_SALE_CHANNELS; channel++)
        if (bits >> channel & 1)
            json_array_append_new(channels, json_integer(channel));
    return json_pack("{sIso}", "buyer_limit", (json_int_t)tariff->buyer_limit, "channels",
                     channels);
}

struct waiting_rules waiting_rules_read(const json_t *settings, uint32_t max_lifetime_ms, bool demo,
                                        hf_error *error)
{
    struct waiting_rules rules;
    rules.lists = field_number(error, settings, "max_waiting_lists", 0, HF_SALE_MAX_WAITING_LISTS,
                               demo ? DEMO_WAITING_LISTS : 0);
    rules.ttl_ms = field_number(error, settings, "wait_ttl_ms", 1, MAX_WAIT_MS, USUAL_WAIT_MS);
    rules.offer_ttl_ms =
        field_number(error, settings, "offer_ttl_ms", 1, MAX_LIFETIME_MS, max_lifetime_ms);
    if (rules.offer_ttl_ms > max_lifetime_ms)
        rules.offer_ttl_ms = max_lifetime_ms;
    rules.strict = field_flag(error, settings, "strict_waiting");
    return rules;
}
