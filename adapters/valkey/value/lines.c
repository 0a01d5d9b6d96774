#include "value/lines.h"

hf_line hold_lines[HF_SALE_MAX_LINES];

void put_lines_text(buffer *out, const hf_line *lines, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const bool pooled = lines[i].kind == HF_LINE_POOL;
        const char *word = pooled ? " POOL " : " SEAT ";
        put_text(out, i ? word : word + 1);
        put_decimal(out, lines[i].id);
        if (pooled) {
            put_text(out, " ");
            put_decimal(out, lines[i].units);
        }
        if (lines[i].tariff) {
            put_text(out, " TARIFF ");
            put_decimal(out, lines[i].tariff);
        }
    }
}
