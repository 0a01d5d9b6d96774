/* A variant: one way of keeping an inventory. Each adds itself with REGISTER_VARIANT. */
#ifndef BENCH_DRIVER_VARIANT_H
#define BENCH_DRIVER_VARIANT_H

#include "driver/base.h"

/* Which calls a variant answers, and which options it is created from. */
typedef enum family {
    FAMILY_TABLE, /* table_calls, hf_table_options */
    FAMILY_ENTRY, /* entry_calls, entry_options */
    FAMILY_SALE,  /* sale_calls, hf_sale_options */
    FAMILY_ROOM,  /* Holdfast's own calls, hf_room_options */
    FAMILY_GROUP, /* Holdfast's own calls, hf_venue */
} family;

/* A workload runs on the variants of its family that have every feature it needs. */
enum {
    FEATURE_EXPIRY = 1,  /* deadlines follow the benchmark's clock to the millisecond */
    FEATURE_POOLS = 2,   /* HF_LINE_POOL */
    FEATURE_QUOTAS = 4,  /* quotas and a capacity */
    FEATURE_BUYERS = 8,  /* buyer limits and idempotency keys */
    FEATURE_NATIVE = 16, /* the store is Holdfast's own object, so any hf_ call works on it */
    FEATURE_FEED = 32,   /* every change goes to a reader */
};

#define HOLDFAST_VARIANT "holdfast"
#define MAX_VARIANTS 128

typedef struct variant {
    const char *name; /* variants of one family may share a name if their features differ */
    const char *summary;
    family family;
    const void *calls;
    uint32_t features;
    const char *only_in;  /* the one workload that it is for; NULL: all */
    bool on_request;      /* runs only when --variant names it */
    bool one_guard;       /* one lock, or one thread, guards the whole store */
    uint32_t own_threads; /* threads that it runs beside the callers, each on a core of its own */
    bool ours;            /* Holdfast itself, in process or behind a socket */
    bool baseline;        /* a reference to measure against; never named the winner */
    bool slow;            /* a database: gets a smaller rush and a lower fixed rate */
    bool networked;       /* each call crosses a socket */
    const char *pid_setting; /* the environment variable that may have its server's process id */
    const char *durability;  /* what survives a crash; NULL: nothing */

    /* Optional: why it cannot run here, or NULL if it can. */
    const char *(*unavailable)(void);

    /* A fresh store for each run. Here and in the calls, report trouble with bench_fail. */
    void *(*create)(const void *options);
    void (*destroy)(void *store);

    /* Optional: a connection, opened and closed untimed by the thread that uses it, and passed to
     * the calls in place of the store. NULL is a failure. */
    void *(*open)(void *store);
    void (*close)(void *connection);

    /* Optional: attempts that were lost and repeated inside calls, over the store's life. */
    uint64_t (*retries)(void *store);
} variant;

void variant_register(const variant *added);

/* Holdfast's own first, then by name; NULL past the last. */
const variant *variant_at(size_t index);

#define REGISTER_VARIANT(definition)                                                               \
    __attribute__((constructor)) static void register_##definition(void)                           \
    {                                                                                              \
        variant_register(&(definition));                                                           \
    }

#endif
