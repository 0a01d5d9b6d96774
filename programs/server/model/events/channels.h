/* An event's channels, as the API tells of them. Any thread may call these. */
#ifndef SERVER_CHANNELS_H
#define SERVER_CHANNELS_H

#include "model/events/events.h"

/* {"seats", "channels"} */
json_t *channels_describe(const struct sale_event *event);

/* Rises when seats are assigned, and when a merge is set or takes place. */
uint64_t channels_version(const struct sale_event *event);

#endif
