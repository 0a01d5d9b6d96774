#include "api/shared/refusals.h"

#include <stdio.h>
#include <string.h>

struct answer refusal_not_yours(void)
{
    return problem(403, "not_yours", "This hold is another buyer's.");
}

struct answer refusal_of_hold(hf_status status)
{
    switch (status) {
    case HF_GONE:
        return problem(410, "gone", "The hold has lapsed, was given back, or never existed.");
    case HF_ALREADY_SOLD:
        return problem(409, "already_sold", "The hold is sold: refund or exchange it instead.");
    case HF_NOT_SOLD:
        return problem(409, "not_sold", "The hold is not sold: release or amend it instead.");
    case HF_CHANGED:
        return problem(409, "changed", "The hold is no longer at that revision.");
    case HF_KEY_CONFLICT:
        return problem(422, "key_conflict", "This Idempotency-Key was used for another request.");
    case HF_BUSY:
        return problem(503, "busy", "Other requests got in the way. Nothing changed: try again.");
    case HF_BEHIND:
        return problem(503, "busy", "The database is too far behind. Nothing changed: try again.");
    case HF_FULL:
        return problem(503, "full", "The event has all the holds it allows (max_holds).");
    case HF_INVALID:
    case HF_NO_ROOM:
        return problem(400, "invalid",
                       "Ask for 1 to %d seats and pool lines. A line with \"beside_previous\" must "
                       "follow one for the same area or category.",
                       MAX_LINES);
    default:
        return problem(500, "internal", "The engine answered %s.", hf_status_name(status));
    }
}

/* Starts a problem whose detail is the seat's name, followed by `fault`. */
static void begin_seat_problem(struct json_writer *json, const struct sale_event *event,
                               uint32_t seat, const char *code, const char *fault)
{
    hf_seat_info info = {.section = "", .row_name = "", .place.label = ""};
    hf_venue_get_seat(event->venue, seat, &info);
    char detail[3 * HF_VENUE_MAX_NAME + 96];
    char *end = stpcpy(stpcpy(detail, info.section), info.section[0] ? ", row " : "Row ");
    end = stpcpy(stpcpy(end, info.row_name), ", seat ");
    stpcpy(stpcpy(end, info.place.label), fault);
    problem_begin(json, 409, code, detail);
    json_write_number(json, "seat", seat);
}

struct answer refusal_of_seat(const struct sale_event *event, uint32_t seat)
{
    struct json_writer json;
    begin_seat_problem(&json, event, seat, "taken", " is taken.");
    return (struct answer){409, json_write_end(&json)};
}

static struct answer refusal_of_channel(const struct sale_event *event, uint32_t seat,
                                        uint32_t channel)
{
    struct json_writer json;
    begin_seat_problem(&json, event, seat, "restricted",
                       " is not on sale with this kind of ticket.");
    json_write_string(&json, "scope", "channel");
    json_write_number(&json, "scope_id", channel);
    return (struct answer){409, json_write_end(&json)};
}

static struct answer shortage(const char *code, const char *detail, const char *scope,
                              const hf_refusal *why)
{
    struct json_writer json;
    problem_begin(&json, 409, code, detail);
    json_write_string(&json, "scope", scope);
    json_write_number(&json, "scope_id", why->scope_id);
    json_write_number(&json, "free", why->free);
    return (struct answer){409, json_write_end(&json)};
}

struct answer refusal_of_browser_limit(uint32_t limit, uint32_t left)
{
    char detail[80];
    snprintf(detail, sizeof detail, "One browser may have at most %u tickets in its carts.", limit);
    return shortage("over_limit", detail, "buyer", &(hf_refusal){.free = left});
}

static struct answer refusal_of_scope(const struct sale_event *event, hf_status status,
                                      const hf_refusal *why)
{
    const char *name = "This event";
    hf_area area;
    if (why->scope == HF_SCOPE_QUOTA)
        name = "This kind of ticket";
    else if (why->scope == HF_SCOPE_CATEGORY)
        hf_venue_get_category(event->venue, why->scope_id, &name);
    else if (why->scope == HF_SCOPE_AREA &&
             hf_venue_get_area(event->venue, why->scope_id, &area, NULL) == HF_OK)
        name = area.section;

    char detail[HF_VENUE_MAX_NAME + 64];
    if (status == HF_NO_RUN)
        snprintf(detail, sizeof detail, "%s does not have that many seats side by side.", name);
    else
        snprintf(detail, sizeof detail, "%s has %u left.", name, why->free);
    return shortage(status == HF_NO_RUN ? "no_run" : "sold_out", detail, scope_name(why->scope),
                    why);
}

/* The engine names line 0 both for that line's tariff and for the event's own limit. */
static struct answer refusal_of_buyer_limit(const struct sale_event *event, uint32_t tariff,
                                            const hf_refusal *why)
{
    const uint32_t of_tariff = event->tariffs[tariff].buyer_limit, in_all = event->buyer_limit;
    char detail[128];
    if (of_tariff == 0)
        snprintf(detail, sizeof detail, "One buyer may have at most %u tickets.", in_all);
    else if (in_all == 0 || why->line > 0)
        snprintf(detail, sizeof detail, "One buyer may have at most %u of this kind.", of_tariff);
    else
        snprintf(detail, sizeof detail,
                 "One buyer may have at most %u tickets, and %u of this kind.", in_all, of_tariff);
    struct answer answer = shortage("over_limit", detail, "buyer", why);
    if (of_tariff > 0) {
        answer.body = json_written_to_object(answer.body);
        json_object_set_new(answer.body, "tariff", json_integer(tariff));
    }
    return answer;
}

struct answer refusal_of_lines(const struct sale_event *event, hf_status status,
                               const struct lines *asked, const hf_refusal *why)
{
    if (status == HF_TAKEN)
        return refusal_of_seat(event, asked->at[why->line].id);
    if (status == HF_SOLD_OUT || status == HF_NO_RUN)
        return refusal_of_scope(event, status, why);
    if (status == HF_RESTRICTED && why->scope == HF_SCOPE_CHANNEL)
        return refusal_of_channel(event, asked->at[why->line].id, why->scope_id);
    if (status == HF_RESTRICTED)
        return shortage("kept_for_waiting", "What is free there is kept for the waiting list.",
                        scope_name(why->scope), why);
    if (status != HF_OVER_LIMIT)
        return refusal_of_hold(status);
    return refusal_of_buyer_limit(event, asked->at[why->line].tariff, why);
}

struct answer refusal_of_part(const struct sale_event *event, hf_status status,
                              const struct lines *asked, const hf_refusal *why)
{
    struct answer answer = refusal_of_lines(event, status, asked, why);
    if (answer.status == 409) {
        answer.body = json_written_to_object(answer.body);
        json_object_set_new(answer.body, "event", json_string(event->name));
    }
    return answer;
}
