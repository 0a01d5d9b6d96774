#ifndef HOLDFAST_BASE_STATUS_H
#define HOLDFAST_BASE_STATUS_H

#include <holdfast/status.h>

/* Writes the cause to `error`, unless that is NULL, and returns `status`. */
__attribute__((format(printf, 3, 4))) hf_status hfi_fail(hf_error *error, hf_status status,
                                                         const char *format, ...);

#endif
