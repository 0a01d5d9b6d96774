/* From a file's bytes to UTF-8. */
#ifndef HOLDFAST_FORMATS_DECODE_H
#define HOLDFAST_FORMATS_DECODE_H

#include "text/report.h"
#include "text/slice.h"

/* Gives valid UTF-8 without NULs or a byte-order mark. The caller frees *storage. */
bool hfi_decode(reading *job, text bytes, text *decoded, char **storage);

#endif
