#ifndef TESTS_IMAGE_FUZZ_H
#define TESTS_IMAGE_FUZZ_H

#include <stddef.h>
#include <stdint.h>

/* Loads the bytes on their own venue and on an edited one, and says how many of the two worked. */
uint32_t fuzz_loads(const uint8_t *bytes, size_t size);

#endif
