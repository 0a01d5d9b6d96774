#include "api/shared/browser_rules.h"

#include "api/shared/refusals.h"
#include "model/buyers/access_codes.h"

bool browser_is_admitted(const struct request *request)
{
    hf_room *room = atomic_load(&request->event->room);
    hf_visit visit;
    return request->back_end || !room ||
           (hf_room_poll(room, request->guest, &visit) == HF_OK &&
            visit.state == HF_VISIT_ADMITTED);
}

static bool check_admission(const struct request *request, struct answer *refusal)
{
    if (browser_is_admitted(request))
        return true;
    *refusal = problem(403, "not_admitted", "The waiting room is open: join the queue first.");
    return false;
}

bool browser_may_use_tariff(const struct request *request, uint32_t tariff)
{
    return !request->event->back_end_only[tariff] ||
           access_codes_open_tariff(request->event->access_codes, request->guest, tariff);
}

/* Takes the lines that are on restricted tariffs out of `held`, and refuses if it lacks one. So a
 * browser may keep or drop what the back end put in its cart, but may add no such line. */
static bool check_tariffs(const struct request *request, const struct lines *asked,
                          struct lines *held, struct answer *refusal)
{
    struct lines one;
    one.count = 1;
    for (uint32_t i = 0; i < asked->count; i++) {
        one.at[0] = asked->at[i];
        if (!browser_may_use_tariff(request, one.at[0].tariff) &&
            !lines_subtract(held, &one, true)) {
            *refusal = problem(403, "restricted_tariff",
                               "Tariff %u needs an access code, or the shop's back end.",
                               one.at[0].tariff);
            return false;
        }
    }
    return true;
}

static bool check_units(const struct sale_event *event, uint64_t in_carts, uint64_t added,
                        struct answer *refusal)
{
    const uint32_t limit = event->browser_limits.units;
    if (limit == 0 || in_carts + added <= limit)
        return true;
    *refusal = refusal_of_browser_limit(limit, in_carts < limit ? limit - (uint32_t)in_carts : 0);
    return false;
}

bool browser_begin_hold(const struct request *request, const struct lines *asked, uint64_t key,
                        struct answer *refusal)
{
    if (request->back_end)
        return true;
    const struct sale_event *event = request->event;
    struct lines none;
    none.count = 0;
    if (!check_admission(request, refusal) || !check_tariffs(request, asked, &none, refusal))
        return false;

    browser_carts_lock(event->browser_carts, request->guest);
    /* A repeat gets the cart that already has its key, so that cart must not count against it. */
    const struct cart_usage others =
        browser_carts_count(event->browser_carts, request->guest, 0, key);
    /* That is so even if the browser is past its limits, as it may be after a restart. */
    if (others.has_excepted && lines_units(asked) <= others.excepted_units)
        return true;
    const uint32_t most = event->browser_limits.carts;
    if (most > 0 && others.carts >= most)
        *refusal = problem(409, "too_many_carts",
                           "One browser may have at most %u carts, empty ones included.", most);
    else if (check_units(event, others.units, lines_units(asked), refusal))
        return true;
    browser_carts_unlock(event->browser_carts, request->guest);
    return false;
}

static bool check_amend(const struct request *request, const struct lines *asked,
                        uint32_t *revision, struct answer *refusal)
{
    const struct sale_event *event = request->event;
    hf_hold hold;
    struct lines held;
    const hf_status status = hf_sale_inspect(event->sale, request->id, &hold, held.at, MAX_LINES);
    if (status != HF_OK || hold.state == HF_HOLD_SOLD) {
        *refusal = refusal_of_hold(status != HF_OK ? status : HF_ALREADY_SOLD);
        return false;
    }
    /* The checks below hold only for this revision, and the back end may change it meanwhile. */
    if (*revision != HF_ANY_REVISION && *revision != hold.revision) {
        *refusal = refusal_of_hold(HF_CHANGED);
        return false;
    }
    *revision = hold.revision;
    held.count = hold.line_count;
    const uint64_t units = lines_units(asked), units_before = lines_units(&held);
    /* Whoever has a cart may shrink it, with or without admission. */
    struct lines dropped = held;
    if (!lines_subtract(&dropped, asked, true) && !check_admission(request, refusal))
        return false;
    if (!check_tariffs(request, asked, &held, refusal))
        return false;
    /* The back end may have made a cart that is past the limit. Its browser may still reduce it. */
    if (units <= units_before)
        return true;
    const struct cart_usage others =
        browser_carts_count(event->browser_carts, request->guest, request->id, 0);
    return check_units(event, others.units + units_before, units - units_before, refusal);
}

bool browser_begin_amend(const struct request *request, const struct lines *asked,
                         uint32_t *revision, struct answer *refusal)
{
    if (request->back_end)
        return true;
    (void)browser_is_admitted(request); /* any use of a cart renews the admission */
    browser_carts_lock(request->event->browser_carts, request->guest);
    if (check_amend(request, asked, revision, refusal))
        return true;
    browser_carts_unlock(request->event->browser_carts, request->guest);
    return false;
}

void browser_end_change(const struct request *request, hf_hold_id granted)
{
    if (request->back_end)
        return;
    if (granted)
        browser_carts_add(request->event->browser_carts, request->guest, granted);
    browser_carts_unlock(request->event->browser_carts, request->guest);
}
