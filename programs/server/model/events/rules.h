/* The settings of an event that say who may buy what, and who is next. */
#ifndef SERVER_RULES_H
#define SERVER_RULES_H

#include "base/fields.h"

#include <holdfast/sale.h>

/* An item of "tariffs". The caller frees the result's `quotas`. */
hf_tariff tariff_read(json_t *item, hf_error *error);

/* {"buyer_limit", "channels"} */
json_t *tariff_describe(const hf_tariff *tariff);

struct waiting_rules {
    uint32_t lists; /* 0: nobody can wait */
    uint32_t ttl_ms, offer_ttl_ms;
    bool strict;
};

struct waiting_rules waiting_rules_read(const json_t *settings, uint32_t max_lifetime_ms, bool demo,
                                        hf_error *error);

#endif
