#include "mail.h"

#include <stdio.h>

enum {
    MINUTE_MS = 60000,
    SHARED_MINUTE = 1,
    SHARED_REQUESTS = 25,
    OUTAGE_FROM_MS = 190000,
    OUTAGE_UNTIL_MS = 210000,
    LOST_REPLY_EVERY = 97,
};

static sender_reply throttle(mail_service *mail, uint64_t now_ms)
{
    const unsigned seconds =
        (unsigned)(MINUTE_MS - (now_ms - mail->start_ms) % MINUTE_MS + 999) / 1000;
    (void)snprintf(mail->retry_after, sizeof mail->retry_after, "%u", seconds);
    mail->closed_until_ms = now_ms + (uint64_t)seconds * 1000;
    mail->throttled++;
    return (sender_reply){.status = 429, .retry_after = mail->retry_after};
}

static void send_once(mail_service *mail, uint64_t key)
{
    for (uint32_t i = 0; i < mail->sent; i++) {
        if (mail->keys[i] == key) {
            mail->repeats++;
            return;
        }
    }
    if (mail->sent < MAIL_MAX_KEYS)
        mail->keys[mail->sent++] = key;
}

sender_reply mail_post(mail_service *mail, uint64_t now_ms, uint64_t key)
{
    const uint64_t elapsed_ms = now_ms - mail->start_ms;
    mail->requests++;
    mail->too_early += now_ms < mail->closed_until_ms;
    if (elapsed_ms >= OUTAGE_FROM_MS && elapsed_ms < OUTAGE_UNTIL_MS) {
        mail->failed++;
        return (sender_reply){.status = 500};
    }
    if (mail->minute != elapsed_ms / MINUTE_MS) {
        mail->minute = elapsed_ms / MINUTE_MS;
        mail->used = mail->minute == SHARED_MINUTE ? SHARED_REQUESTS : 0;
    }
    if (mail->used == MAIL_PER_MINUTE)
        return throttle(mail, now_ms);
    mail->used++;
    send_once(mail, key);
    const bool lost = mail->requests % LOST_REPLY_EVERY == 0;
    mail->failed += lost;
    return (sender_reply){.status = lost ? 0 : 202};
}
