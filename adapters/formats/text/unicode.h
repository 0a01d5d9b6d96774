/* Characters and white space in UTF-8. */
#ifndef HOLDFAST_FORMATS_UNICODE_H
#define HOLDFAST_FORMATS_UNICODE_H

#include "text/slice.h"

/* The bytes of the UTF-8 character at `at`; 0 if there is none. */
size_t hfi_character_size(const char *at, const char *end);

/* Without padding, visible or not. */
text hfi_trim(text padded);

#endif
