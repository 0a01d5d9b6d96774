/* The limits that an operator can set, each with what is taken under it. */
#include "api/shared/handlers.h"

static void add_limit(json_t *limits, hf_sale *sale, hf_scope scope, uint32_t id)
{
    uint32_t limit;
    hf_count count;
    if (hf_sale_get_limit(sale, scope, id, &limit) != HF_OK ||
        hf_sale_estimate(sale, scope, id, &count) != HF_OK)
        return; /* a seated area has no limit */
    json_array_append_new(
        limits, json_pack("{sssIsosIsI}", "scope", scope_name(scope), "id", (json_int_t)id, "limit",
                          limit == HF_NO_LIMIT ? json_null() : json_integer(limit), "held",
                          (json_int_t)count.held, "sold", (json_int_t)count.sold));
}

struct answer limits_get(struct request *request)
{
    const struct sale_event *event = request->event;
    json_t *limits = json_array();
    hf_sale_sweep(event->sale, SIZE_MAX); /* with no lapsed hold left, the estimate is exact */
    add_limit(limits, event->sale, HF_SCOPE_SALE, 0);
    for (uint32_t id = 0; id < event->size.areas; id++)
        add_limit(limits, event->sale, HF_SCOPE_AREA, id);
    for (uint32_t id = 0; id < event->quota_count; id++)
        add_limit(limits, event->sale, HF_SCOPE_QUOTA, id);
    return (struct answer){200, json_pack("{so}", "limits", limits)};
}
