/* What a browser must keep to when it makes or amends a hold: the waiting room, the tariffs that
 * are for the back end only, and its limits on units and carts. The back end passes every check. */
#ifndef SERVER_BROWSER_RULES_H
#define SERVER_BROWSER_RULES_H

#include "dispatch/request.h"
#include "model/events/lines.h"

/* Asking also renews the browser's admission. */
bool browser_is_admitted(const struct request *request);

bool browser_may_use_tariff(const struct request *request, uint32_t tariff);

/* If one of these returns false, it has set `refusal`. Otherwise the caller makes the change in the
 * engine and then calls browser_end_change. The same browser's other changes wait meanwhile. */
bool browser_begin_hold(const struct request *request, const struct lines *asked, uint64_t key,
                        struct answer *refusal);

/* It may replace HF_ANY_REVISION in `revision` with the revision that it checked. */
bool browser_begin_amend(const struct request *request, const struct lines *asked,
                         uint32_t *revision, struct answer *refusal);

/* `granted` is the hold's id, or 0 if the engine refused. */
void browser_end_change(const struct request *request, hf_hold_id granted);

#endif
