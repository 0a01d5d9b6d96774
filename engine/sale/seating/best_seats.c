#include "sale/seating/best_seats.h"

#include "sale/lifecycle/expiry.h"
#include "sale/seating/party.h"
#include "sale/seating/repair.h"
#include "sale/seating/runs.h"

static seating_order order_for(const hf_line *asked)
{
    return asked->kind == HF_LINE_BEST_IN_CATEGORY ? BY_CATEGORY
           : asked->id == HF_ANY_AREA              ? BY_VENUE
                                                   : BY_AREA;
}

/* `part_channels` has room for each part of the plan's `same_in`. */
static run_query query_for(view *v, const plan *p, const party *who, uint32_t *part_channels)
{
    hf_sale *sale = (hf_sale *)v->sale;
    const layout *venue = sale->layout;
    const hf_line *asked = &p->cart.asked[who->asked.first];
    run_query q = {
        .sale = sale, .order = order_for(asked), .view = v, .packs = who->flags & HF_PACK};
    q.positions = q.order == BY_CATEGORY ? venue->categories[asked->id].segments
                  : q.order == BY_AREA   ? venue->areas[asked->id].segments
                                         : venue->any_area;
    q.audience = sale->tariff_rules[asked->tariff].audience;
    q.filter = (seat_filter){sale, hfi_party_channels(sale, p->cart.asked, who->asked), p->same_in,
                             part_channels};
    for (uint32_t i = 0; p->same_in && i < p->same_in->part_count; i++) {
        const hf_part *part = &p->same_in->parts[i];
        part_channels[i] = hfi_party_channels(part->sale, part->lines, who->asked);
    }
    q.is_choosier =
        p->same_in || q.filter.channels != hfi_audience_filter(sale, q.audience).channels;
    /* A new tree allows every length everywhere, so it needs no building. A thread that changed a
     * seat and did not see this bit did so before any narrowing reads that seat. */
    set_bit_once(&sale->seat_watch, query_index(&q));
    return q;
}

/* Finds a run, notes its seats in `chosen` and keeps them from later searches. */
static bool pick_run(const run_query *q, uint32_t size, uint32_t *chosen)
{
    uint32_t first;
    if (!hfi_run_find(q, size, &first))
        return false;
    for (uint32_t i = 0; i < size; i++)
        (void)sorted_list_add(q->view->chosen, chosen[i] = first + i);
    hfi_view_touch(q->view, first);
    return true;
}

static void unpick(const run_query *q, const uint32_t *chosen, uint32_t count)
{
    const uint32_t *segment_of = q->sale->layout->seat_segment;
    for (uint32_t i = 0; i < count; i++) {
        sorted_list_remove(q->view->chosen, chosen[i]);
        if (i + 1 == count || segment_of[chosen[i + 1]] != segment_of[chosen[i]])
            hfi_view_touch(q->view, chosen[i]);
    }
}

/* Seats a party in as few runs as can be, which means taking the longest runs first.
 *
 * If that leaves one person alone, and a pair of seats is free, someone from a piece of three or
 * more joins them, and all the pieces are placed again. That cannot fail: the pieces go longest
 * first, and for each there are more runs that it fits than pieces before it. */
static bool pick_split(const run_query *q, uint32_t size, uint32_t *chosen)
{
    uint32_t pieces[size], count = 0, seated = 0;
    for (uint32_t piece = size - 1; seated < size;) {
        piece = piece < size - seated ? piece : size - seated;
        if (!piece)
            return false;
        if (pick_run(q, piece, chosen + seated))
            seated += pieces[count++] = piece;
        else
            piece = hfi_run_shorter(q, piece);
    }
    if (count < 2 || pieces[count - 1] > 1 || pieces[0] < 3)
        return true;
    uint32_t pair, donor = 0;
    unpick(q, chosen + size - 1, 1);
    if (!hfi_run_find(q, 2, &pair))
        return pick_run(q, 1, chosen + size - 1);
    unpick(q, chosen, size - 1);
    while (donor + 1 < count && pieces[donor + 1] >= 3)
        donor++;
    pieces[donor]--;
    pieces[count - 1]++;
    for (uint32_t i = 0; i < count; chosen += pieces[i++])
        if (!pick_run(q, pieces[i], chosen))
            return false;
    return true;
}

static bool seat_party(hf_sale *sale, plan *p, view *v, const party *who, bool tight)
{
    cart *to = &p->cart;
    const hf_line *first = &to->asked[who->asked.first];
    uint32_t part_channels[p->same_in ? p->same_in->part_count : 1];
    run_query q = query_for(v, p, who, part_channels);
    q.tight = tight;
    const uint32_t size = (uint32_t)who->units;
    uint32_t chosen[size];
    if (!pick_run(&q, size, chosen) &&
        !(who->flags & HF_MAY_SPLIT && pick_split(&q, size, chosen))) {
        p->why = (hf_refusal){.line = who->asked.first};
        if (q.order != BY_VENUE) {
            p->why.scope = q.order == BY_AREA ? HF_SCOPE_AREA : HF_SCOPE_CATEGORY;
            p->why.scope_id = first->id;
        }
        return false;
    }
    const hf_line *asked = first;
    for (uint32_t i = 0, of_line = 0; i < size; i++, of_line++) {
        if (of_line == asked->units) {
            asked++;
            of_line = 0;
        }
        to->lines[who->position + i] =
            line_of_seat(chosen[i], seat_area(sale, chosen[i]), asked->tariff);
    }
    return true;
}

/* Parties that can least easily go elsewhere come first: whole before split, in a narrow scope
 * before a wide one, large before small. */
static uint64_t difficulty(const cart *in, const party *who)
{
    const hf_line *l = &in->asked[who->asked.first];
    const uint64_t narrow = l->kind == HF_LINE_BEST_IN_CATEGORY ? 1 : l->id == HF_ANY_AREA ? 0 : 2;
    return (uint64_t) !(who->flags & HF_MAY_SPLIT) << 34 | narrow << 32 | who->units;
}

/* For when one party, given the best place, has left none for another. */
static bool seat_hardest_first(hf_sale *sale, plan *p, view *v)
{
    for (uint64_t level = UINT64_MAX, below = 0; level; level = below, below = 0)
        for (party who = {0}; next_party(&p->cart, &who);) {
            const bool best = kind_is_best(party_kind(&p->cart, &who));
            const uint64_t hard = best ? difficulty(&p->cart, &who) : 0;
            if (hard == level && !seat_party(sale, p, v, &who, true))
                return false;
            if (hard < level && hard > below)
                below = hard;
        }
    return true;
}

static void forget_choices(const hf_sale *sale, plan *p, view *v)
{
    (void)hfi_cart_name(sale, &p->cart);
    hfi_view_reset(v);
}

static bool seat_parties(call *c, plan *p, view *v)
{
    (void)expire_due(c, ALL_HOLDS, SIZE_MAX);
    hfi_index_merges(c);
    uint32_t seated = 0;
    for (party who = {0}; next_party(&p->cart, &who);) {
        if (!kind_is_best(party_kind(&p->cart, &who)))
            continue;
        if (!seat_party(c->sale, p, v, &who, false)) {
            forget_choices(c->sale, p, v);
            return seated && seat_hardest_first(c->sale, p, v);
        }
        seated++;
    }
    return true;
}

static void copy_choices(plan *p)
{
    cart *to = &p->cart;
    for (uint32_t i = 0, at = 0; i < to->asked_count; i++)
        for (uint32_t end = at + line_width(&to->asked[i]); at < end; at++)
            if (kind_is_best(to->asked[i].kind)) {
                const line chosen = p->same_as[at];
                to->lines[at] =
                    line_of_seat(line_seat(chosen), line_area(chosen), to->asked[i].tariff);
                (void)sorted_list_add(&to->seats, line_seat(chosen));
            }
}

bool hfi_choose_seats(call *c, plan *p)
{
    if (p->same_as) {
        copy_choices(p);
        return true;
    }
    uint32_t orders = 0;
    for (uint32_t i = 0; i < p->cart.asked_count; i++)
        if (kind_is_best(p->cart.asked[i].kind))
            orders |= 1U << order_for(&p->cart.asked[i]);
    if (!orders)
        return true;
    /* A split party may be placed twice. */
    const uint32_t most_touched = p->own.count + 2 * p->cart.count;
    uint32_t positions[SEATING_ORDERS][most_touched];
    view v;
    v.sale = c->sale;
    v.orders = orders;
    v.own = &p->own;
    v.chosen = &p->cart.seats;
    for (uint32_t order = 0; order < SEATING_ORDERS; order++)
        v.touched[order].items = positions[order];
    hfi_view_reset(&v);
    if (seat_parties(c, p, &v))
        return true;
    if (!hfi_index_repair(c))
        return false;
    forget_choices(c->sale, p, &v);
    return seat_parties(c, p, &v);
}
