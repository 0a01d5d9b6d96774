/* Who is calling: the back end by its token, or a browser by its signed cookie. */
#ifndef SERVER_IDENTITY_H
#define SERVER_IDENTITY_H

#include "dispatch/request.h"

/* Sets request->back_end or request->guest. False if the caller is neither. */
bool identify(struct request *request);

/* Makes the caller a new guest, and adds the cookie to the answer. */
void identity_issue(struct request *request);

/* The buyer whom the caller acts for: a browser itself, or the back end's "buyer". 0, with
 * `refusal` set, if it names none or may not name that one. */
uint64_t identity_buyer(struct request *request, struct answer *refusal);

#endif
