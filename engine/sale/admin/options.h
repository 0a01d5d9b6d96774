/* Checking a sale's options. */
#ifndef HOLDFAST_SALE_ADMIN_OPTIONS_H
#define HOLDFAST_SALE_ADMIN_OPTIONS_H

#include <holdfast/sale.h>

enum {
    SPARE_HOLDS = 4096, /* for empty holds, and pools that grow */
    MOST_DEFAULT_HOLDS = 1 << 22,
};

/* For a venue of so many seats and units. */
static inline uint32_t default_max_holds(uint64_t units)
{
    return units < MOST_DEFAULT_HOLDS - SPARE_HOLDS ? (uint32_t)units + SPARE_HOLDS
                                                    : MOST_DEFAULT_HOLDS;
}

/* HF_OK, or HF_INVALID with the cause in `error`. */
hf_status hfi_check_options(const hf_sale_options *o, hf_error *error);

#endif
