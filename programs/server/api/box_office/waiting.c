/* Joining and reading the waiting list. These handlers run on the event loops. An entry is a hold,
 * so the routes of holds renew and release it, and storage/tables/offering.c makes the offers. */
#include "api/shared/browser_rules.h"
#include "api/shared/handlers.h"
#include "api/shared/pages.h"
#include "api/shared/refusals.h"
#include "dispatch/idempotency.h"
#include "dispatch/identity.h"
#include "model/buyers/holdings.h"
#include "model/buyers/offers.h"

#include <stdlib.h>

/* The line as a request gives it: {"best": [line], "pools": []}, or the other way round. */
static json_t *describe_line(hf_line line)
{
    const bool pooled = line.kind == HF_LINE_POOL || line.kind == HF_LINE_POOL_IN_CATEGORY;
    const bool in_area = line.kind == HF_LINE_POOL || line.kind == HF_LINE_BEST;
    return json_pack("{s[{so*sIsIso*so*}]s[]}", pooled ? "pools" : "best",
                     in_area ? "area" : "category",
                     line.id == HF_ANY_AREA ? NULL : json_integer(line.id), "units",
                     (json_int_t)line.units, "tariff", (json_int_t)line.tariff, "may_split",
                     line.flags & HF_MAY_SPLIT ? json_true() : NULL, "pack",
                     line.flags & HF_PACK ? json_true() : NULL, pooled ? "best" : "pools");
}

static json_t *describe_entry(const struct request *request, const hf_hold *entry, uint32_t place,
                              hf_line line)
{
    json_t *described = json_pack("{sosssIsI}", "id", json_id(entry->id), "buyer",
                                  buyer_name(request->server, entry->buyer).text, "place",
                                  (json_int_t)place, "ms_left", (json_int_t)entry->ms_left);
    json_object_update_new(described, describe_line(line));
    return described;
}

static bool is_same_line(hf_line a, hf_line b)
{
    return a.kind == b.kind && a.id == b.id && a.units == b.units && a.tariff == b.tariff;
}

/* A browser's entries have the bounds of its carts, since each may become one. */
static bool check_other_entries(const struct request *request, const hf_request *wanted,
                                struct answer *refusal)
{
    const struct browser_limits limits = request->event->browser_limits;
    hf_sale *sale = request->event->sale;
    uint64_t entries = 0, units = 0;
    bool is_double = false;
    hf_hold hold;
    hf_line line;
    for (uint64_t cursor = 0; holdings_next(sale, request->guest, &cursor, &hold);) {
        if (wanted->key && hold.key == wanted->key)
            return true; /* a repeat */
        if (hf_sale_get_place(sale, hold.id, NULL, &line) != HF_OK)
            continue;
        is_double |= is_same_line(line, wanted->lines[0]);
        entries++;
        units += line.units;
    }
    if (is_double)
        *refusal = problem(409, "already_waiting", "This browser is waiting for that already.");
    else if (limits.carts > 0 && entries >= limits.carts)
        *refusal = problem(409, "too_many_carts", "One browser may wait for at most %u things.",
                           limits.carts);
    else if (limits.units > 0 && units + wanted->lines[0].units > limits.units)
        *refusal = refusal_of_browser_limit(
            limits.units, units < limits.units ? limits.units - (uint32_t)units : 0);
    else
        return true;
    return false;
}

static uint32_t read_entry(struct request *request, struct lines *asked)
{
    hf_error *error = &request->error;
    if (lines_read(request->body, request->event, asked, error) &&
        (asked->count != 1 || asked->at[0].flags & HF_BESIDE_PREVIOUS))
        fail(error, "Give one line, in \"best\" or in \"pools\".");
    if (!failed(error) && asked->at[0].units > HF_SALE_MAX_WAITING_UNITS)
        fail(error, "A party may wait for at most %u units.", HF_SALE_MAX_WAITING_UNITS);
    if (!request->back_end && json_object_get(request->body, "ttl_ms"))
        fail(error, "Only the shop's back end may set \"ttl_ms\".");
    return field_number(error, request->body, "ttl_ms", 1, MAX_WAIT_MS,
                        request->event->waiting.ttl_ms);
}

static struct answer join(const struct request *request, const hf_request *wanted,
                          const struct lines *asked)
{
    const struct sale_event *event = request->event;
    hf_hold entry;
    hf_refusal why;
    struct buyer_pin pin = {.code = wanted->buyer, .name = text_at(request->body, "buyer")};
    buyer_pin(request->server, &pin);
    const hf_status status = hf_sale_join(event->sale, wanted, &entry, &why);
    buyer_unpin(request->server, &pin, status == HF_OK);
    if (status == HF_FULL)
        return problem(503, "full", "The event has all the waiting lists or holds that it allows.");
    if (status != HF_OK)
        return refusal_of_lines(event, status, asked, &why);
    uint32_t place = 1; /* if the entry has had its offer already */
    hf_sale_get_place(event->sale, entry.id, &place, NULL);
    json_t *described = describe_entry(request, &entry, place, asked->at[0]);
    json_object_set_new(described, "repeat", json_boolean(entry.repeat));
    return (struct answer){201, described};
}

struct answer waiting_join(struct request *request)
{
    struct lines asked;
    struct answer answer;
    const uint32_t ttl_ms = read_entry(request, &asked);
    const uint64_t buyer = identity_buyer(request, &answer);
    if (!buyer)
        return answer;
    if (request->event->waiting.lists == 0)
        return problem(409, "no_waiting_list", "This event has no waiting list.");
    const hf_request wanted = {.buyer = buyer,
                               .key = idempotency_hold_key(request, buyer),
                               .ttl_ms = ttl_ms,
                               .lines = asked.at,
                               .line_count = 1};
    if (!browser_begin_hold(request, &asked, wanted.key, &answer))
        return answer;
    if (request->back_end || check_other_entries(request, &wanted, &answer))
        answer = join(request, &wanted, &asked);
    browser_end_change(request, 0);
    return answer;
}

/* The earliest entries after some turn. An entry's revision is its turn. */
struct earliest {
    uint32_t after, room, count;
    hf_hold *entries; /* with one more place than `room` */
};

static void consider(struct earliest *earliest, const hf_hold *hold)
{
    if (hold->state != HF_HOLD_WAITING || hold->revision <= earliest->after)
        return;
    uint32_t at = earliest->count;
    for (; at > 0 && earliest->entries[at - 1].revision > hold->revision; at--)
        earliest->entries[at] = earliest->entries[at - 1];
    earliest->entries[at] = *hold;
    earliest->count += earliest->count < earliest->room;
}

static void find_earliest(hf_sale *sale, uint64_t buyer, struct earliest *earliest)
{
    hf_hold hold;
    hf_hold_id id;
    uint64_t cursor = 0;
    while (buyer && holdings_next(sale, buyer, &cursor, &hold))
        consider(earliest, &hold);
    while (!buyer && hf_sale_next_hold(sale, &cursor, &id) == HF_OK)
        if (hf_sale_inspect(sale, id, &hold, NULL, 0) == HF_OK)
            consider(earliest, &hold);
}

static json_t *list_offers(const struct request *request, uint64_t buyer, uint32_t limit)
{
    const struct sale_event *event = request->event;
    json_t *offers = json_array();
    hf_hold offer;
    for (uint64_t cursor = 0; json_array_size(offers) < limit &&
                              offers_next(event->offers, event->sale, buyer, &cursor, &offer);)
        json_array_append_new(offers, json_pack("{sososssI}", "id", json_id(offer.id), "entry",
                                                json_id(offer.key), "buyer",
                                                buyer_name(request->server, offer.buyer).text,
                                                "ms_left", (json_int_t)offer.ms_left));
    return offers;
}

struct answer waiting_list(struct request *request)
{
    hf_sale *sale = request->event->sale;
    struct name name;
    const bool allowed = query_buyer(request, &name);
    const uint32_t limit = query_limit(request);
    const uint32_t after = (uint32_t)query_number(request, "after", 1, UINT32_MAX, 0);
    if (failed(&request->error))
        return problem_invalid(request);
    if (!allowed)
        return problem(403, "not_yours", "A browser can look only for its own entries.");
    const uint64_t buyer = name.text[0] ? buyer_code(request->server, name.text) : 0;

    hf_sale_stats stats = {0};
    hf_sale_get_stats(sale, &stats);
    /* One more than the page takes shows whether there is a next. */
    struct earliest earliest = {after, limit + 1, 0, must(calloc(limit + 2, sizeof(hf_hold)))};
    if (stats.waiting > 0)
        find_earliest(sale, buyer, &earliest);
    json_t *entries = json_array();
    hf_line line;
    for (uint32_t i = 0, place; i < earliest.count && i < limit; i++)
        if (hf_sale_get_place(sale, earliest.entries[i].id, &place, &line) == HF_OK)
            json_array_append_new(entries,
                                  describe_entry(request, &earliest.entries[i], place, line));
    json_t *next =
        earliest.count > limit ? json_sprintf("%u", earliest.entries[limit - 1].revision) : NULL;
    free(earliest.entries);
    return (struct answer){200, json_pack("{sososo*so*}", "entries", entries, "offers",
                                          list_offers(request, buyer, after ? 0 : limit), "waiting",
                                          request->back_end ? json_integer(stats.waiting) : NULL,
                                          "next", next)};
}
