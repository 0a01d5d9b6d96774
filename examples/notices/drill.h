/* 300 ten-minute holds lapse together, three threads race to expire them, and the notices drain
 * through a slow mail service. The threads are real and the clock is simulated. */
#ifndef NOTICES_DRILL_H
#define NOTICES_DRILL_H

#include "mail.h"

#include <holdfast/status.h>

enum {
    DRILL_LAPSING = 300,
    DRILL_PAID = 20,   /* further holds, paid for in their last millisecond */
    DRILL_RESOLD = 50, /* lapsed seats that new buyers take before any worker has run */
    DRILL_TTL_MS = 600000,
};

typedef enum drill_caller {
    DRILL_WORKER,
    DRILL_RETRY,
    DRILL_SCAN,
    DRILL_CALLERS,
} drill_caller;

typedef struct drill_report {
    uint32_t free_before_deadline, free_at_deadline;
    uint32_t notices_by[DRILL_CALLERS];
    uint32_t notices;
    uint32_t holds_noticed_once, holds_mailed_once; /* of those that lapsed */
    uint32_t purchases_standing;                    /* after every caller has run */
    uint64_t drain_ms;                              /* from the deadline to the last delivery */
    mail_service mail;
} drill_report;

/* `seed` decides the sender's jitter. Fails if the engine refuses a step or its audit. */
hf_status drill_run(uint64_t seed, drill_report *report);

/* NULL if the report shows every promise kept; otherwise the first that was broken. */
const char *drill_broken_promise(const drill_report *report);

#endif
