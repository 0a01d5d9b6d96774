#include "feed/replica.h"

#include "support/check.h"

#include <string.h>

static void *must_have(void *memory)
{
    CHECK(memory);
    return memory;
}

static replica_limit first_limit(uint32_t limit)
{
    return (replica_limit){limit, limit};
}

void replica_open(replica *r, hf_sale *sale, const hall *h, const hf_sale_options *options,
                  size_t holds)
{
    *r = (replica){.sale = sale, .hall = h, .options = options, .bucket_count = holds | 1};
    r->seats = must_have(calloc(h->seat_count + 1, sizeof *r->seats));
    r->buckets = must_have(calloc(r->bucket_count, sizeof(replica_hold *)));
    r->capacity = first_limit(options->capacity ? options->capacity : HF_NO_LIMIT);
    for (uint32_t i = 0; i < h->area_count; i++)
        r->pools[i] = first_limit(h->areas[i].units);
    for (uint32_t i = 0; i < options->quota_count; i++)
        r->quotas[i] = first_limit(options->quota_limits[i]);
}

void replica_close(replica *r)
{
    for (size_t i = 0; i < r->bucket_count; i++)
        for (replica_hold *h; (h = r->buckets[i]); free(h)) {
            r->buckets[i] = h->next_in_bucket;
            free(h->lines);
            free(h->revised_in);
        }
    free(r->buckets);
    free(r->present);
    free(r->touched);
    free(r->seats);
    *r = (replica){0};
}

replica *replica_of(replica *all, size_t count, const hf_sale *sale)
{
    for (replica *r = all; r < all + count; r++)
        if (r->sale == sale)
            return r;
    return NULL;
}

replica_hold *replica_find(const replica *r, hf_hold_id id)
{
    replica_hold *h = r->buckets[id % r->bucket_count];
    while (h && h->hold.id != id)
        h = h->next_in_bucket;
    return h;
}

replica_limit *replica_limit_of(replica *r, hf_scope scope, uint32_t id)
{
    if (scope == HF_SCOPE_AREA && id < r->hall->area_count && r->hall->areas[id].pooled)
        return &r->pools[id];
    if (scope == HF_SCOPE_QUOTA && id < r->options->quota_count)
        return &r->quotas[id];
    return scope == HF_SCOPE_SALE && !id ? &r->capacity : NULL;
}

bool lines_are_equal(const hf_line *a, const hf_line *b, uint32_t count)
{
    return !count || !memcmp(a, b, count * sizeof *a);
}

static void take_lines(replica *r, replica_hold *h, const hf_feed_entry *e)
{
    h->lines = must_have(realloc(h->lines, (e->hold.line_count + 1) * sizeof *h->lines));
    memcpy(h->lines, e->lines, e->hold.line_count * sizeof *h->lines);
    for (const hf_line *l = e->lines; l < e->lines + e->hold.line_count; l++)
        *(l->kind == HF_LINE_SEAT ? &r->seats[l->id].granted_in : &r->pools[l->id].granted_in) =
            r->batch.number;
    if (e->hold.state == HF_HOLD_WAITING)
        return;
    h->revised_in = must_have(realloc(h->revised_in, e->hold.revision * sizeof *h->revised_in));
    h->revised_in[e->hold.revision - 1] = r->batch.number;
}

static void append(replica_hold ***list, size_t *count, size_t *room, replica_hold *h)
{
    if (*count == *room) {
        *room = 2 * *room + 16;
        *list = must_have(realloc(*list, *room * sizeof(replica_hold *)));
    }
    (*list)[(*count)++] = h;
}

static const char *add_hold(replica *r, const hf_feed_entry *e)
{
    DEMAND(!replica_find(r, e->hold.id) && e->hold.state != HF_HOLD_EXPIRED);
    DEMAND(e->hold.state == HF_HOLD_WAITING ? !e->hold.line_count : e->hold.revision == 1);
    replica_hold **bucket = &r->buckets[e->hold.id % r->bucket_count];
    replica_hold *h = must_have(malloc(sizeof *h));
    *h = (replica_hold){.hold = e->hold,
                        .start_ms = r->batch.now_ms - e->hold.age_ms,
                        .due_ms = r->batch.now_ms + e->hold.ms_left,
                        .born_in = r->batch.number,
                        .place = r->present_count,
                        .next_in_bucket = *bucket};
    take_lines(r, h, e);
    *bucket = h;
    append(&r->present, &r->present_count, &r->present_room, h);
    append(&r->touched, &r->touched_count, &r->touched_room, h);
    return NULL;
}

static void remove_from_present(replica *r, const replica_hold *h)
{
    r->present[h->place] = r->present[--r->present_count];
    r->present[h->place]->place = h->place;
}

static const char *check_state_and_deadline(const replica *r, const replica_hold *h,
                                            const hf_feed_entry *e)
{
    const hf_hold_state from = h->hold.state, to = e->hold.state;
    const uint64_t due_ms = r->batch.now_ms + e->hold.ms_left;
    switch (e->kind) {
    case HF_FEED_RENEW:
        DEMAND(from != HF_HOLD_SOLD && to == from);
        DEMAND(due_ms > h->due_ms || !e->hold.ms_left);
        return NULL;
    case HF_FEED_CHANGE: /* a merge may bring the deadline forward */
        DEMAND(from != HF_HOLD_WAITING && (to == HF_HOLD_SOLD || to == from));
        DEMAND(!e->hold.ms_left || (to == HF_HOLD_HELD && due_ms <= h->due_ms));
        DEMAND(!h->next_part.id || h->outcome);
        return NULL;
    case HF_FEED_CONFIRM:
        DEMAND(from == HF_HOLD_HELD && to == HF_HOLD_SOLD);
        break;
    case HF_FEED_RELEASE:
        DEMAND(from != HF_HOLD_SOLD && to == from);
        break;
    case HF_FEED_CANCEL:
    case HF_FEED_CONSUME:
        DEMAND(from == HF_HOLD_SOLD && to == HF_HOLD_SOLD);
        break;
    case HF_FEED_PASSED_ON:
        DEMAND(to == from);
        break;
    case HF_FEED_EXPIRE:
        DEMAND(from != HF_HOLD_SOLD && to == HF_HOLD_EXPIRED && h->due_ms <= r->batch.now_ms);
        break;
    default:
        DEMAND(to == HF_HOLD_EXPIRED);
    }
    if (to != HF_HOLD_SOLD && to != HF_HOLD_EXPIRED && h->due_ms > r->batch.now_ms)
        DEMAND(due_ms == h->due_ms);
    else
        DEMAND(e->hold.ms_left == 0);
    return NULL;
}

static void count_as_consumed(replica *r, const replica_hold *h)
{
    for (const hf_line *l = h->lines; l < h->lines + h->hold.line_count; l++) {
        const hf_tariff *tariff = r->options->tariff_count ? &r->options->tariffs[l->tariff] : NULL;
        r->capacity.consumed += l->units;
        if (l->kind == HF_LINE_POOL)
            r->pools[l->id].consumed += l->units;
        for (uint32_t i = 0; tariff && i < tariff->quota_count; i++)
            r->quotas[tariff->quotas[i]].consumed += l->units;
    }
}

static void note_outcome(replica *r, replica_hold *h, hf_feed_kind kind)
{
    if (!h->outcome) {
        h->outcome = kind;
        h->decided_in = r->batch.number;
    }
    if (kind == HF_FEED_CONFIRM)
        return;
    if (!h->ending) {
        h->ending = kind;
        h->ended_in = r->batch.number;
    }
    if (kind == HF_FEED_CONSUME)
        count_as_consumed(r, h);
    h->has_notice = kind == HF_FEED_EXPIRE && r->options->max_expired;
    if (!h->has_notice)
        remove_from_present(r, h);
}

static const char *apply_to_hold(replica *r, replica_hold *h, const hf_feed_entry *e)
{
    const bool changes = e->kind == HF_FEED_CHANGE;
    const uint64_t start_ms = r->batch.now_ms - e->hold.age_ms;
    DEMAND(h && (e->kind == HF_FEED_NOTICE_GONE ? h->has_notice : !h->ending));
    DEMAND(e->hold.buyer == h->hold.buyer && e->hold.key == h->hold.key);
    DEMAND(e->hold.request_digest == h->hold.request_digest);
    DEMAND(changes ? start_ms <= h->start_ms : start_ms == h->start_ms);
    DEMAND(e->hold.revision == h->hold.revision + changes);
    const char *wrong = check_state_and_deadline(r, h, e);
    if (wrong)
        return wrong;
    if (changes)
        take_lines(r, h, e);
    else
        DEMAND(e->hold.line_count == h->hold.line_count &&
               lines_are_equal(e->lines, h->lines, e->hold.line_count));
    h->hold = e->hold;
    h->start_ms = start_ms;
    if (changes || e->kind == HF_FEED_RENEW)
        h->due_ms = r->batch.now_ms + e->hold.ms_left;
    else
        note_outcome(r, h, e->kind);
    append(&r->touched, &r->touched_count, &r->touched_room, h);
    return NULL;
}

static const char *apply_link(replica *r, const hf_feed_entry *e)
{
    replica_hold *h = replica_find(r, e->hold.id);
    DEMAND(h && h->born_in == r->batch.number && h->hold.state == HF_HOLD_HELD);
    DEMAND(!h->next_part.id && e->next_part.id);
    h->next_part = e->next_part;
    return NULL;
}

static const char *apply_limit(replica *r, const hf_feed_entry *e)
{
    replica_limit *l = replica_limit_of(r, e->scope, e->id);
    DEMAND(l && l->limit != e->limit);
    l->limit = e->limit;
    l->highest = e->limit > l->highest ? e->limit : l->highest;
    l->entries++;
    return NULL;
}

static const char *apply_to_seat(replica *r, const hf_feed_entry *e)
{
    DEMAND(e->id < r->hall->seat_count);
    replica_seat *seat = &r->seats[e->id];
    if (e->kind == HF_FEED_ASSIGN) {
        DEMAND(e->channel < HF_SALE_CHANNELS && e->channel != seat->channel);
        seat->channel = e->channel;
        return NULL;
    }
    DEMAND(seat->entries++ % 2 == (e->kind == HF_FEED_UNBLOCK));
    if (e->kind == HF_FEED_UNBLOCK)
        seat->unblocked_in = r->batch.number;
    return NULL;
}

const char *replica_start_batch(replica *r, hf_batch batch)
{
    DEMAND(batch.number == r->batch.number + (batch.count != 0));
    DEMAND(batch.now_ms >= r->batch.now_ms);
    r->batch = batch;
    r->touched_count = 0;
    return NULL;
}

const char *replica_apply(replica *r, const hf_feed_entry *entry)
{
    const hf_feed_entry *e = entry;
    DEMAND(r && e->kind >= HF_FEED_HOLD && e->kind <= HF_FEED_MERGE);
    r->entries[e->kind]++;
    switch (e->kind) {
    case HF_FEED_HOLD:
        return add_hold(r, e);
    case HF_FEED_BUNDLE:
        return apply_link(r, e);
    case HF_FEED_LIMIT:
        return apply_limit(r, e);
    case HF_FEED_BLOCK:
    case HF_FEED_UNBLOCK:
    case HF_FEED_ASSIGN:
        return apply_to_seat(r, e);
    case HF_FEED_MERGE:
        DEMAND(e->id < HF_SALE_CHANNELS && e->channel < HF_SALE_CHANNELS && e->id != e->channel);
        r->merges[e->id] = (replica_merge){true, e->channel, r->batch.now_ms + e->in_ms};
        return NULL;
    default:
        return apply_to_hold(r, replica_find(r, e->hold.id), e);
    }
}

const char *replica_read(replica *all, size_t count, hf_group *group)
{
    hf_batch batch;
    hf_feed_entry entry;
    const hf_status status = hf_group_read(group, &batch);
    DEMAND(status == (batch.count ? HF_OK : HF_NOT_FOUND));
    const char *wrong = NULL;
    for (size_t i = 0; i < count && !wrong; i++)
        wrong = replica_start_batch(&all[i], batch);
    for (size_t i = 0; i < batch.count && !wrong; i++) {
        DEMAND(hf_group_entry(group, i, &entry) == HF_OK);
        wrong = replica_apply(replica_of(all, count, entry.sale), &entry);
    }
    return wrong ? wrong : replicas_have_whole_steps(all, count);
}
