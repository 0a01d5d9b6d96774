/* A hold's lines: a shared array to read them into, and their form as text. */
#ifndef HOLDFAST_VALKEY_LINES_H
#define HOLDFAST_VALKEY_LINES_H

#include "host/bytes.h"

#include <holdfast/sale.h>

/* Large enough for any hold. Whatever next reads a hold, from the engine or from bytes, overwrites
 * it. */
extern hf_line hold_lines[HF_SALE_MAX_LINES];

/* Writes lines in the syntax of a request: "SEAT 4 SEAT 5 TARIFF 1 POOL 2 10". */
void put_lines_text(buffer *out, const hf_line *lines, uint32_t count);

#endif
