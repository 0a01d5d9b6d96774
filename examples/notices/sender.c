#include "sender.h"

#include <string.h>
#include <time.h>

enum {
    MAX_RETRY_AFTER_S = SENDER_MAX_RETRY_AFTER_MS / 1000,
};

static bool is_blank(const char *text)
{
    return text[strspn(text, " \t\r\n")] == '\0';
}

/* Negative if `text` is not a count of seconds. */
static int64_t read_seconds(const char *text)
{
    const size_t digits = strspn(text, "0123456789");
    if (digits == 0 || !is_blank(text + digits))
        return -1;
    int64_t seconds = 0;
    for (size_t i = 0; i < digits && seconds < MAX_RETRY_AFTER_S; i++)
        seconds = seconds * 10 + (text[i] - '0');
    return seconds;
}

/* HTTP has three forms of date. Their names are English, as in the C locale. */
static int64_t seconds_until_date(const char *text, int64_t unix_time_s)
{
    static const char *const forms[] = {"%a, %d %b %Y %T GMT", "%A, %d-%b-%y %T GMT",
                                        "%a %b %e %T %Y"};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        struct tm date = {0};
        const char *rest = strptime(text, forms[i], &date);
        if (rest && is_blank(rest))
            return (int64_t)timegm(&date) - unix_time_s;
    }
    return -1;
}

/* 0 if the reply names no time in the future: obeying "0" for ever would be a busy loop. */
static uint64_t retry_after_ms(sender_reply reply)
{
    if (!reply.retry_after)
        return 0;
    const char *text = reply.retry_after + strspn(reply.retry_after, " \t");
    int64_t seconds = read_seconds(text);
    if (seconds < 0 && reply.unix_time_s > 0)
        seconds = seconds_until_date(text, reply.unix_time_s);
    if (seconds <= 0)
        return 0;
    return seconds < MAX_RETRY_AFTER_S ? (uint64_t)seconds * 1000 : SENDER_MAX_RETRY_AFTER_MS;
}

static uint64_t next_backoff_ms(sender *self)
{
    uint64_t ceiling_ms =
        self->backoff_ms ? 2 * (uint64_t)self->backoff_ms : self->options.first_backoff_ms;
    if (ceiling_ms > self->options.max_backoff_ms)
        ceiling_ms = self->options.max_backoff_ms;
    self->backoff_ms = (uint32_t)ceiling_ms;

    /* Knuth's 64-bit congruential generator, whose high bits are the good ones. */
    self->random = self->random * 6364136223846793005U + 1442695040888963407U;
    return ceiling_ms - (self->random >> 32) % (ceiling_ms / 2 + 1);
}

/* A 401, 403 or 404 is the fault of our settings, not of the notice, so the notice is kept. */
static sender_verdict verdict_of(int status)
{
    if (status >= 200 && status < 300)
        return SENDER_DELIVERED;
    return status == 400 || status == 413 || status == 422 ? SENDER_REJECTED : SENDER_RETRY;
}

void sender_init(sender *self, const sender_options *options)
{
    *self = (sender){0};
    if (options)
        self->options = *options;
    if (self->options.first_backoff_ms == 0)
        self->options.first_backoff_ms = 1000;
    if (self->options.max_backoff_ms == 0)
        self->options.max_backoff_ms = 60000;
    self->random = self->options.seed;
}

uint64_t sender_wait_ms(const sender *self, uint64_t now_ms)
{
    if (self->in_flight)
        return SENDER_IN_FLIGHT;
    return self->next_ms > now_ms ? self->next_ms - now_ms : 0;
}

bool sender_begin(sender *self, uint64_t now_ms)
{
    if (sender_wait_ms(self, now_ms) != 0)
        return false;
    const uint64_t per_minute = self->options.per_minute;
    self->next_ms = now_ms + (per_minute ? (60000 + per_minute - 1) / per_minute : 0);
    self->in_flight = true;
    return true;
}

sender_verdict sender_finish(sender *self, uint64_t now_ms, sender_reply reply)
{
    self->in_flight = false;
    const sender_verdict verdict = verdict_of(reply.status);
    if (verdict != SENDER_RETRY) {
        self->backoff_ms = 0;
        return verdict;
    }
    uint64_t delay_ms = retry_after_ms(reply);
    if (delay_ms == 0)
        delay_ms = next_backoff_ms(self);
    if (self->next_ms < now_ms + delay_ms)
        self->next_ms = now_ms + delay_ms;
    return verdict;
}
