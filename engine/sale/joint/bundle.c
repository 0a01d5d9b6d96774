/* Holding a bundle, as one joint step (lifecycle/step.h) whose members are in different sales.
 *
 * Each part is an ordinary attempt that stops short of its commit. The parts are taken in the order
 * in which their sales joined the group, so rivals meet at the first sale that they share. */
#include "sale/calls/hold.h"
#include "sale/calls/inspect.h"
#include "sale/calls/planner.h"
#include "sale/calls/request.h"
#include "sale/group/state.h"
#include "sale/lifecycle/expiry.h"
#include "sale/seating/filter.h"
#include "sale/seating/repair.h"
#include "sale/state/body.h"
#include "sale/stock/waiting.h"

enum {
    BUNDLE_DIGEST = 4 /* beside the verbs of request_digest */
};

typedef struct bundling {
    hf_group *group;
    const hf_bundle *bundle;
    uint16_t order[HF_GROUP_MAX_PARTS];
    uint32_t lifetime_ms, ttl_ms;
    uint64_t digest, newest_epoch_ms;
    /* Of the try in progress: */
    uint64_t clock_ms;
    size_t expired;
    uint32_t refused; /* the part that answered last */
    hf_refusal why;
} bundling;

static const hf_part *part_in_turn(const bundling *b, uint32_t turn)
{
    return &b->bundle->parts[b->order[turn]];
}

ALWAYS_INLINE call call_in(const bundling *b, const hf_part *part)
{
    call c = call_nested(part->sale);
    call_set_time(&c, b->clock_ms);
    return c;
}

ALWAYS_INLINE hf_request request_for(const bundling *b, const hf_part *part)
{
    const hf_bundle *bundle = b->bundle;
    return (hf_request){.buyer = bundle->buyer,
                        .key = bundle->key,
                        .ttl_ms = b->ttl_ms,
                        .lines = part->lines,
                        .line_count = part->line_count,
                        .flags = bundle->flags & HF_IGNORE_BUYER_LIMIT,
                        .granted = part->granted,
                        .room = part->room};
}

/* ---- checking the arguments ---- */

static bool asks_for_the_same_seats(const hf_part *a, const hf_part *b)
{
    for (uint32_t i = 0; i < a->line_count; i++) {
        const hf_line *x = &a->lines[i], *y = i < b->line_count ? &b->lines[i] : &(hf_line){0};
        if (kind_is_best(x->kind) &&
            (x->kind != y->kind || x->id != y->id || x->units != y->units || x->flags != y->flags))
            return false;
    }
    return a->sale->fingerprint == b->sale->fingerprint;
}

/* False if the sale is in an earlier part too. */
static bool put_in_order(bundling *b, uint32_t index)
{
    const uint64_t number = b->bundle->parts[index].sale->member->number;
    uint32_t at = index;
    for (; at && part_in_turn(b, at - 1)->sale->member->number > number; at--)
        b->order[at] = b->order[at - 1];
    b->order[at] = (uint16_t)index;
    return !at || part_in_turn(b, at - 1)->sale->member->number != number;
}

static bool add_part(bundling *b, uint32_t index)
{
    const hf_bundle *bundle = b->bundle;
    const hf_part *part = &bundle->parts[index];
    const hf_sale *sale = part->sale;
    const hf_request request = request_for(b, part);
    if (!sale || !sale->member || sale->member->group != b->group ||
        !request_is_valid(sale, &request, HELD) || !put_in_order(b, index))
        return false;
    if (bundle->flags & HF_SAME_SEATS && (!asks_for_the_same_seats(part, bundle->parts) ||
                                          !asks_for_the_same_seats(bundle->parts, part)))
        return false;
    if (sale->max_lifetime_ms && (!b->lifetime_ms || sale->max_lifetime_ms < b->lifetime_ms))
        b->lifetime_ms = sale->max_lifetime_ms;
    if (sale->longest_ttl_ms < b->ttl_ms)
        b->ttl_ms = sale->longest_ttl_ms;
    if (sale->time.epoch_ms > b->newest_epoch_ms)
        b->newest_epoch_ms = sale->time.epoch_ms;
    if (bundle->key)
        b->digest = digest_add(b->digest, request_digest(part->lines, part->line_count, HELD));
    return true;
}

static bool names_only_seats(const hf_part *part)
{
    for (const hf_line *l = part->lines; l < part->lines + part->line_count; l++)
        if (!names_a_seat(part->sale, l) || l->tariff >= part->sale->tariff_count)
            return false;
    return true;
}

/* HF_OK, HF_INVALID, or HF_NO_ROOM with the counts in `out`. */
static hf_status measure_parts(const hf_bundle *bundle, hf_hold *out)
{
    bool has_room = true;
    cart measured;
    for (const hf_part *part = bundle->parts; part < bundle->parts + bundle->part_count; part++) {
        measured.count = part->line_count;
        if (!names_only_seats(part) &&
            !hfi_cart_measure(part->sale, part->lines, part->line_count, &measured))
            return HF_INVALID;
        has_room &= !part->granted || part->room >= measured.count;
    }
    for (uint32_t i = 0; !has_room && i < bundle->part_count; i++) {
        const hf_part *part = &bundle->parts[i];
        (void)hfi_cart_measure(part->sale, part->lines, part->line_count, &measured);
        out[i].line_count = measured.count;
    }
    return has_room ? HF_OK : HF_NO_ROOM;
}

/* ---- repeats ---- */

static hf_status repeat_in(bundling *b, uint32_t turn, hf_hold *out)
{
    call c = call_in(b, part_in_turn(b, turn));
    hf_request request = request_for(b, part_in_turn(b, turn));
    hf_hold unwanted;
    if (!out)
        request.granted = NULL;
    const hf_status answer = hfi_answer_repeat(&c, &request, b->digest, out ? out : &unwanted);
    if (out && answer == HF_OK)
        call_count(&c, STAT_REPEATS);
    b->expired += c.expired;
    return answer;
}

/* HF_GONE if the first part's key is free. A held bundle ends in all its parts at once, so if a
 * later key is free and the first is still not, some sold part has been given back. */
static hf_status answer_from_keys(bundling *b, hf_hold *out)
{
    const uint32_t count = b->bundle->part_count;
    for (uint32_t turn = 0; turn < count; turn++) {
        const hf_status answer = repeat_in(b, turn, NULL);
        if (answer == HF_GONE && turn)
            return repeat_in(b, 0, NULL) == HF_OK ? HF_KEY_CONFLICT : HF_BUSY;
        if (answer != HF_OK)
            return answer;
    }
    for (uint32_t turn = 0; turn < count; turn++) {
        const hf_status answer = repeat_in(b, turn, &out[b->order[turn]]);
        if (answer != HF_OK)
            return answer == HF_NO_ROOM ? answer : HF_BUSY;
    }
    return HF_OK;
}

/* ---- taking the parts ---- */

ALWAYS_INLINE hf_status try_part(bundling *b, uint32_t turn, call *c, const hold_terms *terms)
{
    const hf_request request = request_for(b, part_in_turn(b, turn));
    if (terms->step && hfi_hold_part(c, &request, terms))
        return HF_OK;
    hf_hold hold;
    const hf_status answer = hfi_try_hold(c, &request, terms, &hold, &b->why);
    b->expired += c->expired;
    b->refused = b->order[turn];
    if (answer != HF_OK || !hold.repeat)
        return answer;
    /* Unless this call has the first part's key, a duplicate may have made its step just now. */
    return turn && !terms->only_looks ? HF_KEY_CONFLICT : HF_BUSY;
}

static bool names_an_unfree_seat(const hf_part *part)
{
    for (const hf_line *l = part->lines; l < part->lines + part->line_count; l++)
        if (l->kind == HF_LINE_SEAT && LOAD(&part->sale->seats[l->id], RELAXED) != SEAT_FREE)
            return true;
    return false;
}

/* So that a bundle that lacks a seat in its last part does not first take those of all the others.
 * With HF_SAME_SEATS, it also brings every part's seat words up to date for the one that chooses.
 */
static hf_status look_ahead(bundling *b)
{
    const hold_terms terms = {
        .verb = HELD, .digest = b->digest, .turn = LAST_OF_ALL, .only_looks = true};
    for (uint32_t turn = 1; turn < b->bundle->part_count; turn++) {
        const hf_part *part = part_in_turn(b, turn);
        if (b->bundle->flags & HF_SAME_SEATS) {
            call c = call_in(b, part);
            b->expired += expire_due(&c, ALL_HOLDS, SIZE_MAX);
            (void)hfi_index_repair(&c);
            hfi_index_merges(&c);
        }
        if (names_an_unfree_seat(part)) {
            call c = call_in(b, part);
            const hf_status answer = try_part(b, turn, &c, &terms);
            if (answer != HF_BUSY)
                return answer;
        }
    }
    return HF_OK;
}

/* Each sale that it comes to is left at work on seats; `begun` counts those. */
static hf_status take_parts(bundling *b, step *s, uint32_t *begun)
{
    const bool same_seats = b->bundle->flags & HF_SAME_SEATS;
    const hf_part *first = part_in_turn(b, 0);
    cart measured = {0};
    if (same_seats)
        (void)hfi_cart_measure(first->sale, first->lines, first->line_count, &measured);
    line chosen[measured.count + 1];
    hold_terms terms = {.verb = HELD,
                        .digest = b->digest,
                        .turn = LAST_OF_ALL,
                        .same_in = same_seats ? b->bundle : NULL,
                        .step = s};
    for (uint32_t turn = 0; turn < b->bundle->part_count; turn++) {
        call c = call_in(b, part_in_turn(b, turn));
        (void)seat_work_begin(&c);
        ++*begun;
        const hf_status answer = try_part(b, turn, &c, &terms);
        if (answer != HF_OK)
            return answer;
        pinned taken = {0};
        if (same_seats && !turn && next_pinned(s->joint, &taken)) {
            body_read_lines(taken.sale, &taken.record->body, 0, chosen, measured.count);
            terms.same_as = chosen;
        }
    }
    return HF_OK;
}

static void describe_parts(const bundling *b, const joint *j, hf_hold *out)
{
    uint32_t turn = 0;
    for (pinned at = {0}; next_pinned(j, &at); turn++) {
        const hf_request request = request_for(b, part_in_turn(b, turn));
        hf_hold *hold = &out[b->order[turn]];
        *hold = hold_asked(at.sale, &request, HELD, body_line_count(&at.record->body, 0));
        hold->id = at.id;
        hold->key = request.key;
        hold->request_digest = b->digest;
    }
}

/* NULL if max_bundles are held, and none of these sales has one that has lapsed. */
static joint *take_joint(bundling *b)
{
    joint *j = hfi_bundle_take(&b->group->bundles);
    for (uint32_t turn = 0; !j && turn < b->bundle->part_count; turn++) {
        call c = call_in(b, part_in_turn(b, turn));
        (void)expire_due(&c, ALL_HOLDS, SIZE_MAX);
        j = hfi_bundle_take(&b->group->bundles);
    }
    return j;
}

/* HF_BUSY for a lost race. */
static hf_status try_once(bundling *b, hf_hold *out)
{
    /* Even on a clock that has stepped back, all the parts get one deadline. */
    const uint64_t clock_ms = hf_clock_now_ms(b->group->clock);
    b->clock_ms = clock_ms > b->newest_epoch_ms ? clock_ms : b->newest_epoch_ms;
    b->refused = b->order[0];
    hf_status answer = b->bundle->key ? answer_from_keys(b, out) : HF_GONE;
    if (answer != HF_GONE || (answer = look_ahead(b)) != HF_OK)
        return answer;
    call first = call_in(b, part_in_turn(b, 0));
    step s = {.joint = take_joint(b),
              .is_bundle = true,
              .takes_stock = true,
              .lifetime_ms = b->lifetime_ms,
              .due_ms = first.now_ms + b->ttl_ms};
    if (!s.joint)
        return HF_FULL;
    uint32_t begun = 0;
    answer = hfi_step_decide(&s, &first, take_parts(b, &s, &begun));
    if (answer == HF_OK)
        describe_parts(b, s.joint, out);
    hfi_step_finish(&s, answer == HF_OK);
    for (uint32_t turn = 0; turn < begun; turn++) {
        call c = call_begin(part_in_turn(b, turn)->sale);
        seat_work_end(&c, 0);
        if (answer == HF_OK)
            call_count(&c, STAT_HOLDS);
    }
    hfi_bundle_leave(&b->group->bundles, s.joint);
    return answer;
}

hf_status hf_group_hold(hf_group *group, const hf_bundle *bundle, hf_hold *out, hf_refusal *why)
{
    if (!group || !bundle || !out || !bundle->parts ||
        bundle->part_count - 1 >= HF_GROUP_MAX_PARTS ||
        bundle->flags > (HF_IGNORE_BUYER_LIMIT | HF_SAME_SEATS))
        return HF_INVALID;
    bundling b = {.group = group, .bundle = bundle, .ttl_ms = bundle->ttl_ms};
    b.digest = bundle->key ? digest_add(BUNDLE_DIGEST, bundle->flags & HF_SAME_SEATS) : 0;
    for (uint32_t i = 0; i < bundle->part_count; i++)
        if (!add_part(&b, i))
            return HF_INVALID;
    hf_status answer = measure_parts(bundle, out);
    if (answer != HF_OK)
        return answer;
    call counting = call_begin(part_in_turn(&b, 0)->sale);
    uint32_t attempts = 0;
    do {
        b.expired = 0;
        answer = try_once(&b, out);
        counting.expired = b.expired;
    } while (answer == HF_BUSY && hfi_try_again(&counting, &attempts));
    if (answer == HF_OK)
        return HF_OK;
    for (uint32_t i = 0; i < b.refused; i++)
        b.why.line += bundle->parts[i].line_count;
    const call refusing = call_begin(bundle->parts[b.refused].sale);
    return hfi_refuse(&refusing, answer, &b.why, why);
}
