/* A group on the manual clock of the sale's fixture, and a short way to say what a batch has. */
#ifndef TESTS_FEED_FIXTURE_H
#define TESTS_FEED_FIXTURE_H

#include "sale_calls/fixture.h"

#include <criterion/criterion.h>

#include <string.h>

static inline hf_group *open_group(hf_group_options options)
{
    hf_group *group;
    options.clock = hf_clock_tick(&manual_time);
    CHECK(hf_group_create(&options, &group, NULL) == HF_OK);
    return group;
}

static inline hf_group *open_feed(void)
{
    return open_group((hf_group_options){.feed_bytes = 1 << 20});
}

static inline hf_sale *open_sale_in(hf_group *group, hf_sale_options options)
{
    hf_venue *venue = small_venue();
    hf_sale *sale;
    options.venue = venue;
    options.group = group;
    CHECK(hf_sale_create(&options, &sale, NULL) == HF_OK);
    hf_venue_destroy(venue);
    return sale;
}

static inline hf_feed_entry entry_at(hf_group *group, size_t index)
{
    hf_feed_entry entry;
    memset(&entry, 0xff, sizeof entry);
    CHECK(hf_group_entry(group, index, &entry) == HF_OK);
    return entry;
}

/* H hold, N renew, h change, F confirm, R release, C cancel, E expire, G notice gone, L limit,
 * B block, U unblock, P passed on, X consume, + bundle, A assign, M merge. */
static inline char letter_of(hf_feed_kind kind)
{
    return " HNhFRCEGLBUPX+AM"[kind];
}

/* Whether the next batch has entries of just these kinds, in this order. */
static inline bool next_batch_is(hf_group *group, const char *letters)
{
    hf_batch batch;
    bool same = hf_group_read(group, &batch) == (*letters ? HF_OK : HF_NOT_FOUND) &&
                batch.count == strlen(letters);
    for (size_t i = 0; same && i < batch.count; i++)
        same = letter_of(entry_at(group, i).kind) == letters[i];
    return same;
}

static inline size_t count_in_batch(hf_group *group, hf_feed_kind kind)
{
    size_t count = 0;
    hf_feed_entry entry;
    for (size_t i = 0; hf_group_entry(group, i, &entry) == HF_OK; i++)
        count += entry.kind == kind;
    return count;
}

static inline size_t count_in_state(hf_group *group, hf_feed_kind kind)
{
    size_t count = 0;
    uint64_t cursor = 0;
    for (hf_feed_entry entry; hf_group_next_in_state(group, &cursor, &entry) == HF_OK;)
        count += entry.kind == kind;
    return count;
}

/* Setting a limit to what it is takes room in the feed, and gives no entry. */
static inline void fill_feed(hf_sale *sale)
{
    while (hf_sale_set_limit(sale, HF_SCOPE_AREA, PIT, PIT_UNITS) == HF_OK) {
    }
}

#endif
