#include "sale/lifecycle/step.h"

#include "sale/lifecycle/give_back.h"
#include "sale/stock/deadlines.h"

/* ---- gathering the members ---- */

static void start_joint(step *s, call *c, joint_member *first)
{
    if (!s->is_bundle)
        s->joint = &first->own;
    const uint64_t stalled_ms = clamp_ms((int64_t)call_now_ms(c) + HF_STALL_MS);
    const uint64_t overdue_ms = s->is_bundle && s->due_ms < stalled_ms ? s->due_ms : stalled_ms;
    const decision used = {decision_load(s->joint).bits + DECISION_ONE_USE};
    s->undecided = decision_with(used, UNDECIDED, overdue_ms);
    s->epoch_ms = c->sale->time.epoch_ms;
    STORE(&s->joint->first, NULL, RELEASE);
    STORE(&s->joint->decision, s->undecided.bits, RELEASE);
}

static status as_member(status pinned_or_pending)
{
    return status_with_phase((status){pinned_or_pending.bits | STATUS_JOINT | STATUS_CHANGED},
                             OPEN);
}

/* `cut` is the word of a new deadline, or 0. */
ALWAYS_INLINE bool add_member(step *s, call *c, hf_hold_id id, status from, status outcome,
                              deadline cut)
{
    joint_member *m = &c->sale->joint_members[word_index(id)];
    if (!s->last)
        start_joint(s, c, m);
    STORE(&m->joint, s->joint, RELEASE);
    STORE(&m->next, NULL, RELEASE);
    STORE(&m->sale, c->sale, RELEASE);
    STORE(&m->time, (int64_t)(s->is_bundle ? s->epoch_ms - c->sale->time.epoch_ms : cut.bits),
          RELEASE);
    STORE(&m->outcome, (uint32_t)(outcome.bits & INDEX_MASK), RELEASE);
    STORE(&m->lifetime_ms, s->lifetime_ms, RELEASE);
    if (!commit(record_of(c->sale, id), from, as_member(from), CONTESTED))
        return false;
    STORE(s->last ? &s->last->next : &s->joint->first, m, RELEASE);
    s->last = m;
    return true;
}

bool hfi_step_add_new(step *s, call *c, hf_hold_id id, status granted)
{
    granted.bits |= STATUS_CHANGED | (s->is_bundle ? STATUS_JOINT : 0);
    if (!add_member(s, c, id, status_pending(id), status_with_phase(granted, COMMITTED),
                    (deadline){0}))
        return false;
    if (s->is_bundle)
        hfi_count_part(c, 1);
    return true;
}

hf_status hfi_step_add_live(step *s, call *c, hf_hold_id id, status seen, const successor *next)
{
    record *r = record_of(c->sale, id);
    const uint32_t spare = !status_set(seen);
    const status opened = status_opened(seen);
    uint32_t chain;
    if (status_phase(seen) != IDLE)
        return HF_BUSY;
    if (!chain_make(c, spare, next->lines, next->line_count, &chain))
        return HF_FULL;
    if (!commit(r, seen, opened, CONTESTED)) {
        chain_free(c, chain);
        return HF_BUSY;
    }
    const uint32_t revision = next_revision(LOAD(&r->body.revision[!spare], RELAXED));
    const uint32_t trees = LOAD(&r->trees, RELAXED) | next->trees;
    STORE(&r->opened_ms, call_now_ms(c), RELEASE);
    STORE(&r->trees, (uint16_t)trees, RELEASE);
    body_write_set(&r->body, spare, revision, next->lines, next->line_count, chain);
    const deadline due = deadline_load(r);
    const deadline cut =
        next->due_ms < deadline_ms(due) ? deadline_cut(due, next->due_ms) : (deadline){0};
    const status changed =
        status_committed(opened, next->line_count ? status_state(seen) : FINISHED);
    if (!add_member(s, c, id, opened, (status){changed.bits | STATUS_GIVES}, cut)) {
        chain_free(c, chain);
        hfi_change_close(c, word_index(id));
        return HF_BUSY;
    }
    if (status_state(seen) == HELD && next->trees)
        deadline_enter(c->sale, id, trees, deadline_ms(due));
    return HF_OK;
}

void hfi_step_restore_part(step *s, call *c, hf_hold_id id)
{
    record *r = record_of(c->sale, id);
    const status seen = status_load(r);
    const status part =
        status_with_phase((status){(seen.bits & ~(uint64_t)(SHAPE_MASK | STATUS_GIVES)) |
                                   STATUS_JOINT | STATUS_CHANGED},
                          COMMITTED);
    (void)add_member(s, c, id, seen, part, (deadline){0});
    (void)commit(r, seen, part, UNCONTESTED);
    STORE(&s->joint->decision, decision_with(s->undecided, BUNDLE_HELD, s->due_ms).bits, RELEASE);
    const uint64_t due_ms = clamp_ms((int64_t)s->due_ms + LOAD(&s->last->time, RELAXED));
    STORE(&r->deadline, deadline_with_ms(deadline_load(r), due_ms).bits, SEQ_CST);
    deadline_enter(c->sale, id, LOAD(&r->trees, RELAXED), due_ms);
    hfi_count_part(c, 1);
}

/* ---- deciding ---- */

static status outcome_of(const pinned *at)
{
    return member_outcome(at->member, (status){0});
}

/* Only a hold that was live gives seats away. */
static bool is_new(const pinned *at)
{
    return !(outcome_of(at).bits & STATUS_GIVES);
}

static deadline cut_of(const step *s, const pinned *at)
{
    return (deadline){s->is_bundle ? 0 : (uint64_t)LOAD(&at->member->time, RELAXED)};
}

static void log_members(const step *s, feed_step *log)
{
    uint32_t number = 0;
    for (pinned at = {0}; next_pinned(s->joint, &at); number++) {
        const deadline cut = cut_of(s, &at);
        const proposal next = {
            .to = outcome_of(&at),
            .is_new = is_new(&at),
            .was_sold = !is_new(&at) && status_state(status_load(at.record)) == SOLD,
            .due = cut.bits ? cut : deadline_load(at.record),
            .start_ms =
                s->starts_ms ? s->starts_ms[number] : LOAD(&at.record->body.start_ms, RELAXED),
        };
        hfi_feed_step_hold(log, at.sale, at.id, &next);
    }
    pinned first = {0};
    if (!s->is_bundle || !next_pinned(s->joint, &first))
        return;
    pinned at = first;
    for (bool more = true; more;) {
        const pinned part = at;
        more = next_pinned(s->joint, &at);
        hfi_feed_step_link(log, part.sale, part.id, (more ? at : first).sale,
                           (more ? at : first).id);
    }
}

static hf_status try_to_make(const step *s, hf_sale *sale)
{
    feed_step log = {0};
    if (sale->feed) {
        log = hfi_feed_step_begin(sale);
        log_members(s, &log);
        const hf_status answer = hfi_feed_step_propose(&log, sale, s->joint);
        if (answer != HF_OK)
            return answer;
    }
    /* The bundle is a user of its joint for as long as it is held. */
    if (s->is_bundle)
        ADD(&s->joint->users, 1, RELAXED);
    const bool made =
        decide(s->joint, s->undecided,
               decision_with(s->undecided, s->is_bundle ? BUNDLE_HELD : DONE, s->due_ms));
    if (s->is_bundle && !made)
        SUB(&s->joint->users, 1, RELAXED);
    if (log.writer)
        hfi_feed_decide(log.writer, made);
    return made ? HF_OK : HF_BUSY;
}

static void grant_parts(const joint *j)
{
    for (pinned at = {0}; next_pinned(j, &at);) {
        const status pending = status_pending(at.id);
        (void)commit(at.record, as_member(pending), member_outcome(at.member, pending), CONTESTED);
    }
}

hf_status hfi_step_decide(step *s, call *c, hf_status so_far)
{
    if (!s->last)
        return so_far;
    const hf_status answer = so_far == HF_OK ? try_to_make(s, c->sale) : so_far;
    if (answer != HF_OK)
        (void)decide(s->joint, s->undecided, decision_with(s->undecided, ABORTED, 0));
    /* Whoever decides next for a new bundle walks its parts again. */
    if (s->is_bundle && answer == HF_OK)
        grant_parts(s->joint);
    else
        hfi_joint_follow_all(c, s->joint);
    return answer;
}

/* ---- finishing ---- */

static void leave_buyer_index(const call *c, const pinned *at)
{
    const body *b = &at->record->body;
    const uint64_t key = LOAD(&b->key, RELAXED);
    if (is_indexed(c->sale, key))
        hfi_buyer_leave(c->sale, c->thread, LOAD(&b->buyer, RELAXED), key, at->id, 0);
}

static void finish_new(const step *s, const call *c, const pinned *at, bool made)
{
    if (made) {
        call_count(c, STAT_HOLDS);
        hfi_change_close(c, word_index(at->id));
        return;
    }
    if (s->takes_stock) {
        hfi_undo_attempt(c->sale, c->thread, at->id, HAS_STOCK);
    } else {
        leave_buyer_index(c, at);
        chain_free(c, body_chain(&at->record->body, 0));
        record_free(c, word_index(at->id), status_pending(at->id));
    }
    if (s->is_bundle)
        hfi_count_part(c, -1);
}

static void finish_live(const step *s, const call *c, const pinned *at, bool made)
{
    const status outcome = outcome_of(at);
    const deadline cut = cut_of(s, at);
    chain_free(c, body_chain(&at->record->body, status_set(outcome) ^ made));
    if (made && status_state(outcome) == FINISHED) {
        call_count(c, STAT_ENDED);
        if (outcome.bits & STATUS_WAITING)
            hfi_waiting_leave(c->sale, word_index(at->id));
        leave_buyer_index(c, at);
    } else if (made && cut.bits) {
        deadline_enter(c->sale, at->id, LOAD(&at->record->trees, RELAXED), deadline_ms(cut));
    }
    hfi_change_close(c, word_index(at->id));
}

void hfi_step_finish(step *s, bool made)
{
    if (s->is_bundle && made)
        return;
    pinned next = {0};
    uint32_t number = 0;
    for (bool more = s->last && next_pinned(s->joint, &next); more; number++) {
        const pinned at = next;
        more = next_pinned(s->joint, &next);
        const call c = call_begin(at.sale);
        if (made && s->starts_ms)
            STORE(&at.record->body.start_ms, s->starts_ms[number], RELEASE);
        (is_new(&at) ? finish_new : finish_live)(s, &c, &at, made);
    }
    if (s->is_bundle)
        STORE(&s->joint->first, NULL, RELAXED);
}

/* ---- seats on their way from one hold to another ---- */

static bool has_seat(const hf_sale *sale, const body *b, uint32_t set, uint32_t seat)
{
    const uint32_t count = body_line_count(b, set);
    line lines[count + 1];
    body_read_lines(sale, b, set, lines, count);
    for (uint32_t i = 0; i < count; i++)
        if (!line_is_pool(lines[i]) && line_seat(lines[i]) == seat)
            return true;
    return false;
}

/* A move replaces all its marks before it unpins any member. So while the mark stands, each link
 * that has been read leads to a member. The lines of one that has ended may be nonsense. */
hf_hold_id hfi_seat_receiver(const hf_sale *sale, uint32_t seat, uint64_t mark)
{
    const joint *j = LOAD(&sale->joint_members[word_index(mark)].joint, ACQUIRE);
    for (const joint_member *m = LOAD(&j->first, ACQUIRE);
         m && LOAD(&sale->seats[seat], SEQ_CST) == mark; m = LOAD(&m->next, ACQUIRE)) {
        const record *r = &sale->records[m - sale->joint_members];
        if (has_seat(sale, &r->body, status_set(member_outcome(m, (status){0})), seat) &&
            status_state(status_load(r)) <= SOLD)
            return LOAD(&r->body.id, ACQUIRE);
    }
    return 0;
}
