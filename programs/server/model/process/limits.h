/* Fixed limits on what a request may ask for. */
#ifndef SERVER_LIMITS_H
#define SERVER_LIMITS_H

enum {
    MAX_EVENT_NAME = 64,
    MAX_LINES = 256, /* in one hold; each seat is a line */
    MAX_LIFETIME_MS = 24 * 3600 * 1000,
    BUYER_NAME_MS = MAX_LIFETIME_MS + 3600 * 1000, /* a cart's buyer is remembered this long */
};

#define MAX_WAIT_MS (UINT32_C(30) * 24 * 3600 * 1000) /* on the waiting list, without a renewal */

#endif
