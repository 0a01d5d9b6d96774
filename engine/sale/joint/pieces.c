#include "sale/joint/pieces.h"

static bool stays(const piece *p)
{
    return p->from == p->to;
}

static line with_units(line pool, uint32_t units)
{
    return line_of_pool(line_area(pool), units, line_tariff(pool));
}

static bool same_pool_and_tariff(line a, line b)
{
    return line_is_pool(a) && with_units(a, 0).bits == with_units(b, 0).bits;
}

/* Seats are mostly named in the order in which the hold has them, so it looks on from `*at`. */
static bool send_seat(pieces *all, span from, uint32_t seat, uint8_t to, uint32_t *at)
{
    for (uint32_t left = from.end - from.first; left; left--) {
        piece *p = &all->items[*at];
        *at = *at + 1 < from.end ? *at + 1 : from.first;
        if (line_seat(p->line) == seat && !line_is_pool(p->line) && stays(p)) {
            p->to = to;
            return true;
        }
    }
    return false;
}

static bool send_units(pieces *all, span from, line wanted, uint8_t to)
{
    uint32_t rest = line_units(wanted);
    for (piece *p = all->items + from.first; rest && p < all->items + from.end; p++) {
        if (!stays(p) || !same_pool_and_tariff(p->line, wanted))
            continue;
        if (line_units(p->line) > rest) {
            p->line = with_units(p->line, line_units(p->line) - rest);
            all->items[all->count++] = (piece){with_units(wanted, rest), p->from, to};
            return true;
        }
        rest -= line_units(p->line);
        p->to = to;
    }
    return !rest;
}

bool hfi_pieces_send(pieces *all, const hf_move *move, span from, uint8_t to)
{
    bool any = move->line_count != 0;
    for (piece *p = all->items + from.first; !move->line_count && p < all->items + from.end; p++)
        if (stays(p)) {
            p->to = to;
            any = true;
        }
    for (uint32_t i = 0, at = from.first; i < move->line_count; i++) {
        const hf_line *l = &move->lines[i];
        if (l->kind == HF_LINE_SEAT
                ? !send_seat(all, from, l->id, to, &at)
                : !send_units(all, from, line_of_pool(l->id, l->units, l->tariff), to))
            return false;
    }
    return any;
}

uint32_t hfi_pieces_gather(const pieces *all, uint8_t hold, uint32_t most, line *lines)
{
    uint32_t count = 0;
    for (const piece *p = all->items; p < all->items + all->count; p++)
        if (p->from == hold && stays(p))
            lines[count++] = p->line;
    for (const piece *p = all->items; count <= most && p < all->items + all->count; p++) {
        if (p->to != hold || p->from == hold)
            continue;
        uint32_t at = line_is_pool(p->line) ? 0 : count;
        while (at < count && !same_pool_and_tariff(lines[at], p->line))
            at++;
        if (at == count)
            lines[count++] = p->line;
        else
            lines[at] = with_units(p->line, line_units(lines[at]) + line_units(p->line));
    }
    return count;
}
