/* 300 ten-minute holds lapse together, three threads race to expire them, and the notices drain
 * through a slow mail service. The threads are real and the clock is simulated. */
#ifndef NOTICES_SCENARIO_H
#define NOTICES_SCENARIO_H

#include "mail.h"

#include <holdfast/status.h>

enum {
    SCENARIO_LAPSING = 300,
    SCENARIO_PAID = 20,   /* further holds, paid for in their last millisecond */
    SCENARIO_RESOLD = 50, /* lapsed seats that new buyers take before any worker has run */
    SCENARIO_TTL_MS = 600000,
};

/* The three threads: a worker with a job for each hold, a second delivery of the same jobs, and a
 * periodic scan. */
typedef enum scenario_caller {
    SCENARIO_WORKER,
    SCENARIO_RETRY,
    SCENARIO_SCAN,
    SCENARIO_CALLERS,
} scenario_caller;

typedef struct scenario_report {
    uint32_t free_before_deadline, free_at_deadline;
    uint32_t notices_by[SCENARIO_CALLERS];
    uint32_t notices;
    uint32_t holds_noticed_once, holds_mailed_once; /* of those that lapsed */
    uint32_t purchases_standing;                    /* after every caller has run */
    uint64_t drain_ms;                              /* from the deadline to the last delivery */
    mail_service mail;
} scenario_report;

/* `seed` decides the sender's jitter. Fails if the engine refuses a step or its audit. */
hf_status scenario_run(uint64_t seed, scenario_report *report);

/* NULL if the report shows every promise kept; otherwise the first that was broken. */
const char *scenario_broken_promise(const scenario_report *report);

#endif
