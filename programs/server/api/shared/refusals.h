/* Turns the engine's refusals into problems that name what stood in the way. */
#ifndef SERVER_REFUSALS_H
#define SERVER_REFUSALS_H

#include "dispatch/request.h"
#include "model/events/lines.h"

/* For a request that names no lines. */
struct answer refusal_of_hold(hf_status status);

struct answer refusal_of_lines(const struct sale_event *event, hf_status status,
                               const struct lines *asked, const hf_refusal *why);

/* The same for a part of a bundle. It names the event, if the refusal is about one. */
struct answer refusal_of_part(const struct sale_event *event, hf_status status,
                              const struct lines *asked, const hf_refusal *why);

struct answer refusal_of_seat(const struct sale_event *event, uint32_t seat);
struct answer refusal_of_browser_limit(uint32_t limit, uint32_t left);
struct answer refusal_not_yours(void);

#endif
