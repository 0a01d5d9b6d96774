#include "sale/choose.h"

#include "sale/expiry.h"
#include "sale/runs.h"

#include <string.h>

/* Lines joined by HF_BESIDE_PREVIOUS. */
typedef struct party {
    span asked;
    uint32_t position; /* of its first line in the cart */
    uint64_t units;
    bool may_split;
} party;

/* Steps to the next party or named line, starting from a zeroed one. */
static bool next_party(const cart *in, party *at)
{
    party next = {{at->asked.end, at->asked.end}, at->position, 0, false};
    for (uint32_t i = at->asked.first; i < at->asked.end; i++)
        next.position += line_width(&in->asked[i]);
    if (next.asked.end == in->asked_count)
        return false;
    do {
        next.units += in->asked[next.asked.end].units;
        next.may_split |= (in->asked[next.asked.end].flags & HF_MAY_SPLIT) != 0;
    } while (++next.asked.end < in->asked_count &&
             in->asked[next.asked.end].flags & HF_BESIDE_PREVIOUS);
    *at = next;
    return true;
}

/* ---- seats ---- */

static run_query query_for(hf_sale *sale, const plan *p, const hf_line *asked, bool tight)
{
    const layout *venue = sale->layout;
    run_query q = {sale, BY_VENUE, venue->any_area, &p->own, &p->cart.seats, tight};
    if (asked->kind == HF_LINE_BEST_IN_CATEGORY) {
        q.order = BY_CATEGORY;
        q.positions = venue->categories[asked->id].segments;
    } else if (asked->id != HF_ANY_AREA) {
        q.order = BY_AREA;
        q.positions = venue->areas[asked->id].segments;
    }
    hfi_index_enable(sale, q.order);
    return q;
}

/* Finds a run, notes its seats in `chosen` and keeps them from later searches. */
static bool pick_run(const run_query *q, seat_list *excluded, uint32_t size, uint32_t *chosen)
{
    uint32_t first;
    if (!hfi_run_find(q, size, &first))
        return false;
    for (uint32_t i = 0; i < size; i++)
        (void)seat_list_add(excluded, chosen[i] = first + i);
    return true;
}

static void unpick(seat_list *excluded, const uint32_t *chosen, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *at = excluded->seats + seat_list_from(excluded, chosen[i]);
        memmove(at, at + 1, (size_t)(excluded->seats + --excluded->count - at) * sizeof *at);
    }
}

/* The longest runs first give the fewest. If that leaves one person over, and there is a pair of
 * seats left, someone from a piece of three or more keeps them company. Pieces placed longest
 * first always fit, as each has at least as many runs to choose from as it has predecessors. */
static bool pick_split(const run_query *q, seat_list *excluded, uint32_t size, uint32_t *chosen)
{
    uint32_t pieces[size], count = 0, seated = 0;
    for (uint32_t piece = size - 1; seated < size;) {
        piece = piece < size - seated ? piece : size - seated;
        if (!piece)
            return false;
        if (pick_run(q, excluded, piece, chosen + seated))
            seated += pieces[count++] = piece;
        else
            piece = hfi_run_shorter(q, piece);
    }
    if (count < 2 || pieces[count - 1] > 1 || pieces[0] < 3)
        return true;
    uint32_t pair, donor = 0;
    unpick(excluded, chosen + size - 1, 1);
    if (!hfi_run_find(q, 2, &pair))
        return pick_run(q, excluded, 1, chosen + size - 1);
    unpick(excluded, chosen, size - 1);
    while (donor + 1 < count && pieces[donor + 1] >= 3)
        donor++;
    pieces[donor]--;
    pieces[count - 1]++;
    for (uint32_t i = 0; i < count; chosen += pieces[i++])
        if (!pick_run(q, excluded, pieces[i], chosen))
            return false;
    return true;
}

static bool seat_party(hf_sale *sale, plan *p, const party *who, bool tight)
{
    cart *to = &p->cart;
    const hf_line *first = &to->asked[who->asked.first];
    const run_query q = query_for(sale, p, first, tight);
    const uint32_t size = (uint32_t)who->units;
    uint32_t chosen[size];
    if (!pick_run(&q, &to->seats, size, chosen) &&
        !(who->may_split && pick_split(&q, &to->seats, size, chosen))) {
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
            line_of_seat(chosen[i], sale->seat_area[chosen[i]], asked->tariff);
    }
    return true;
}

static bool is_best(const cart *in, const party *who)
{
    return kind_is_best(in->asked[who->asked.first].kind);
}

/* Parties that can least easily go elsewhere come first: whole before split, in a narrow scope
 * before a wide one, large before small. */
static uint64_t difficulty(const cart *in, const party *who)
{
    const hf_line *l = &in->asked[who->asked.first];
    const uint64_t narrow = l->kind == HF_LINE_BEST_IN_CATEGORY ? 1 : l->id == HF_ANY_AREA ? 0 : 2;
    return (uint64_t)!who->may_split << 34 | narrow << 32 | who->units;
}

/* For when one party, given the best place, has left none for another. */
static bool seat_hardest_first(hf_sale *sale, plan *p)
{
    (void)hfi_cart_name(sale, &p->cart);
    for (uint64_t level = UINT64_MAX, below = 0; level; level = below, below = 0)
        for (party who = {0}; next_party(&p->cart, &who);) {
            const uint64_t hard = is_best(&p->cart, &who) ? difficulty(&p->cart, &who) : 0;
            if (hard == level && !seat_party(sale, p, &who, true))
                return false;
            if (hard < level && hard > below)
                below = hard;
        }
    return true;
}

static bool seat_parties(call *c, plan *p)
{
    bool any_seated = false;
    for (party who = {0}; next_party(&p->cart, &who);) {
        if (!is_best(&p->cart, &who))
            continue;
        if (!any_seated)
            (void)retire_due(c, ALL_HOLDS, SIZE_MAX);
        if (!seat_party(c->sale, p, &who, false))
            return any_seated && seat_hardest_first(c->sale, p);
        any_seated = true;
    }
    return true;
}

/* ---- pools ---- */

static int64_t demanded_of(const demand *d, uint32_t scope)
{
    for (uint32_t i = 0; i < d->count; i++)
        if (d->needs[i].scope == scope)
            return d->needs[i].units;
    return 0;
}

static bool pool_party(call *c, plan *p, const party *who)
{
    const layout *venue = c->sale->layout;
    const hf_line *asked = p->cart.asked;
    const uint32_t category = asked[who->asked.first].id;
    const span pools = venue->categories[category].pools;
    int64_t most_room = 0;
    for (uint32_t i = pools.first; i < pools.end; i++) {
        const uint32_t area = venue->category_pools[i];
        const int64_t others = demanded_of(&p->demand, area_scope(area));
        const int64_t units = others + (int64_t)who->units;
        const int64_t room = units > 0 ? hfi_make_room(c, area_scope(area), units) : 0;
        if (room >= units) {
            line *to = &p->cart.lines[who->position];
            for (uint32_t l = who->asked.first; l < who->asked.end; l++)
                *to++ = line_of_pool(area, asked[l].units, asked[l].tariff);
            return true;
        }
        most_room = room - others > most_room ? room - others : most_room;
    }
    (void)retire_due(c, ALL_HOLDS, SIZE_MAX);
    p->why = (hf_refusal){who->asked.first, HF_SCOPE_CATEGORY, category, (uint32_t)most_room};
    return false;
}

static void demand_party(const hf_sale *sale, plan *p, const party *who)
{
    const uint32_t count =
        is_best(&p->cart, who) ? (uint32_t)who->units : who->asked.end - who->asked.first;
    demand_add(&p->demand, sale, p->cart.lines + who->position, count, 1);
}

hf_status hfi_choose(call *c, plan *p)
{
    if (!seat_parties(c, p) &&
        !(hfi_index_repair(c) && hfi_cart_name(c->sale, &p->cart) && seat_parties(c, p)))
        return HF_NO_RUN;
    /* Pools are chosen last, with all that the other lines ask of them known. */
    for (party who = {0}; next_party(&p->cart, &who);)
        if (p->cart.asked[who.asked.first].kind != HF_LINE_POOL_IN_CATEGORY)
            demand_party(c->sale, p, &who);
    for (party who = {0}; next_party(&p->cart, &who);) {
        if (p->cart.asked[who.asked.first].kind != HF_LINE_POOL_IN_CATEGORY)
            continue;
        if (!pool_party(c, p, &who))
            return HF_SOLD_OUT;
        demand_party(c->sale, p, &who);
    }
    return HF_OK;
}
