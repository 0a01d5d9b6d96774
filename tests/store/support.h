/* What the store's tests share. A failed check here aborts. */
#ifndef TESTS_STORE_SUPPORT_H
#define TESTS_STORE_SUPPORT_H

#include "support/check.h"

#include <holdfast/store.h>

#include <sqlite3.h>
#include <unistd.h>

#define STORE_FILE "sales.db"
#define NEVER_FLUSH UINT32_MAX

enum {
    SEATS = 200, /* in area 0 */
    POOL = 1,    /* an area */
    POOL_UNITS = 1000000,
    HOUR_MS = 3600 * 1000,
};

#define OK(call) CHECK((call) == HF_OK)

/* Waits for another thread. CTest's time limit ends a wait that is in vain. */
#define AWAIT(condition)                                                                           \
    while (!(condition))                                                                           \
    usleep(200)

extern hf_tick tick;

/* Changes to a new folder. Leaving removes it. */
void enter_scratch(void);
void leave_scratch(void);
void remove_tree(const char *path);

/* With no path, it opens STORE_FILE. */
hf_store *open_on_tick(hf_store_options options);
hf_store *open_on_system_clock(hf_store_options options);

/* Copies the store's files as a kill would leave them, closes it, and puts the copies back. No
 * commit may be under way. */
void crash(hf_store *store);

/* The venue has SEATS seats and the pool. There are two tariffs; unless they are given, tariff 1
 * draws on quota 0. */
hf_sale_options hall_options(hf_sale_options options, hf_venue **venue);
hf_sale *add_sale(hf_store *store, const char *name, hf_sale_options options);
hf_sale *find_sale(hf_store *store, const char *name);

/* A ttl_ms of 0 buys. */
hf_status try_take(hf_sale *sale, hf_line line, uint32_t ttl_ms, hf_hold *out);
hf_hold_id take_seat(hf_sale *sale, uint32_t seat, uint32_t ttl_ms);
hf_hold_id take_unit(hf_sale *sale, uint32_t ttl_ms);

/* Zeroed if it is gone. */
hf_hold look_at(hf_sale *sale, hf_hold_id id);
hf_count count_of(hf_sale *sale);
hf_store_stats stats_of(hf_store *store);

/* Audits every sale, and hashes the names, limits, blocks, channels, holds and bundles. Time does
 * not change it until a hold lapses or a merge is due. */
uint64_t digest_of(hf_store *store);

/* On a connection of its own: the first value that the last statement gives, or 0. */
int64_t query(const char *path, const char *sql);

typedef struct contents {
    uint8_t *bytes;
    size_t size;
} contents;

contents read_file(const char *path);
void write_file(const char *path, contents c);
void copy_file(const char *from, const char *to);
size_t file_size(const char *path);

#endif
