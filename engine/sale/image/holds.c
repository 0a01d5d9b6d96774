/* The sections for the holds and for the pending notices, whose rows are alike. */
#include "sale/admin/restore.h"
#include "sale/calls/inspect.h"
#include "sale/image/digests.h"
#include "sale/image/sections.h"

#include <inttypes.h>

/* Where each field of a row starts. Its lines follow it. */
enum {
    ROW_ID = 0,
    ROW_BUYER = 8,
    ROW_KEY = 16,
    ROW_DIGEST = 24,
    ROW_AGE_MS = 32,
    ROW_MS_LEFT = 40,
    ROW_REVISION = 44,
    ROW_STATE = 48,
    ROW_LINE_COUNT = 50,
    ROW_BYTES = 52,
};

/* The same for a line. A seat has 0 units. */
enum {
    LINE_ID = 0,
    LINE_UNITS = 4,
    LINE_TARIFF = 8,
    LINE_BYTES = 10,
};

/* ---- saving ---- */

static void write_row(const hf_sale *sale, uint8_t *at, const hf_hold *hold, const body *b,
                      uint32_t set)
{
    number_set(at + ROW_ID, 8, hold->id);
    number_set(at + ROW_BUYER, 8, hold->buyer);
    number_set(at + ROW_KEY, 8, hold->key);
    number_set(at + ROW_DIGEST, 8, hold->request_digest);
    number_set(at + ROW_AGE_MS, 8, hold->age_ms);
    number_set(at + ROW_MS_LEFT, 4, hold->ms_left);
    number_set(at + ROW_REVISION, 4, hold->revision);
    number_set(at + ROW_STATE, 2, hold->state);
    number_set(at + ROW_LINE_COUNT, 2, hold->line_count);
    line lines[hold->line_count + 1];
    body_read_lines(sale, b, set, lines, hold->line_count);
    at += ROW_BYTES;
    for (uint32_t i = 0; i < hold->line_count; i++, at += LINE_BYTES) {
        const bool pool = line_is_pool(lines[i]);
        number_set(at + LINE_ID, 4, pool ? line_area(lines[i]) : line_seat(lines[i]));
        number_set(at + LINE_UNITS, 4, pool ? line_units(lines[i]) : 0);
        number_set(at + LINE_TARIFF, 2, line_tariff(lines[i]));
    }
}

/* Room for the row, or NULL. */
static uint8_t *reserve_row(writer *to, const body *b, uint32_t set)
{
    return reserve(to, ROW_BYTES + (uint64_t)LINE_BYTES * body_line_count(b, set));
}

void hfi_save_holds(call *c, writer *to)
{
    for (uint32_t i = 0, end = records_end(c->sale); i < end; i++) {
        const record *r = &c->sale->records[i];
        const status seen = status_load(r);
        uint8_t *at = status_is_live(seen) ? reserve_row(to, &r->body, status_set(seen)) : NULL;
        if (at) {
            const hf_hold hold = hfi_describe(c, r, seen);
            write_row(c->sale, at, &hold, &r->body, status_set(seen));
        }
    }
}

void hfi_save_notices(call *c, writer *to)
{
    const linked_queue *queue = &c->sale->notices;
    uint32_t item = link_item(LOAD(&queue->head, RELAXED));
    while ((item = link_item(LOAD(queue_next(queue, item), RELAXED)))) {
        const notice *n = heap_item(c->sale, item);
        const uint32_t set = LOAD(&n->set, RELAXED);
        uint8_t *at = reserve_row(to, &n->body, set);
        if (at) {
            hf_hold hold = hfi_body_describe(c, &n->body, set);
            hold.state = HF_HOLD_EXPIRED;
            write_row(c->sale, at, &hold, &n->body, set);
        }
    }
}

/* ---- loading ---- */

/* The hold as it stands after the downtime. */
ALWAYS_INLINE hf_hold hold_at(const uint8_t *at, uint64_t downtime_ms)
{
    const uint64_t age_ms = number_at(at + ROW_AGE_MS, 8), ms_left = number_at(at + ROW_MS_LEFT, 4);
    return (hf_hold){
        .id = number_at(at + ROW_ID, 8),
        .buyer = number_at(at + ROW_BUYER, 8),
        .key = number_at(at + ROW_KEY, 8),
        .request_digest = number_at(at + ROW_DIGEST, 8),
        .age_ms = age_ms < OLDEST_MS - downtime_ms ? age_ms + downtime_ms : OLDEST_MS,
        .ms_left = (uint32_t)(ms_left > downtime_ms ? ms_left - downtime_ms : 0),
        .revision = (uint32_t)number_at(at + ROW_REVISION, 4),
        .state = (hf_hold_state)number_at(at + ROW_STATE, 2),
        .line_count = (uint32_t)number_at(at + ROW_LINE_COUNT, 2),
    };
}

ALWAYS_INLINE hf_line line_at(const uint8_t *lines, uint32_t index)
{
    const uint8_t *at = lines + (size_t)index * LINE_BYTES;
    const uint32_t units = (uint32_t)number_at(at + LINE_UNITS, 4);
    return (hf_line){.kind = units ? HF_LINE_POOL : HF_LINE_SEAT,
                     .id = (uint32_t)number_at(at + LINE_ID, 4),
                     .units = units ? units : 1,
                     .tariff = (uint32_t)number_at(at + LINE_TARIFF, 2)};
}

static hf_status refuse_lines(const loading *job, hf_hold_id id)
{
    return DAMAGED(job, "hold %" PRIu64 " has a seat, pool or tariff that the sale does not", id);
}

/* Packs the lines in their new numbers. A hold that has lapsed loses those that have none. */
static NEVER_INLINE hf_status renumber_lines(loading *job, hf_hold *hold, const uint8_t *saved,
                                             line *lines)
{
    const bool sold = hold->state == HF_HOLD_SOLD;
    const bool live = sold || (hold->state == HF_HOLD_HELD && hold->ms_left);
    hf_line old[hold->line_count + 1];
    uint32_t kept = 0;
    for (uint32_t i = 0; i < hold->line_count; i++) {
        hf_line l = old[i] = line_at(saved, i);
        const bool pool = l.kind == HF_LINE_POOL;
        if (!hfi_renumber(&job->numbers, pool, old[i].id, &l.id) ||
            (is_number(l.id) && !line_pack(job->call.sale, l, &lines[kept++])))
            return refuse_lines(job, hold->id);
        if (!is_number(l.id) && live)
            return hfi_refuse_unmatched(&job->numbers, pool, old[i].id,
                                        sold ? "is sold" : "is held", job->error);
    }
    if (hold->key)
        hold->request_digest =
            hfi_renumber_digest(&job->numbers, hold->request_digest, old, hold->line_count);
    job->numbers.shown.dropped_lines += hold->line_count - kept;
    hold->line_count = kept;
    return HF_OK;
}

/* An entry whose area or category has no new number lapses, so that its party can be told. */
static hf_status renumber_entry(loading *job, hf_hold *party)
{
    const uint64_t saved = party->request_digest;
    hf_line awaited = awaited_line(saved);
    if (party->line_count || saved > AWAITED_MASK)
        return refuse_lines(job, party->id);
    if (hfi_renumber_asked(&job->numbers.shown, &awaited)) {
        party->request_digest = awaited_pack(awaited, awaited_request_flags(saved));
    } else {
        party->state = HF_HOLD_HELD;
        party->ms_left = 0;
        job->numbers.shown.dropped_entries++;
    }
    return HF_OK;
}

/* That of the next row, or 0 if it is not one that the sale allows. */
ALWAYS_INLINE uint32_t next_line_count(const hf_sale *sale, const reader *from)
{
    const uint64_t count =
        bytes_left(from) < ROW_BYTES ? 0 : number_at(from->at + ROW_LINE_COUNT, 2);
    return count <= sale->max_lines ? (uint32_t)count : 0;
}

/* `lines` has room for next_line_count. `known` is 0, or else that count as a constant, and then
 * the venue is not edited. */
ALWAYS_INLINE hf_status get_row(loading *job, reader *from, hf_hold *hold, line *lines,
                                uint32_t known)
{
    const hf_sale *sale = job->call.sale;
    const uint64_t downtime_ms = job->options->downtime_ms;
    const uint8_t *row = get_bytes(from, ROW_BYTES);
    if (UNLIKELY(!row))
        return HF_CORRUPT;
    *hold = hold_at(row, downtime_ms < OLDEST_MS ? downtime_ms : OLDEST_MS);
    hold->line_count = known ? known : hold->line_count;
    const uint8_t *saved = get_bytes(from, (uint64_t)LINE_BYTES * hold->line_count);
    if (UNLIKELY(!saved))
        return HF_CORRUPT;
    if (UNLIKELY(hold->line_count > sale->max_lines || !head_is_possible(sale, hold)))
        return DAMAGED(job, "hold %" PRIu64 " is none that the sale could have had", hold->id);
    if (!known && is_edited(&job->numbers))
        return hold->state == HF_HOLD_WAITING ? renumber_entry(job, hold)
                                              : renumber_lines(job, hold, saved, lines);
    for (uint32_t i = 0; i < hold->line_count; i++)
        if (UNLIKELY(!line_pack(sale, line_at(saved, i), &lines[i])))
            return refuse_lines(job, hold->id);
    return HF_OK;
}

/* The room for lines follows the venue, so only another venue than the image's can have too little.
 */
static hf_status refuse_row(const loading *job, hf_status answer, hf_hold_id id)
{
    if (answer == HF_FULL && job->options->venue)
        return hfi_fail(job->error, HF_FULL,
                        "a sale of this venue has no room for the lines of hold %" PRIu64, id);
    return DAMAGED(job, "hold %" PRIu64 " does not fit beside those before it", id);
}

enum {
    ROWS_AHEAD = 16
};

/* Runs ahead of the rows being loaded, so that their cache misses in the buyer index overlap. */
typedef struct scout {
    reader rows;
    uint32_t next;
    const _Atomic uint64_t *buckets[ROWS_AHEAD / 2];
} scout;

/* Fetches one row's bucket, and the first entry in the bucket of a row half as far ahead. */
ALWAYS_INLINE void scout_advance(const hf_sale *sale, scout *s)
{
    const uint8_t *row = get_bytes(&s->rows, ROW_BYTES);
    if (!row)
        return;
    (void)get_bytes(&s->rows, LINE_BYTES * number_at(row + ROW_LINE_COUNT, 2));
    const uint64_t key = number_at(row + ROW_KEY, 8);
    if (!is_indexed(sale, key))
        return;
    const _Atomic uint64_t **slot = &s->buckets[s->next++ % (ROWS_AHEAD / 2)];
    const uint32_t item = *slot ? link_item(LOAD(*slot, RELAXED)) : 0;
    if (item)
        __builtin_prefetch(heap_item(sale, item));
    buyer_lookup l;
    buyer_lookup_start(sale, number_at(row + ROW_BUYER, 8), key, &l);
    prefetch_for_writing(l.home.bucket);
    *slot = l.home.bucket;
}

ALWAYS_INLINE hf_status load_hold(loading *job, reader *from, line *lines, need *needs,
                                  uint32_t known)
{
    hf_hold hold;
    hf_status answer = get_row(job, from, &hold, lines, known);
    if (UNLIKELY(answer != HF_OK))
        return answer;
    if (UNLIKELY(!state_is_possible(job->call.sale, &hold)))
        return DAMAGED(job, "hold %" PRIu64 " is neither held nor sold, nor can it wait", hold.id);
    answer = restore_unopposed(&job->call, &hold, lines, hold.line_count, needs);
    return LIKELY(answer == HF_OK) ? HF_OK : refuse_row(job, answer, hold.id);
}

static NEVER_INLINE hf_status load_any_hold(loading *job, reader *from, uint32_t count)
{
    line lines[count + 1];
    need needs[most_needs(job->call.sale, count)];
    return load_hold(job, from, lines, needs, 0);
}

hf_status hfi_load_holds(loading *job, reader *from)
{
    const hf_sale *sale = job->call.sale;
    scout ahead = {.rows = *from};
    for (uint32_t i = 0; i < ROWS_AHEAD; i++)
        scout_advance(sale, &ahead);
    /* The usual counts of lines each get a copy of the steps that has no loops. */
    const bool has_copies = !is_edited(&job->numbers) && most_needs(sale, 2) <= FAST_NEEDS;
    hf_status answer = HF_OK;
    while (answer == HF_OK && bytes_left(from)) {
        scout_advance(sale, &ahead);
        const uint32_t count = next_line_count(sale, from);
        line lines[2];
        need needs[FAST_NEEDS];
        answer = has_copies && count == 1   ? load_hold(job, from, lines, needs, 1)
                 : has_copies && count == 2 ? load_hold(job, from, lines, needs, 2)
                                            : load_any_hold(job, from, count);
    }
    return answer;
}

hf_status hfi_load_notices(loading *job, reader *from)
{
    const hf_sale *sale = job->call.sale;
    while (bytes_left(from)) {
        line lines[next_line_count(sale, from) + 1];
        hf_hold hold;
        const hf_status answer = get_row(job, from, &hold, lines, 0);
        if (answer != HF_OK)
            return answer;
        if (hold.state != HF_HOLD_EXPIRED || !hfi_notice_has_room(sale))
            return DAMAGED(job, "hold %" PRIu64 " cannot have a pending notice", hold.id);
        if (!hfi_notice_put_back(&job->call, &hold, lines))
            return refuse_row(job, HF_FULL, hold.id);
    }
    return HF_OK;
}
