/* The command line and HOLDFAST_TOKEN. */
#ifndef SERVER_OPTIONS_H
#define SERVER_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    MAX_BODY_BYTES = 65536,
    MAX_HEADER_BYTES = 16384,
    MAX_LIFETIME_MS = 24 * 3600 * 1000,
};

struct options {
    const char *venue, *venues, *db, *host, *webhook;
    const char *token; /* NULL if unset */
    uint32_t port, threads, max_connections, idle_ms, webhook_timeout_ms, webhook_per_minute;
    uint32_t hold_ttl_ms, max_lifetime_ms, buyer_limit; /* for events that do not set their own */
    bool demo, secure_cookies;
};

/* Exits with status 0 after --help, and with 2 after saying what is wrong. */
struct options options_parse(int argc, char **argv);

#endif
