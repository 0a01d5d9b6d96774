#include "sale_costs/accesses.h"

#include "support/check.h"

#include <stdbool.h>

enum {
    MOST_WORDS = 1 << 19
};

uint64_t accesses, shared_writes;

static uint32_t acting_thread;
static bool notes_writers;

void act_as_thread(uint32_t number)
{
    acting_thread = number;
    notes_writers = true;
}

/* Keeps each word's last writer in a hash table with linear probing. */
static void note_write(uintptr_t address)
{
    static struct {
        uintptr_t address;
        uint32_t thread;
    } writers[MOST_WORDS];
    static uint32_t used;
    uint64_t at = (address * UINT64_C(0x9e3779b97f4a7c15) >> 32) % MOST_WORDS;
    while (writers[at].address && writers[at].address != address)
        at = (at + 1) % MOST_WORDS;
    if (writers[at].address)
        shared_writes += writers[at].thread != acting_thread;
    else
        CHECK(++used < MOST_WORDS);
    writers[at].address = address;
    writers[at].thread = acting_thread;
}

void hfi_schedule_step(const volatile void *address, bool writes)
{
    accesses++;
    if (writes && notes_writers)
        note_write((uintptr_t)address);
}

uint32_t hfi_schedule_thread(void)
{
    return acting_thread;
}
