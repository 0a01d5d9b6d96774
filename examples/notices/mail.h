/* A simulated mail service that takes 60 requests in each minute of its clock, with three faults:
 * another user of the account spends part of one minute's allowance, it is down for a while, and
 * some of its replies are lost. */
#ifndef NOTICES_MAIL_H
#define NOTICES_MAIL_H

#include "sender.h"

enum {
    MAIL_PER_MINUTE = 60,
    MAIL_MAX_KEYS = 512,
};

typedef struct mail_service {
    uint64_t start_ms; /* the faults are timed from here */
    uint64_t minute;
    uint32_t used; /* of this minute's allowance */
    uint64_t closed_until_ms;
    char retry_after[24];
    uint64_t keys[MAIL_MAX_KEYS]; /* one for each mail sent */
    uint32_t sent, requests, throttled, failed;
    uint32_t repeats;   /* requests whose key had been sent already */
    uint32_t too_early; /* requests that ignored a Retry-After */
} mail_service;

/* Sends one mail for each distinct `key`. The reply lasts until the next call. */
sender_reply mail_post(mail_service *mail, uint64_t now_ms, uint64_t key);

#endif
