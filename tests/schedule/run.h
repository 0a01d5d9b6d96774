/* One run of a case, under a strategy that makes each choice. */
#ifndef TESTS_SCHEDULE_RUN_H
#define TESTS_SCHEDULE_RUN_H

#include "schedule/schedule.h"

/* A choice is a thread's number or one of these. */
enum {
    CHOOSE_FREEZE = SCHEDULE_MAX_THREADS, /* stop the running thread for ever */
    CHOOSE_STALE,                         /* the running thread's load misses a write */
    CHOOSE_CUT,                           /* drop the run unchecked */
    NO_THREAD
};

typedef struct choice_point {
    unsigned running;  /* NO_THREAD if it has just ended or frozen */
    unsigned runnable; /* a bit a thread */
    bool may_freeze;
    bool is_load; /* the choice is between `running`, for the newer value, and CHOOSE_STALE */
    /* Covers all that each thread has read or overwritten, which settles what memory holds. */
    uint64_t state;
} choice_point;

typedef unsigned (*strategy)(const choice_point *point);

/* False if the case failed, which has then been printed. */
bool run_once(const schedule_case *test, strategy choose, bool replaying);

extern uint64_t total_runs, total_steps;

#endif
