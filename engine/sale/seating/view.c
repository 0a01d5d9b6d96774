#include "sale/seating/view.h"

static uint32_t starts_kept(const view *v)
{
    return v->starts_made < REMEMBERED_STARTS ? v->starts_made : REMEMBERED_STARTS;
}

void hfi_view_reset(view *v)
{
    v->starts_made = 0;
    for (uint32_t order = 0; order < SEATING_ORDERS; order++)
        v->touched[order].count = 0;
    for (uint32_t i = 0; i < v->own->count; i++)
        hfi_view_touch(v, v->own->items[i]);
    for (uint32_t i = 0; i < v->chosen->count; i++)
        hfi_view_touch(v, v->chosen->items[i]);
}

void hfi_view_touch(view *v, uint32_t seat)
{
    const layout *venue = v->sale->layout;
    const uint32_t id = venue->seat_segment[seat];
    for (uint32_t order = 0; order < SEATING_ORDERS; order++)
        if (v->orders >> order & 1)
            (void)sorted_list_add(&v->touched[order], venue->position_of[order][id]);

    /* Even taking seats can leave a run of a length that an earlier search did not find here. */
    uint64_t lengths = UINT64_MAX;
    seat_filter filter = {.sale = v->sale};
    for (search_start *s = v->starts; s < v->starts + starts_kept(v); s++) {
        const uint32_t position = venue->position_of[s->order][id];
        if (position < s->first || position >= s->start)
            continue;
        if (lengths == UINT64_MAX || filter.channels != s->channels) {
            filter.channels = s->channels;
            lengths = lengths_of(runs_in_view(v, &filter, &venue->segments[id]));
        }
        if (lengths & s->lengths)
            s->start = position;
    }
}

uint32_t *hfi_view_start(view *v, seating_order order, uint32_t channels, uint32_t first,
                         uint64_t lengths)
{
    for (search_start *s = v->starts; s < v->starts + starts_kept(v); s++)
        if (s->lengths == lengths && s->first == first && s->order == order &&
            s->channels == channels)
            return &s->start;
    search_start *oldest = &v->starts[v->starts_made++ % REMEMBERED_STARTS];
    *oldest = (search_start){lengths, order, channels, first, first};
    return &oldest->start;
}
