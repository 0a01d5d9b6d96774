#include "commands/options.h"

static hf_line asked_lines[HF_SALE_MAX_LINES];

static hf_line take_party(invocation *self, hf_line_kind in_area, hf_line_kind in_category)
{
    hf_line line = {.kind = take_keyword(self, "CATEGORY") ? in_category : in_area};
    if (line.kind == HF_LINE_BEST && take_keyword(self, "ANY"))
        line.id = HF_ANY_AREA;
    else
        line.id = (uint32_t)take_number(self, "the area or category", 0, HF_ANY_AREA - 1);
    line.units = (uint32_t)take_number(self, "the count of units", 1, UINT32_MAX);
    return line;
}

static bool take_line(invocation *self)
{
    hf_line line;
    if (take_keyword(self, "SEAT"))
        line = (hf_line){.kind = HF_LINE_SEAT, .id = take_u32(self, "the seat"), .units = 1};
    else if (take_keyword(self, "POOL"))
        line = take_party(self, HF_LINE_POOL, HF_LINE_POOL_IN_CATEGORY);
    else if (take_keyword(self, "BEST"))
        line = take_party(self, HF_LINE_BEST, HF_LINE_BEST_IN_CATEGORY);
    else
        return false;
    for (;;) {
        if (take_keyword(self, "TARIFF"))
            line.tariff = take_u32(self, "the tariff");
        else if (take_keyword(self, "BESIDE"))
            line.flags |= HF_BESIDE_PREVIOUS;
        else if (take_keyword(self, "SPLIT"))
            line.flags |= HF_MAY_SPLIT;
        else if (take_keyword(self, "PACK"))
            line.flags |= HF_PACK;
        else
            break;
    }
    if (self->line_count == HF_SALE_MAX_LINES)
        fail(self, HF_INVALID, "more than %u lines", HF_SALE_MAX_LINES);
    else
        asked_lines[self->line_count++] = line;
    return true;
}

hold_options take_hold_options(invocation *self, unsigned takes)
{
    const uint32_t first = self->line_count;
    hold_options out = {.lines = asked_lines + first, .revision = HF_ANY_REVISION};
    while (self->left) {
        if ((takes & TAKES_LINES) && take_line(self))
            continue;
        if ((takes & TAKES_LINES) && take_keyword(self, "IGNORELIMIT")) {
            out.flags |= HF_IGNORE_BUYER_LIMIT;
        } else if ((takes & TAKES_KEY) && take_keyword(self, "KEY")) {
            out.key = take_request_key(self);
        } else if ((takes & TAKES_REVISION) && take_keyword(self, "REVISION")) {
            out.revision = (uint32_t)take_number(self, "the revision", 1, HF_ANY_REVISION - 1);
        } else if ((takes & TAKES_BUYER) && take_keyword(self, "BUYER")) {
            out.buyer = take_buyer(self);
            out.has_buyer = true;
        } else if ((takes & TAKES_SAME_SEATS) && take_keyword(self, "SAMESEATS")) {
            out.flags |= HF_SAME_SEATS;
        } else {
            break;
        }
    }
    out.line_count = self->line_count - first;
    return out;
}
