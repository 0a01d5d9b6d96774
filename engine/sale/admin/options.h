/* Checking a sale's options. */
#ifndef HOLDFAST_SALE_ADMIN_OPTIONS_H
#define HOLDFAST_SALE_ADMIN_OPTIONS_H

#include <holdfast/sale.h>

/* HF_OK, or HF_INVALID with the cause in `error`. */
hf_status hfi_check_options(const hf_sale_options *o, hf_error *error);

#endif
