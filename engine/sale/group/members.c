#include "sale/group/members.h"

#include "base/status.h"
#include "sale/group/parts.h"
#include "sale/lifecycle/commit.h"
#include "sale/state/body.h"
#include "sale/state/shape.h"
#include "sale/stock/channels.h"
#include "sale/stock/counter.h"

/* A live hold or a pending notice. */
typedef struct stored_hold {
    const body *body;
    uint32_t set;
    uint32_t kind; /* MIRROR_HOLD or MIRROR_NOTICE */
    status status; /* of a hold */
    deadline due;
} stored_hold;

typedef void hold_visitor(mirror *m, const hf_sale *sale, const stored_hold *hold, void *context);

static void visit_holds(mirror *m, const hf_sale *sale, hold_visitor *visit, void *context)
{
    for (uint32_t i = 0, end = records_end(sale); i < end; i++) {
        const record *r = &sale->records[i];
        const status seen = status_load(r);
        if (status_is_live(seen))
            visit(m, sale,
                  &(stored_hold){&r->body, status_set(seen), MIRROR_HOLD, seen, deadline_load(r)},
                  context);
    }
    uint32_t item = link_item(LOAD(&sale->notices.head, RELAXED));
    while ((item = link_item(LOAD(queue_next(&sale->notices, item), RELAXED)))) {
        const notice *n = heap_item(sale, item);
        visit(m, sale, &(stored_hold){&n->body, LOAD(&n->set, RELAXED), MIRROR_NOTICE, {0}, {0}},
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
    words[WORD_VALUE] = deadline_ms(hold->due);
    words[WORD_STATE] =
        summary_new(revision, NOT_ENDED, hold->due, summary_flags(hold->status)).bits;
    words[WORD_START_MS] = (uint64_t)LOAD(&b->start_ms, RELAXED);
    words[WORD_BUYER] = LOAD(&b->buyer, RELAXED);
    words[WORD_KEY] = LOAD(&b->key, RELAXED);
    words[WORD_DIGEST] = LOAD(&b->digest, RELAXED);
    body_read_lines(sale, b, hold->set, (line *)&words[WORD_LINES], count);
    mirror_keep(m, slot, m->words.count);
    entry_set_kind(words, hold->kind);
    m->words.count += entry_words(words);
}

static size_t reported_bytes(const hf_sale *sale)
{
    return sale->scope_count * sizeof(reported_limit) + HF_SALE_CHANNELS * sizeof(uint64_t) +
           sale->seat_count * (sizeof(reported_blocks) + sizeof(uint8_t));
}

/* Only what is not zero is written, so that the rest of the memory stays untouched. */
static void copy_limits_blocks_and_channels(member *m)
{
    const hf_sale *sale = m->sale;
    m->limits = (reported_limit *)(m + 1);
    m->merges = (uint64_t *)(m->limits + sale->scope_count);
    m->blocks = (reported_blocks *)(m->merges + HF_SALE_CHANNELS);
    m->channels = (uint8_t *)(m->blocks + sale->seat_count);
    for (uint32_t scope = 0; scope < sale->scope_count; scope++) {
        m->limits[scope].mode = mode_load(&sale->counters[scope]).bits;
        m->limits[scope].consumed = consumed_load(&sale->counters[scope]);
    }
    for (uint32_t channel = 0; has_rules(sale) && channel < HF_SALE_CHANNELS; channel++)
        m->merges[channel] = merge_load(sale, channel).bits;
    for (uint32_t seat = 0; seat < sale->seat_count; seat++) {
        const uint64_t word = LOAD(&sale->seats[seat], RELAXED);
        if (word_is_blocked(word))
            m->blocks[seat].in_force = word;
        if (has_rules(sale) && assigned_channel(sale, seat))
            m->channels[seat] = (uint8_t)assigned_channel(sale, seat);
    }
}

/* Only the shapes that allow limits write to a feed (state/shape.h). */
static void leave_the_plain_shapes(hf_sale *sale)
{
    STORE(&sale->plain_tariffs, 0, RELAXED);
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

static bool reserve_copies(hf_group *g, mirror_need need)
{
    return reserve_words(g, need.words) && hfi_mirror_reserve_holds(&g->mirror, need.holds);
}

bool hfi_member_add(hf_group *group, hf_sale *sale)
{
    mirror_need need = {0};
    if (group->feed)
        visit_holds(&group->mirror, sale, measure_hold, &need);
    const size_t size = sizeof(member) + (group->feed ? reported_bytes(sale) : 0);
    member *m =
        !group->feed || reserve_copies(group, need) ? hfi_allocate(&group->allocator, size) : NULL;
    if (!m)
        return false;
    *m = (member){.group = group,
                  .sale = sale,
                  .next = group->members,
                  .number = group->members_ever++,
                  .size = size};
    if (m->next)
        m->next->previous = m;
    group->members = m;
    sale->member = m;
    sale->bundles = &group->bundles;
    if (group->feed) {
        copy_limits_blocks_and_channels(m);
        visit_holds(&group->mirror, sale, copy_hold, NULL);
        sale->feed = group->feed;
        leave_the_plain_shapes(sale);
    }
    return true;
}

hf_status hfi_mirror_make_room_for_bundle(hf_group *group, const hf_part_id *parts, uint32_t count,
                                          hf_error *error)
{
    if (!group->feed)
        return HF_OK;
    if (!reserve_copies(group, (mirror_need){count, (size_t)count * NOTE_WORDS}))
        return hfi_fail(error, HF_NO_MEMORY, "no memory for the bundle's place in the feed");
    for (uint32_t i = 0; i < count; i++)
        if (!mirror_find(&group->mirror, parts[i].sale, parts[i].id)->id)
            return hfi_fail(error, HF_INVALID, "the feed has not yet reported part %u", i);
    return HF_OK;
}

void hfi_mirror_bundle(hf_group *group, const hf_part_id *parts, uint32_t count)
{
    mirror *m = &group->mirror;
    for (uint32_t i = 0; group->feed && i < count; i++) {
        const hf_part_id part = parts[i], next = parts[(i + 1) % count];
        const size_t at = m->words.count;
        uint64_t *words = mirror_entry(m, at);
        words[WORD_HEADER] = header_new(LOG_LINK, NOTE_WORDS, 0);
        words[WORD_SALE] = (uintptr_t)part.sale;
        words[WORD_SUBJECT] = part.id;
        words[WORD_VALUE] = next.id;
        words[WORD_STATE] = (uintptr_t)next.sale;
        m->words.count += NOTE_WORDS;
        hfi_link_keep(group, at)[WORD_VALUE] =
            deadline_ms(deadline_load(record_of(part.sale, part.id)));
    }
}

static void forget_hold(mirror *m, const hf_sale *sale, const stored_hold *hold, void *context)
{
    (void)context;
    mirror_slot *slot = mirror_find(m, sale, LOAD(&hold->body->id, RELAXED));
    if (slot->id)
        hfi_mirror_remove(m, slot);
}

void hfi_members_note_quiet(hf_group *group)
{
    for (member *m = group->destroyed; m; m = m->next_destroyed)
        m->is_quiet = !stat_total(m->sale, STAT_PARTS);
}

/* Takes the next quiet member off a list, from `**at` on. */
static member *take_quiet(member ***at)
{
    while (**at && !(**at)->is_quiet)
        *at = &(**at)->next_destroyed;
    member *m = **at;
    if (m)
        **at = m->next_destroyed;
    return m;
}

void hfi_members_retire(hf_group *group)
{
    for (member **at = &group->destroyed, *m; (m = take_quiet(&at));) {
        visit_holds(&group->mirror, m->sale, forget_hold, NULL);
        m->next_destroyed = group->last_read;
        group->last_read = m;
    }
}

void hfi_members_free(member **destroyed)
{
    for (member *m; (m = take_quiet(&destroyed));) {
        hf_group *group = m->group;
        *(m->previous ? &m->previous->next : &group->members) = m->next;
        if (m->next)
            m->next->previous = m->previous;
        hfi_sale_free(m->sale);
        hfi_release(&group->allocator, m, m->size);
    }
}
