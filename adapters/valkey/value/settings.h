/* The options of a sale that is about to be created, gathered one by one. */
#ifndef HOLDFAST_VALKEY_SETTINGS_H
#define HOLDFAST_VALKEY_SETTINGS_H

#include "host/bytes.h"

#include <holdfast/sale.h>

/* What the module keeps beside the engine's settings. */
typedef struct own_settings {
    uint32_t max_notices;
    uint32_t offer_ttl_ms; /* of the offers that the module makes by itself; 0: it makes none */
    bool has_tariffs;      /* false if the engine's tariff 0 is there only by default */
} own_settings;

typedef struct settings {
    hf_sale_options options; /* after settings_link, its arrays point into the buffers below */
    buffer quota_limits;     /* of uint32_t */
    buffer tariffs;          /* of hf_tariff */
    buffer tariff_quotas;    /* of uint32_t: the first tariff's quotas, then the second's, ... */
    own_settings own;
} settings;

void settings_add_quota(settings *self, uint32_t limit);
/* The result is valid until the next tariff is added. */
hf_tariff *settings_add_tariff(settings *self);
/* Makes the tariff that was added last draw on `quota`. */
void settings_add_tariff_quota(settings *self, uint32_t quota);

/* Points `options` into the buffers. Call it after the last addition: a buffer moves as it grows.
 */
void settings_link(settings *self);

void settings_free(settings *self);

#endif
