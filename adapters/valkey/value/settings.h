/* The options that a sale was created with. The module keeps them for snapshots, since the engine
 * has no call that returns them. */
#ifndef HOLDFAST_VALKEY_SETTINGS_H
#define HOLDFAST_VALKEY_SETTINGS_H

#include "host/bytes.h"

#include <holdfast/sale.h>

typedef struct settings {
    hf_sale_options options; /* after settings_link, its arrays point into the buffers below */
    buffer quota_limits;     /* of uint32_t */
    buffer tariffs;          /* of hf_tariff */
    buffer tariff_quotas;    /* of uint32_t: the first tariff's quotas, then the second's, ... */
    uint32_t max_notices;
} settings;

void settings_add_quota(settings *self, uint32_t limit);
void settings_add_tariff(settings *self);
/* Makes the tariff that was added last draw on `quota`. */
void settings_add_tariff_quota(settings *self, uint32_t quota);

/* Points `options` into the buffers. Call it after the last addition: a buffer moves as it grows.
 */
void settings_link(settings *self);

size_t settings_bytes(const settings *self);
void settings_free(settings *self);

#endif
