/* All that is true of one browser in an event. The page keeps no cart of its own: it shows this. */
#include "api/selling/queue.h"
#include "api/shared/browser_rules.h"
#include "api/shared/handlers.h"
#include "common/integer.h"
#include "model/buyers/holdings.h"
#include "model/buyers/presence.h"

#include <inttypes.h>

struct summary {
    json_t *carts, *sold;
    uint64_t held_units, sold_units, entries;
};

static void add_hold(const struct sale_event *event, hf_hold_id id, struct summary *summary)
{
    hf_hold hold;
    struct lines lines;
    if (hf_sale_inspect(event->sale, id, &hold, lines.at, MAX_LINES) != HF_OK)
        return;
    if (hold.state == HF_HOLD_WAITING) {
        summary->entries++;
        return;
    }
    lines.count = hold.line_count;
    /* Only the id: what an order has is told by the routes that wait until it is on disk. */
    if (hold.state == HF_HOLD_SOLD) {
        summary->sold_units += lines_units(&lines);
        json_array_append_new(summary->sold, json_id(id));
        return;
    }
    summary->held_units += lines_units(&lines);
    struct json_writer json;
    json_write_begin(&json);
    json_write_id(&json, "id", id);
    json_write_number(&json, "revision", hold.revision);
    json_write_number(&json, "ms_left", hold.ms_left);
    json_write_number(&json, "age_ms", hold.age_ms);
    lines_write(&lines, &json);
    json_array_append_new(summary->carts, json_written_to_object(json_write_end(&json)));
}

static uint64_t room_under(uint32_t limit, uint64_t used)
{
    if (limit == 0)
        return UINT64_MAX;
    return used < limit ? limit - used : 0;
}

static json_t *describe_allowance(const struct sale_event *event, const struct summary *summary)
{
    const uint64_t as_buyer =
        room_under(event->buyer_limit, summary->held_units + summary->sold_units);
    const uint64_t as_browser = room_under(event->browser_limits.units, summary->held_units);
    const uint64_t units = as_buyer < as_browser ? as_buyer : as_browser;
    return units == UINT64_MAX ? json_null() : json_integer((json_int_t)units);
}

static json_t *describe_tariffs(const struct request *request)
{
    json_t *tariffs = json_array();
    for (uint32_t tariff = 0; tariff <= event_last_tariff(request->event); tariff++)
        if (browser_may_use_tariff(request, tariff))
            json_array_append_new(tariffs, json_integer(tariff));
    return tariffs;
}

static json_t *describe_place(const struct request *request, hf_room *room)
{
    hf_visit visit;
    return room && presence_poll(request->event->presence, room, request->guest, &visit) == HF_OK
               ? visit_describe(&visit)
               : json_null();
}

struct answer me_get(struct request *request)
{
    const struct sale_event *event = request->event;
    struct name asked;
    uint64_t last_cart = 0;
    if (request->back_end)
        fail(&request->error, "This route is for browsers: send a cookie and no token.");
    if (request_query(request, "cart", &asked) &&
        !integer_parse_canonical(asked.text, 1, INT64_MAX, &last_cart))
        fail(&request->error, "\"cart\" must be a hold's id.");
    if (failed(&request->error))
        return problem_invalid(request);

    /* First, so that the tag is never newer than the lists that go with it. */
    const uint64_t orders = holdings_digest(event->sale, request->guest).orders;
    struct summary summary = {json_array(), json_array(), 0, 0, 0};
    hf_hold hold;
    for (uint64_t cursor = 0; holdings_next(event->sale, request->guest, &cursor, &hold);)
        add_hold(event, hold.id, &summary);
    hf_room *room = atomic_load(&event->room);
    return (struct answer){
        200, json_pack("{sssososIsosososbsoss*}", "event_tag", event->tag, "carts", summary.carts,
                       "sold", summary.sold, "entries", (json_int_t)summary.entries, "orders_tag",
                       json_sprintf("%" PRIx64, orders), "allowance",
                       describe_allowance(event, &summary), "tariffs", describe_tariffs(request),
                       "waiting_room", room != NULL, "visit", describe_place(request, room),
                       "released_by", released_by(&event->releases, last_cart))};
}
