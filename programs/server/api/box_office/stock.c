/* Changes to what is on sale, and to whom: channels and added units. These run on the writer
 * thread, so each is on disk before it is answered. */
#include "api/operating/admin.h"
#include "api/shared/handlers.h"
#include "api/shared/refusals.h"

static uint32_t read_channel(struct request *request, const char *name)
{
    fields_require(&request->error, request->body, name);
    return field_number(&request->error, request->body, name, 0, HF_SALE_CHANNELS - 1, 0);
}

static bool is_closed(const hf_sale *sale, uint32_t channel)
{
    uint32_t into, in_ms;
    return hf_sale_get_merge(sale, channel, &into, &in_ms) == HF_OK && in_ms == 0;
}

static struct answer channel_closed(uint32_t channel)
{
    return problem(409, "channel_closed", "Channel %u has been merged into another.", channel);
}

struct answer stock_assign(struct request *request)
{
    struct sale_event *event = request->event;
    const uint32_t channel = read_channel(request, "channel");
    const json_t *seats = admin_read_seats(request);
    if (!seats)
        return problem_invalid(request);
    hf_status status = HF_OK;
    for (size_t i = 0; status == HF_OK && i < json_array_size(seats); i++)
        status = hf_sale_assign(event->sale, (uint32_t)json_integer_value(json_array_get(seats, i)),
                                channel);
    atomic_fetch_add(&event->channel_changes, 1);
    if (status == HF_OK)
        return (struct answer){204, NULL};
    return status == HF_INVALID ? channel_closed(channel) : refusal_of_hold(status);
}

struct answer stock_merge_channel(struct request *request)
{
    struct sale_event *event = request->event;
    const uint32_t from = read_channel(request, "from"), into = read_channel(request, "into");
    const uint32_t in_ms = field_number(&request->error, request->body, "in_ms", 0, UINT32_MAX, 0);
    if (failed(&request->error))
        return problem_invalid(request);
    const hf_status status = hf_sale_merge_channel(event->sale, from, into, in_ms);
    if (status == HF_OK) {
        atomic_fetch_add(&event->channel_changes, 1);
        return (struct answer){204, NULL};
    }
    if (status != HF_INVALID)
        return refusal_of_hold(status);
    if (is_closed(event->sale, from) || is_closed(event->sale, into))
        return channel_closed(is_closed(event->sale, from) ? from : into);
    return problem(400, "invalid", "A channel cannot pass to itself, or to one that passes to it.");
}

static int32_t read_units(struct request *request)
{
    const json_t *value = json_object_get(request->body, "units");
    const json_int_t units = json_integer_value(value);
    if (json_is_integer(value) && units >= -INT32_MAX && units <= INT32_MAX)
        return (int32_t)units;
    fail(&request->error, "\"units\" takes whole numbers from %d to %d.", -INT32_MAX, INT32_MAX);
    return 0;
}

struct answer stock_add_units(struct request *request)
{
    hf_sale *sale = request->event->sale;
    const int32_t units = read_units(request);
    hf_scope scope;
    uint32_t id, limit;
    if (!admin_read_scope(request, &scope, &id))
        return problem_invalid(request);
    const hf_status status = hf_sale_add_units(sale, scope, id, units);
    hf_sale_get_limit(sale, scope, id, &limit);
    if (status == HF_INVALID)
        return problem(409, "out_of_range", "The limit is %u, and cannot move by %d.", limit,
                       units);
    if (status != HF_OK)
        return refusal_of_hold(status);
    return (struct answer){
        200, json_pack("{so}", "limit", limit == HF_NO_LIMIT ? json_null() : json_integer(limit))};
}
