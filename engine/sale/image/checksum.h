#ifndef HOLDFAST_SALE_IMAGE_CHECKSUM_H
#define HOLDFAST_SALE_IMAGE_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

/* XXH64 with a seed of 0, so that any xxHash tool can check an image. */
uint64_t hfi_checksum(const uint8_t *bytes, size_t size);

#endif
