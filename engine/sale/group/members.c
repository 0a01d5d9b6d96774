#include "sale/group/members.h"

#include "sale/lifecycle/commit.h"
#include "sale/state/body.h"
#include "sale/state/shape.h"
#include "sale/stock/counter.h"

/* A live hold or a pending notice. */
typedef struct stored_hold {
    const body *body;
    uint32_t set;
    uint32_t kind; /* MIRROR_HOLD or MIRROR_NOTICE */
    bool sold;
    uint64_t due_ms;
} stored_hold;

typedef void hold_visitor(mirror *m, const hf_sale *sale, const stored_hold *hold, void *context);

static void visit_holds(mirror *m, const hf_sale *sale, hold_visitor *visit, void *context)
{
    for (uint32_t i = 0, end = records_end(sale); i < end; i++) {
        const record *r = &sale->records[i];
        const status seen = status_load(r);
        if (status_is_live(seen))
            visit(m, sale,
                  &(stored_hold){&r->body, status_set(seen), MIRROR_HOLD,
                                 status_state(seen) == SOLD, deadline_ms(deadline_load(r))},
                  context);
    }
    uint32_t item = link_item(LOAD(&sale->notices.head, RELAXED));
    while ((item = link_item(LOAD(queue_next(&sale->notices, item), RELAXED)))) {
        const notice *n = heap_item(sale, item);
        visit(m, sale, &(stored_hold){&n->body, LOAD(&n->set, RELAXED), MIRROR_NOTICE, false, 0},
              context);
    }
}

typedef struct mirror_need {
    size_t holds, words;
} mirror_need;

static void measure_hold(mirror *m, const hf_sale *sale, const stored_hold *hold, void *context)
{
    (void)m, (void)sale;
    mirror_need *need = context;
    need->holds++;
    need->words += WORD_LINES + body_line_count(hold->body, hold->set);
}

/* A host may have restored a notice twice, or beside a live hold with its id. The first one stands.
 */
static void copy_hold(mirror *m, const hf_sale *sale, const stored_hold *hold, void *context)
{
    (void)context;
    const body *b = hold->body;
    const hf_hold_id id = LOAD(&b->id, RELAXED);
    mirror_slot *slot = mirror_find(m, sale, id);
    if (slot->id)
        return;
    const uint32_t count = body_line_count(b, hold->set);
    const uint32_t revision = LOAD(&b->revision[hold->set], RELAXED);
    uint64_t *words = mirror_entry(m, m->words.count);
    words[WORD_HEADER] = header_new(LOG_HOLD, WORD_LINES + count, 0);
    words[WORD_SALE] = (uintptr_t)sale;
    words[WORD_SUBJECT] = id;
    words[WORD_VALUE] = hold->due_ms;
    words[WORD_STATE] = summary_new(revision, NOT_ENDED, hold->sold ? SUMMARY_SOLD : 0).bits;
    words[WORD_START_MS] = (uint64_t)LOAD(&b->start_ms, RELAXED);
    words[WORD_BUYER] = LOAD(&b->buyer, RELAXED);
    words[WORD_KEY] = LOAD(&b->key, RELAXED);
    words[WORD_DIGEST] = LOAD(&b->digest, RELAXED);
    body_read_lines(sale, b, hold->set, (line *)&words[WORD_LINES], count);
    mirror_keep(m, slot, m->words.count);
    entry_set_kind(words, hold->kind);
    m->words.count += entry_words(words);
}

static void copy_limits_and_blocks(member *m)
{
    const hf_sale *sale = m->sale;
    m->modes = (uint64_t *)(m + 1);
    m->blocks = (reported_blocks *)(m->modes + sale->scope_count);
    for (uint32_t scope = 0; scope < sale->scope_count; scope++)
        m->modes[scope] = mode_load(&sale->counters[scope]).bits;
    for (uint32_t seat = 0; seat < sale->seat_count; seat++) {
        const uint64_t word = LOAD(&sale->seats[seat], RELAXED);
        if (word_is_blocked(word))
            m->blocks[seat].in_force = word;
    }
}

/* Only the shapes that allow limits write to a feed (state/shape.h). */
static void leave_the_plain_shapes(hf_sale *sale)
{
    sale->plain_tariffs = 0;
    for (uint32_t i = 0, end = records_end(sale); i < end; i++) {
        const status seen = status_load(&sale->records[i]);
        if (status_shape(seen) != SHAPE_GENERAL)
            (void)commit(&sale->records[i], seen, (status){seen.bits & ~(uint64_t)SHAPE_MASK},
                         UNCONTESTED);
    }
}

/* The reader may be in hf_group_entry, so the words of its batch stay where they are. */
static bool reserve_words(hf_group *g, size_t more)
{
    array *words = &g->mirror.words;
    const array before = *words;
    if (!array_copy_if_full(words, &g->allocator, more, sizeof(uint64_t)))
        return false;
    if (words->items != before.items && before.items == g->batch_words && !g->outgrown_words.items)
        g->outgrown_words = before;
    else if (words->items != before.items)
        hfi_release(&g->allocator, before.items, before.bytes);
    return true;
}

bool hfi_member_add(hf_group *group, hf_sale *sale)
{
    mirror_need need = {0};
    visit_holds(&group->mirror, sale, measure_hold, &need);
    const size_t size = sizeof(member) + sale->scope_count * sizeof(uint64_t) +
                        sale->seat_count * sizeof(reported_blocks);
    if (!reserve_words(group, need.words) || !hfi_mirror_reserve_holds(&group->mirror, need.holds))
        return false;
    member *m = hfi_allocate(&group->allocator, size);
    if (!m)
        return false;
    *m = (member){.group = group, .sale = sale, .next = group->members, .size = size};
    copy_limits_and_blocks(m);
    visit_holds(&group->mirror, sale, copy_hold, NULL);
    if (m->next)
        m->next->previous = m;
    group->members = m;
    sale->member = m;
    sale->feed = group->feed;
    leave_the_plain_shapes(sale);
    return true;
}

static void forget_hold(mirror *m, const hf_sale *sale, const stored_hold *hold, void *context)
{
    (void)context;
    mirror_slot *slot = mirror_find(m, sale, LOAD(&hold->body->id, RELAXED));
    if (slot->id)
        hfi_mirror_remove(m, slot);
}

void hfi_member_forget(const member *m)
{
    visit_holds(&m->group->mirror, m->sale, forget_hold, NULL);
}

void hfi_member_free(member *m)
{
    hf_group *group = m->group;
    *(m->previous ? &m->previous->next : &group->members) = m->next;
    if (m->next)
        m->next->previous = m->previous;
    hfi_sale_free(m->sale);
    hfi_release(&group->allocator, m, m->size);
}

void hfi_members_free(member **destroyed)
{
    for (member *m; (m = *destroyed);) {
        *destroyed = m->next_destroyed;
        hfi_member_free(m);
    }
}
