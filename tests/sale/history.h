/* Calls that overlapped, and whether the model can explain their answers. */
#ifndef TESTS_SALE_HISTORY_H
#define TESTS_SALE_HISTORY_H

#include "sale/model.h"

enum {
    HISTORY_EVENTS = 64
};

typedef struct event {
    operation call;
    answer answer;
    char thread;    /* a letter; '-' for the main context */
    uint64_t after; /* a bit for each event that had returned when this one began */
    /* The clock at its start, and when it returned or, if it never did, when the threads ended. */
    int64_t first_ms, last_ms;
} event;

typedef struct history {
    const hall *hall;
    const hf_sale_options *options;
    uint64_t begun, returned; /* a bit an event */
    uint64_t at_rest;         /* those made after the threads ended */
    /* An attempt that has its units is granted even if the limit falls, or a party joins, first.
     * A third call can see that order, which no sequential one explains. */
    bool rules_may_lag;
    event events[HISTORY_EVENTS];
} history;

/* NULL if some order of the calls gives these answers. Otherwise it prints the history, and
 * returns what was wrong with the order that got furthest. */
const char *history_explain(const history *h);

void history_print(const history *h);

#endif
