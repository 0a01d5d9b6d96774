/* Moving lines between holds, as one joint step (lifecycle/step.h).
 *
 * Why nothing is ever free. Units stay counted throughout, since the same lines draw on the same
 * counters. A seat that moves is first marked as leaving. Until the step is made that mark stands
 * for the old hold, and from then on for the new one. The holds are pinned in the order of their
 * records, so of two calls that want the same ones, one gets them all. */
#include "sale/calls/hold_general.h"
#include "sale/calls/inspect.h"
#include "sale/calls/planner.h"
#include "sale/calls/request.h"
#include "sale/joint/pieces.h"
#include "sale/lifecycle/expiry.h"
#include "sale/lifecycle/give_back.h"

enum {
    MOST_ENDS = 2 * HF_SALE_MAX_MOVES,
    MOVE_DIGEST = 3, /* beside the verbs of request_digest */
};

/* A hold that gives or receives. */
typedef struct end {
    hf_hold hold; /* as it is to be; the id of a new one is 0 until it has a record */
    bool is_new;
    status seen; /* for a new one, that of the hold which it comes from */
    uint32_t old_count;
    /* What it has now, and then what it is to have: */
    struct timing {
        uint64_t due_ms;
        int64_t start_ms;
        uint32_t trees;
    } before, after;
    const line *lines;
} end;

typedef struct moving {
    call call;
    const hf_move *moves;
    uint32_t count;
    end ends[MOST_ENDS]; /* the live ones first, by record */
    uint8_t end_count;
    uint8_t from[HF_SALE_MAX_MOVES], to[HF_SALE_MAX_MOVES];
    pieces pieces;
    charges charges[MOST_ENDS]; /* by buyer */
    uint32_t buyer_count;
    hf_refusal why;
} moving;

/* ---- keys ---- */

static uint64_t move_digest(const hf_move *move)
{
    const uint64_t lines = request_digest(move->lines, move->line_count, HELD);
    return digest_add(digest_add(MOVE_DIGEST, move->from), lines);
}

/* HF_OK if every move is a repeat, and HF_GONE if none is. The keys are read one by one, so after a
 * mixture they are read again: a duplicate may have made its step in between. */
static hf_status answer_from_keys(moving *m, hf_hold *found)
{
    for (uint32_t last = 0;;) {
        uint32_t repeats = 0;
        for (uint32_t i = 0; i < m->count; i++) {
            const hf_request keyed = {.buyer = m->moves[i].buyer, .key = m->moves[i].key};
            const hf_status answer =
                keyed.key
                    ? hfi_answer_repeat(&m->call, &keyed, move_digest(&m->moves[i]), &found[i])
                    : HF_GONE;
            if (answer != HF_OK && answer != HF_GONE)
                return answer;
            repeats |= (uint32_t)(answer == HF_OK) << i;
        }
        if (!repeats || repeats + 1 == 1U << m->count)
            return repeats ? HF_OK : HF_GONE;
        if (repeats == last)
            return HF_KEY_CONFLICT;
        last = repeats;
    }
}

/* ---- looking ---- */

static uint8_t end_of(const moving *m, hf_hold_id id)
{
    uint8_t at = 0;
    while (at < m->end_count && m->ends[at].hold.id != id)
        at++;
    return at;
}

static hf_status add_live_end(moving *m, hf_hold_id id)
{
    status seen;
    if (end_of(m, id) < m->end_count)
        return HF_OK;
    if (!find_live_hold(&m->call, id, &seen))
        return HF_GONE;
    if (!takes_changes(seen))
        return HF_INVALID;
    const record *r = record_of(m->call.sale, id);
    end e = {.hold = hfi_describe(&m->call, r, seen), .seen = seen};
    e.old_count = e.hold.line_count;
    e.before.due_ms = status_state(seen) == HELD ? deadline_ms(deadline_load(r)) : NEVER_MS;
    e.before.start_ms = LOAD(&r->body.start_ms, ACQUIRE);
    e.before.trees = LOAD(&r->trees, ACQUIRE);
    e.after = e.before;
    if (!status_is_still(r, seen))
        return HF_BUSY;
    uint8_t at = m->end_count++;
    for (; at && word_index(m->ends[at - 1].hold.id) > word_index(id); at--)
        m->ends[at] = m->ends[at - 1];
    m->ends[at] = e;
    return HF_OK;
}

static void add_new_end(moving *m, const hf_move *move, const end *from)
{
    end *e = &m->ends[m->end_count++];
    *e = (end){.hold = from->hold, .is_new = true, .seen = from->seen, .after = from->before};
    e->hold.id = 0;
    e->hold.revision = 0;
    e->hold.buyer = move->buyer;
    e->hold.key = move->key;
    e->hold.request_digest = move->key ? move_digest(move) : 0;
}

static void receive_timing(struct timing *to, const struct timing *from)
{
    to->due_ms = from->due_ms < to->due_ms ? from->due_ms : to->due_ms;
    to->start_ms = from->start_ms < to->start_ms ? from->start_ms : to->start_ms;
    to->trees |= from->trees;
}

static hf_status find_ends(moving *m)
{
    m->end_count = 0;
    for (uint32_t i = 0; i < m->count; i++) {
        const hf_move *move = &m->moves[i];
        m->why = (hf_refusal){.line = i};
        hf_status answer = add_live_end(m, move->from);
        if (answer != HF_OK || (move->into && (answer = add_live_end(m, move->into)) != HF_OK))
            return answer;
    }
    for (uint32_t i = 0; i < m->count; i++) {
        const hf_move *move = &m->moves[i];
        const end *from = &m->ends[m->from[i] = end_of(m, move->from)];
        m->why.line = i;
        if (move->revision != HF_ANY_REVISION && move->revision != from->hold.revision)
            return HF_CHANGED;
        m->to[i] = move->into ? end_of(m, move->into) : m->end_count;
        if (!move->into)
            add_new_end(m, move, from);
        if (m->ends[m->to[i]].hold.state != from->hold.state)
            return HF_INVALID;
        receive_timing(&m->ends[m->to[i]].after, &from->before);
    }
    return HF_OK;
}

static bool ends_are_unchanged(const moving *m)
{
    for (const end *e = m->ends; e < m->ends + m->end_count; e++)
        if (!e->is_new && !status_is_still(record_of(m->call.sale, e->hold.id), e->seen))
            return false;
    return true;
}

/* `room` has a place for each piece, and ends up with every end's new lines. */
static hf_status share_out(moving *m, line *room)
{
    const hf_sale *sale = m->call.sale;
    span started_with[MOST_ENDS] = {0};
    m->pieces.count = 0;
    for (uint8_t i = 0; i < m->end_count && !m->ends[i].is_new; i++) {
        const end *e = &m->ends[i];
        body_read_lines(sale, &record_of(sale, e->hold.id)->body, status_set(e->seen), room,
                        e->old_count);
        started_with[i] = (span){m->pieces.count, m->pieces.count + e->old_count};
        for (uint32_t at = 0; at < e->old_count; at++)
            m->pieces.items[m->pieces.count++] = (piece){room[at], i, i};
    }
    if (!ends_are_unchanged(m))
        return HF_BUSY;
    for (uint32_t i = 0; i < m->count; i++)
        if (!hfi_pieces_send(&m->pieces, &m->moves[i], started_with[m->from[i]], m->to[i]))
            return HF_INVALID;
    for (uint8_t i = 0; i < m->end_count; i++) {
        end *e = &m->ends[i];
        e->lines = room;
        room += e->hold.line_count = hfi_pieces_gather(&m->pieces, i, sale->max_lines, room);
        if (e->hold.line_count > sale->max_lines)
            return HF_INVALID;
    }
    return HF_OK;
}

/* Each buyer's net gain. `items` has `each` places for each end. */
static hf_status check_buyers(moving *m, need *items, uint32_t each)
{
    const hf_sale *sale = m->call.sale;
    uint8_t buyer_of[MOST_ENDS] = {0};
    m->buyer_count = 0;
    for (uint32_t i = 0; i < m->end_count; i++) {
        const uint64_t buyer = m->ends[i].hold.buyer;
        while (buyer_of[i] < m->buyer_count && m->charges[buyer_of[i]].buyer != buyer)
            buyer_of[i]++;
        if (buyer_of[i] == m->buyer_count)
            m->charges[m->buyer_count++] =
                charges_new(buyer, HF_IGNORE_BUYER_LIMIT, items + (size_t)each * i);
    }
    for (const piece *p = m->pieces.items; p < m->pieces.items + m->pieces.count; p++)
        if (buyer_of[p->from] != buyer_of[p->to]) {
            hfi_charges_add(sale, &m->charges[buyer_of[p->from]], &p->line, 1, -1);
            hfi_charges_add(sale, &m->charges[buyer_of[p->to]], &p->line, 1, 1);
        }
    for (uint32_t i = 0, scope; i < m->count; i++) {
        charges *gained = &m->charges[buyer_of[m->to[i]]];
        if (m->moves[i].flags & HF_IGNORE_BUYER_LIMIT || !gained->ignores_limits)
            continue;
        gained->ignores_limits = false;
        if (hfi_check_charges(&m->call, gained, &m->why, &scope) != HF_OK) {
            m->why.line = i;
            return HF_OVER_LIMIT;
        }
    }
    return HF_OK;
}

/* ---- making the step ---- */

/* False, with nothing entered, if the key is in use. */
static bool enter_buyer_index(call *c, const hf_hold *hold)
{
    if (!is_indexed(c->sale, hold->key))
        return true;
    buyer_lookup l;
    buyer_lookup_start(c->sale, hold->buyer, hold->key, &l);
    hfi_buyer_lookup_read(c->sale, &l);
    return (!l.key_id || status_state(hfi_expire_if_due(c, l.key_id)) == FREE) &&
           buyer_enter(c, &l, hold->id, 0);
}

static hf_status add_new(step *s, call *c, end *e)
{
    hf_sale *sale = c->sale;
    hf_hold *hold = &e->hold;
    uint32_t chain;
    if (!chain_make(c, 0, e->lines, hold->line_count, &chain))
        return HF_FULL;
    if (!(hold->id = record_take(c))) {
        chain_free(c, chain);
        return HF_FULL;
    }
    record *r = record_of(sale, hold->id);
    hold->revision = 1;
    /* Until it is a member, its start says when it is overdue. */
    record_fill(r, hold, (int64_t)call_now_ms(c), e->lines, chain, e->after.trees, e->after.due_ms);
    const bool entered = enter_buyer_index(c, hold);
    if (!entered || !hfi_step_add_new(s, c, hold->id, status_new(0, status_state(e->seen)))) {
        if (entered && is_indexed(sale, hold->key))
            hfi_buyer_leave(sale, c->thread, hold->buyer, hold->key, hold->id, 0);
        chain_free(c, chain);
        record_free(c, word_index(hold->id), status_pending(hold->id));
        return HF_BUSY;
    }
    STORE(&r->body.start_ms, e->after.start_ms, RELEASE);
    if (status_state(e->seen) == HELD) {
        fence_full();
        deadline_enter(sale, hold->id, e->after.trees, e->after.due_ms);
    }
    return HF_OK;
}

static hf_status add_ends(moving *m, step *s)
{
    hf_status answer = HF_OK;
    for (end *e = m->ends; answer == HF_OK && e < m->ends + m->end_count; e++) {
        const bool cuts = e->after.due_ms < e->before.due_ms;
        const successor next = {e->lines, e->hold.line_count, e->after.trees,
                                cuts ? e->after.due_ms : NEVER_MS};
        answer = e->is_new ? add_new(s, &m->call, e)
                           : hfi_step_add_live(s, &m->call, e->hold.id, e->seen, &next);
    }
    return answer;
}

typedef enum seat_stage {
    MARK,
    UNMARK,
    HAND_OVER,
} seat_stage;

/* A thread that ends the receiving hold does not know the mark for its own. So whichever comes
 * second, that thread or the hand-over, frees the seat. */
static void swap_seats(const moving *m, seat_stage stage)
{
    const hf_sale *sale = m->call.sale;
    for (const piece *p = m->pieces.items; p < m->pieces.items + m->pieces.count; p++) {
        if (p->from == p->to || line_is_pool(p->line))
            continue;
        const end *from = &m->ends[p->from];
        const uint32_t seat = line_seat(p->line);
        const uint64_t mark = seat_word(LEAVING, status_generation(status_opened(from->seen)),
                                        word_index(from->hold.id));
        const hf_hold_id holder = m->ends[stage == HAND_OVER ? p->to : p->from].hold.id;
        if (stage == MARK)
            (void)seat_replace(sale, seat, holder, mark);
        else if (seat_replace(sale, seat, mark, holder) &&
                 !status_is_live(status_load(record_of(sale, holder))))
            (void)seat_replace(sale, seat, holder, SEAT_FREE);
    }
}

static hf_status make_step(moving *m)
{
    call *c = &m->call;
    int64_t starts_ms[MOST_ENDS];
    for (uint32_t i = 0; i < m->end_count; i++)
        starts_ms[i] = m->ends[i].after.start_ms;
    step s = {.starts_ms = starts_ms};
    const uint64_t outer = seat_work_begin(c);
    hf_status answer = add_ends(m, &s);
    uint32_t charged = 0;
    while (answer == HF_OK && charged < m->buyer_count)
        if (hfi_charges_take(c, &m->charges[charged]))
            charged++;
        else
            answer = HF_BUSY;
    const bool marks = answer == HF_OK;
    if (marks)
        swap_seats(m, MARK);
    answer = hfi_step_decide(&s, c, answer);
    if (marks)
        swap_seats(m, answer == HF_OK ? HAND_OVER : UNMARK);
    for (uint32_t i = 0; i < charged; i++)
        hfi_charges_give(c, &m->charges[i], answer == HF_OK ? -1 : 1);
    hfi_step_finish(&s, answer == HF_OK);
    seat_work_end(c, outer);
    return answer;
}

static hf_status plan_and_make(moving *m)
{
    uint32_t most_pieces = 1;
    for (uint32_t i = 0; i < m->end_count; i++)
        most_pieces += m->ends[i].old_count;
    for (uint32_t i = 0; i < m->count; i++)
        most_pieces += m->moves[i].line_count;
    const uint32_t each = most_charges(m->call.sale, most_pieces);
    piece all[most_pieces];
    line lines[most_pieces];
    need items[each * m->end_count + 1];
    m->pieces.items = all;
    hf_status answer = share_out(m, lines);
    if (answer == HF_OK)
        answer = check_buyers(m, items, each);
    if (answer == HF_OK)
        answer = make_step(m);
    m->pieces.items = NULL;
    return answer;
}

static hf_hold as_received(moving *m, const end *e)
{
    const int64_t now_ms = (int64_t)call_now_ms(&m->call);
    hf_hold hold = e->hold;
    hold.revision = e->is_new ? 1 : next_revision(hold.revision);
    hold.age_ms = now_ms > e->after.start_ms ? (uint64_t)(now_ms - e->after.start_ms) : 0;
    hold.ms_left = hold.state == HF_HOLD_HELD ? ms_between((uint64_t)now_ms, e->after.due_ms) : 0;
    return hold;
}

/* HF_BUSY for a lost race. A refusal may be the work of a duplicate, so the keys then have the last
 * word. */
static hf_status try_once(moving *m, hf_hold *holds)
{
    hf_status answer = answer_from_keys(m, holds);
    if (answer != HF_GONE)
        return answer;
    answer = find_ends(m);
    if (answer == HF_OK)
        answer = plan_and_make(m);
    for (uint32_t i = 0; answer == HF_OK && i < m->count; i++)
        holds[i] = as_received(m, &m->ends[m->to[i]]);
    if (answer == HF_OK || answer == HF_BUSY)
        return answer;
    if (answer == HF_FULL && (answer = hfi_free_kept_records(m->call.sale)) != HF_BEHIND &&
        (answer == HF_OK || expire_due(&m->call, ALL_HOLDS, 1)))
        return HF_BUSY;
    const hf_status by_keys = answer_from_keys(m, holds);
    if (by_keys != HF_GONE)
        return by_keys;
    return answer == HF_FULL || answer == HF_BEHIND || ends_are_unchanged(m) ? answer : HF_BUSY;
}

static bool move_is_valid(const hf_sale *sale, const hf_move *moves, uint32_t index)
{
    const hf_move *move = &moves[index];
    cart named;
    if (!move->revision || move->flags > HF_IGNORE_BUYER_LIMIT ||
        !hfi_cart_measure(sale, move->lines, move->line_count, &named) || named.chooses)
        return false;
    if (move->into)
        return move->into != move->from && !move->key;
    for (uint32_t i = 0; move->key && i < index; i++)
        if (moves[i].key == move->key && moves[i].buyer == move->buyer)
            return false;
    return move->buyer || (!move->key && !sale->needs_buyer);
}

hf_status hf_sale_move(hf_sale *sale, const hf_move *moves, uint32_t count, hf_hold *out,
                       hf_refusal *why)
{
    if (!sale || !moves || count - 1 >= HF_SALE_MAX_MOVES || !out)
        return HF_INVALID;
    for (uint32_t i = 0; i < count; i++)
        if (!move_is_valid(sale, moves, i))
            return HF_INVALID;
    moving m = {.call = call_begin(sale), .moves = moves, .count = count};
    hf_hold holds[HF_SALE_MAX_MOVES];
    hf_status answer;
    uint32_t attempts = 0;
    do
        answer = try_once(&m, holds);
    while (answer == HF_BUSY && hfi_try_again(&m.call, &attempts));
    if (why && (answer == HF_GONE || answer == HF_CHANGED))
        *why = m.why;
    if (answer != HF_OK)
        return hfi_refuse(&m.call, answer, &m.why, why);
    memcpy(out, holds, count * sizeof *out);
    for (uint32_t i = 0; i < count; i++)
        if (holds[i].repeat || moves[i].into)
            call_count(&m.call, holds[i].repeat ? STAT_REPEATS : STAT_CHANGES);
    return HF_OK;
}
