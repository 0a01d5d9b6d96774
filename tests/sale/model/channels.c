/* The model of channels. A merge changes no seat: a seat's channel follows the merges that are due.
 */
#include "sale/model.h"

static bool is_closed(const model *m, uint32_t channel)
{
    return m->merges[channel].asked && m->merges[channel].at_ms <= m->latest_ms;
}

uint32_t model_channel(const model *m, uint32_t seat)
{
    uint32_t channel = m->channels[seat];
    while (is_closed(m, channel))
        channel = m->merges[channel].into;
    return channel;
}

bool model_may_take(const model *m, uint32_t tariff, uint32_t seat)
{
    const uint32_t channels = m->options->tariff_count ? m->options->tariffs[tariff].channels : 0;
    return (channels ? channels : BIT(0)) & BIT(model_channel(m, seat));
}

const char *model_assign(model *m, const operation *c, const answer *a)
{
    DEMAND(a->status == (is_closed(m, c->number) ? HF_INVALID : HF_OK));
    if (a->status == HF_OK)
        m->channels[c->target] = (uint8_t)c->number;
    return NULL;
}

const char *model_merge_channel(model *m, const operation *c, const answer *a)
{
    uint32_t end = c->number;
    while (end != c->target && m->merges[end].asked)
        end = m->merges[end].into;
    const bool valid = end != c->target && !is_closed(m, c->target) && !is_closed(m, c->number);
    DEMAND(a->status == (valid ? HF_OK : HF_INVALID));
    if (valid)
        m->merges[c->target] =
            (model_merge){true, (uint8_t)c->number, (int32_t)(m->now_ms + c->ttl_ms)};
    return NULL;
}
