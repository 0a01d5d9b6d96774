/* The command line and the environment. */
#ifndef SERVER_OPTIONS_H
#define SERVER_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

#define OPTION_NOT_GIVEN UINT32_MAX

struct options {
    const char *venue, *venues, *db, *host, *webhook;
    const char *token, *webhook_secret; /* NULL if unset */
    uint32_t port, threads, max_connections, idle_ms, absence_ms, webhook_timeout_ms,
        webhook_per_minute;
    /* For events that do not set their own. `buyer_limit` may be OPTION_NOT_GIVEN. */
    uint32_t hold_ttl_ms, max_lifetime_ms, buyer_limit;
    uint32_t guesses, guess_window_ms; /* wrong access codes in one event, and in what time */
    const char *backup;                /* NULL if it is not given */
    uint32_t feed_mib;
    bool demo, secure_cookies, private_metrics;
    const char *read_token, *request_log; /* NULL if unset */
};

/* Exits with status 0 after --help, and with 2 after saying what is wrong. */
struct options options_parse(int argc, char **argv);

#endif
