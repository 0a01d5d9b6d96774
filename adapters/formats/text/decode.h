/* From a file's bytes to UTF-8. */
#ifndef HOLDFAST_FORMATS_DECODE_H
#define HOLDFAST_FORMATS_DECODE_H

#include "text/report.h"
#include "text/slice.h"

/* Sets *decoded to valid UTF-8 without NULs or a byte-order mark. It lies in `bytes` or, if they
 * had to be converted, in *storage, which the caller frees even after a failure. */
bool hfi_decode(reading *job, text bytes, text *decoded, char **storage);

#endif
