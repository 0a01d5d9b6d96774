/* The three remedies for one hot entry. */
#include "entry/calls.h"

#include <stdlib.h>

static void *create_plain(const void *options)
{
    (void)options;
    return bench_allocate(1, sizeof(entry));
}

/* The write is a change that is right whatever the entry has become since the read. */
static bool add_in_place(entry *e, uint64_t caller, uint64_t seen)
{
    (void)caller;
    (void)seen;
    atomic_fetch_add(&e->value, 1);
    return true;
}

static const variant in_place = {
    .name = "in-place",
    .summary = "work first, then one atomic update",
    .family = FAMILY_ENTRY,
    .calls = &(const entry_calls){.write = add_in_place},
    .create = create_plain,
    .destroy = free,
};
REGISTER_VARIANT(in_place)

/* The value only rises, so it is its own version. */
static bool write_if_unchanged(entry *e, uint64_t caller, uint64_t seen)
{
    (void)caller;
    return atomic_compare_exchange_strong(&e->value, &seen, seen + 1);
}

static const variant retry = {
    .name = "retry",
    .summary = "read a version, work, write if unchanged, or else start again",
    .family = FAMILY_ENTRY,
    .calls = &(const entry_calls){.write = write_if_unchanged},
    .create = create_plain,
    .destroy = free,
};
REGISTER_VARIANT(retry)

typedef struct claimed_entry {
    entry entry;
    hf_table *table; /* of one seat */
    uint32_t ttl_ms;
} claimed_entry;

static void *create_claimed(const void *options)
{
    /* A TTL of a few milliseconds needs the precise clock. */
    const hf_table_options one_seat = {.seats = 1, .clock = hf_clock_precise()};
    hf_table *table;
    if (!bench_expect_ok(hf_table_create(&one_seat, &table, NULL), "hf_table_create"))
        return NULL;
    claimed_entry *claimed = bench_allocate(1, sizeof *claimed);
    claimed->table = table;
    claimed->ttl_ms = ((const entry_options *)options)->ttl_ms;
    return claimed;
}

static void destroy_claimed(void *store)
{
    hf_table_destroy(((claimed_entry *)store)->table);
    free(store);
}

static bool claim(entry *e, uint64_t caller)
{
    const claimed_entry *claimed = (claimed_entry *)e;
    return hf_table_claim(claimed->table, 0, caller, claimed->ttl_ms) == HF_OK;
}

/* The confirm is the fence: it fails once the claim has lapsed, and after it nothing lapses. */
static bool write_if_still_held(entry *e, uint64_t caller, uint64_t seen)
{
    hf_table *table = ((claimed_entry *)e)->table;
    if (hf_table_confirm(table, 0, caller, NULL) != HF_OK)
        return false;
    atomic_store(&e->value, seen + 1);
    return bench_expect_ok(hf_table_cancel(table, 0, caller), "hf_table_cancel");
}

static const variant expiring_claim = {
    .name = "expiring-claim",
    .summary = "claim with a TTL, read, work, confirm, write",
    .family = FAMILY_ENTRY,
    .calls = &(const entry_calls){.admit = claim, .write = write_if_still_held},
    .features = FEATURE_EXPIRY,
    .create = create_claimed,
    .destroy = destroy_claimed,
};
REGISTER_VARIANT(expiring_claim)
