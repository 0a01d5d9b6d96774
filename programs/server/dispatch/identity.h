/* Who is calling: the back end, known by its token, or a browser, known by its signed cookie. */
#ifndef SERVER_IDENTITY_H
#define SERVER_IDENTITY_H

#include "dispatch/request.h"

struct set_cookie {
    char line[192]; /* a whole header line, or empty */
};

/* Sets request->back_end and request->read_only, or request->guest. False if the caller is neither
 * the back end nor a browser. */
bool identify(struct request *request);

/* Makes the caller a new guest. The response must carry the header, and be marked private. */
struct set_cookie identity_issue(struct request *request);

/* The buyer for whom the caller acts: a browser itself, or the "buyer" that the back end names.
 * Returns 0 and sets `refusal` if the back end names none, if a browser names another, or if the
 * request has an error already. */
uint64_t identity_buyer(struct request *request, struct answer *refusal);

#endif
