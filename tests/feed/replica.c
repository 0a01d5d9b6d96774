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
    return (replica_limit){limit, limit, 0};
}

void replica_open(replica *r, const hall *h, const hf_sale_options *options, size_t holds)
{
    *r = (replica){.hall = h, .options = options, .bucket_count = holds | 1};
    r->seat_entries = must_have(calloc(h->seat_count + 1, sizeof *r->seat_entries));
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
        }
    free(r->buckets);
    free(r->present);
    free(r->seat_entries);
    *r = (replica){0};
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

static void copy_lines(replica_hold *h, const hf_feed_entry *e)
{
    h->lines = must_have(realloc(h->lines, (e->hold.line_count + 1) * sizeof *h->lines));
    memcpy(h->lines, e->lines, e->hold.line_count * sizeof *h->lines);
}

static void add_hold(replica *r, const hf_feed_entry *e)
{
    replica_hold **bucket = &r->buckets[e->hold.id % r->bucket_count];
    replica_hold *h = must_have(malloc(sizeof *h));
    *h = (replica_hold){.hold = e->hold,
                        .start_ms = r->batch.now_ms - e->hold.age_ms,
                        .due_ms = r->batch.now_ms + e->hold.ms_left,
                        .place = r->present_count,
                        .next_in_bucket = *bucket};
    copy_lines(h, e);
    *bucket = h;
    if (r->present_count == r->present_room) {
        r->present_room = 2 * r->present_room + 16;
        r->present = must_have(realloc(r->present, r->present_room * sizeof(replica_hold *)));
    }
    r->present[r->present_count++] = h;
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
        DEMAND(from == HF_HOLD_HELD && to == HF_HOLD_HELD);
        DEMAND(due_ms > h->due_ms || !e->hold.ms_left);
        return NULL;
    case HF_FEED_CHANGE:
        DEMAND(to == HF_HOLD_SOLD || (from == HF_HOLD_HELD && to == HF_HOLD_HELD));
        break;
    case HF_FEED_CONFIRM:
        DEMAND(from == HF_HOLD_HELD && to == HF_HOLD_SOLD);
        break;
    case HF_FEED_RELEASE:
        DEMAND(from == HF_HOLD_HELD && to == HF_HOLD_HELD);
        break;
    case HF_FEED_CANCEL:
        DEMAND(from == HF_HOLD_SOLD && to == HF_HOLD_SOLD);
        break;
    case HF_FEED_EXPIRE:
        DEMAND(from == HF_HOLD_HELD && to == HF_HOLD_EXPIRED && h->due_ms <= r->batch.now_ms);
        break;
    default:
        DEMAND(to == HF_HOLD_EXPIRED);
    }
    if (to == HF_HOLD_HELD && h->due_ms > r->batch.now_ms)
        DEMAND(due_ms == h->due_ms);
    else
        DEMAND(e->hold.ms_left == 0);
    return NULL;
}

static const char *apply_to_hold(replica *r, replica_hold *h, const hf_feed_entry *e)
{
    DEMAND(h && (e->kind == HF_FEED_NOTICE_GONE ? h->has_notice : !h->ending));
    DEMAND(e->hold.buyer == h->hold.buyer && e->hold.key == h->hold.key);
    DEMAND(e->hold.request_digest == h->hold.request_digest);
    DEMAND(e->hold.age_ms == r->batch.now_ms - h->start_ms);
    DEMAND(e->hold.revision == h->hold.revision + (e->kind == HF_FEED_CHANGE));
    const char *wrong = check_state_and_deadline(r, h, e);
    if (wrong)
        return wrong;
    if (e->kind == HF_FEED_CHANGE)
        copy_lines(h, e);
    else
        DEMAND(e->hold.line_count == h->hold.line_count &&
               lines_are_equal(e->lines, h->lines, e->hold.line_count));
    h->hold = e->hold;
    if (e->kind == HF_FEED_RENEW)
        h->due_ms = r->batch.now_ms + e->hold.ms_left;
    if (e->kind >= HF_FEED_RELEASE) {
        h->ending = h->ending ? h->ending : e->kind;
        h->has_notice = e->kind == HF_FEED_EXPIRE && r->options->max_expired;
        if (!h->has_notice)
            remove_from_present(r, h);
    }
    return NULL;
}

const char *replica_start_batch(replica *r, hf_batch batch)
{
    DEMAND(batch.number == r->batch.number + (batch.count != 0));
    DEMAND(batch.now_ms >= r->batch.now_ms);
    r->batch = batch;
    return NULL;
}

const char *replica_apply(replica *r, const hf_feed_entry *entry)
{
    const hf_feed_entry *e = entry;
    DEMAND(e->kind >= HF_FEED_HOLD && e->kind <= HF_FEED_UNBLOCK);
    r->entries[e->kind]++;
    if (e->kind == HF_FEED_LIMIT) {
        replica_limit *l = replica_limit_of(r, e->scope, e->id);
        DEMAND(l && l->limit != e->limit);
        *l = (replica_limit){e->limit, e->limit > l->highest ? e->limit : l->highest,
                             l->entries + 1};
    } else if (e->kind >= HF_FEED_BLOCK) {
        DEMAND(e->id < r->hall->seat_count);
        DEMAND(r->seat_entries[e->id] % 2 == (e->kind == HF_FEED_UNBLOCK));
        r->seat_entries[e->id]++;
    } else if (e->kind == HF_FEED_HOLD) {
        DEMAND(!replica_find(r, e->hold.id));
        DEMAND(e->hold.revision == 1 && e->hold.state != HF_HOLD_EXPIRED);
        add_hold(r, e);
    } else {
        return apply_to_hold(r, replica_find(r, e->hold.id), e);
    }
    return NULL;
}

const char *replica_read(replica *r, hf_group *group)
{
    hf_batch batch;
    hf_feed_entry entry;
    const hf_status status = hf_group_read(group, &batch);
    DEMAND(status == (batch.count ? HF_OK : HF_NOT_FOUND));
    const char *wrong = replica_start_batch(r, batch);
    for (size_t i = 0; i < batch.count && !wrong; i++) {
        DEMAND(hf_group_entry(group, i, &entry) == HF_OK);
        wrong = replica_apply(r, &entry);
    }
    return wrong;
}
