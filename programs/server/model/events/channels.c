#include "model/events/channels.h"

#include <stdlib.h>

struct channel_count {
    uint32_t seats;
    uint32_t by_state[HF_SEAT_BLOCKED + 1];
};

/* NULL for a channel that has neither a seat nor a merge. */
static json_t *describe_channel(const hf_sale *sale, uint32_t id, const struct channel_count *count)
{
    uint32_t into, in_ms;
    const bool merges = hf_sale_get_merge(sale, id, &into, &in_ms) == HF_OK;
    if (!merges && count->seats == 0)
        return NULL;
    return json_pack(
        "{sIsIsIsIso*so*}", "id", (json_int_t)id, "free", (json_int_t)count->by_state[HF_SEAT_FREE],
        "held", (json_int_t)count->by_state[HF_SEAT_HELD], "sold",
        (json_int_t)count->by_state[HF_SEAT_SOLD], "merges_into",
        merges ? json_integer(into) : NULL, "in_ms", merges ? json_integer(in_ms) : NULL);
}

/* One pass counts every channel, where hf_sale_count would read the seats for each. */
json_t *channels_describe(const struct sale_event *event)
{
    static const char digits[HF_SALE_CHANNELS + 1] = "0123456789abcdefghijklmnopqrstuv";
    const uint32_t seats = event->size.seats;
    uint8_t *channels = must(calloc((size_t)seats + 1, 2)), *states = channels + seats;
    hf_sale_seat_channels(event->sale, 0, seats, channels);
    hf_sale_seat_states(event->sale, 0, seats, states);
    struct channel_count counts[HF_SALE_CHANNELS] = {0};
    for (uint32_t seat = 0; seat < seats; seat++) {
        counts[channels[seat]].seats++;
        counts[channels[seat]].by_state[states[seat]]++;
        channels[seat] = (uint8_t)digits[channels[seat]];
    }
    json_t *letters = json_stringn_nocheck((char *)channels, counts[0].seats == seats ? 0 : seats);
    free(channels);

    json_t *listed = json_array();
    for (uint32_t id = 0; id < HF_SALE_CHANNELS; id++) {
        json_t *channel = describe_channel(event->sale, id, &counts[id]);
        if (channel)
            json_array_append_new(listed, channel);
    }
    return json_pack("{soso}", "seats", letters, "channels", listed);
}

uint64_t channels_version(const struct sale_event *event)
{
    uint64_t version = atomic_load(&event->channel_changes);
    for (uint32_t id = 0, into, in_ms; id < HF_SALE_CHANNELS; id++)
        version += hf_sale_get_merge(event->sale, id, &into, &in_ms) == HF_OK && in_ms == 0;
    return version;
}
