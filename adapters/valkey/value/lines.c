#include "value/lines.h"

hf_line hold_lines[HF_SALE_MAX_LINES];

static void put_number(buffer *out, const char *before, uint32_t number)
{
    put_text(out, before);
    put_decimal(out, number);
}

static void put_line_text(buffer *out, const hf_line *line)
{
    static const char *const words[] = {
        [0] = "SEAT ", /* a stored notice's lines are not checked */
        [HF_LINE_SEAT] = "SEAT ",
        [HF_LINE_POOL] = "POOL ",
        [HF_LINE_BEST] = "BEST ",
        [HF_LINE_BEST_IN_CATEGORY] = "BEST CATEGORY ",
        [HF_LINE_POOL_IN_CATEGORY] = "POOL CATEGORY ",
    };
    if (line->kind == HF_LINE_BEST && line->id == HF_ANY_AREA)
        put_text(out, "BEST ANY");
    else
        put_number(out, words[line->kind], line->id);
    if (line->kind != HF_LINE_SEAT)
        put_number(out, " ", line->units);
    if (line->tariff)
        put_number(out, " TARIFF ", line->tariff);
    if (line->flags & HF_MAY_SPLIT)
        put_text(out, " SPLIT");
    if (line->flags & HF_PACK)
        put_text(out, " PACK");
}

void put_lines_text(buffer *out, const hf_line *lines, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (i)
            put_text(out, " ");
        put_line_text(out, &lines[i]);
    }
}
