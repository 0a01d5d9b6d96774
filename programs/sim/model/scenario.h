/* What is to be simulated. */
#ifndef SIM_SCENARIO_H
#define SIM_SCENARIO_H

#include <stdint.h>

enum {
    MINUTE_MS = 60000,
    MAX_SEATS = 4000000,
    MAX_PARTY = 20,
    MAX_BOT_SEATS = 256,
};

typedef struct policy {
    const char *name;
    uint32_t ttl_ms;       /* 0: no hold; the seat is taken at payment */
    uint32_t heartbeat_ms; /* 0: never renewed */
} policy;

typedef enum policy_index {
    POLICY_NONE,
    POLICY_LONG,
    POLICY_SHORT,
    POLICY_RENEWED,
    POLICY_COUNT,
} policy_index;

typedef struct scenario {
    uint64_t seed;
    uint32_t buyers;
    uint32_t duration_ms;
    double abandon;
    uint32_t arrival_mean_ms;
    uint32_t checkout_median_ms;
    double checkout_sigma;
    double party_weights[MAX_PARTY + 1]; /* by size */
    uint32_t buyer_limit;                /* 0: none */
    uint32_t bots, bot_seats;
    uint32_t room_rate; /* 0: no waiting room */
    uint32_t room_cap;  /* 0: no cap */
    policy policies[POLICY_COUNT];
} scenario;

uint32_t scenario_largest_party(const scenario *s);

#endif
