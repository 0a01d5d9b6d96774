/* A worker's calls on a table variant, counted and checked. */
#ifndef BENCH_TABLE_CLIENT_H
#define BENCH_TABLE_CLIENT_H

#include "driver/ledger.h"
#include "table/calls.h"

#include <sched.h>

/* A local copy of what each call needs, which the compiler can keep in registers. */
typedef struct table_client {
    worker *worker;
    const table_calls *calls;
    hf_table *table;
    uint64_t holder;
} table_client;

ALWAYS_INLINE table_client table_client_of(worker *w)
{
    return (table_client){w, w->trial->variant->calls, w->handle, holder_of(w)};
}

/* True, once it has let others run, if the call is to be made again. */
ALWAYS_INLINE bool was_busy(table_client c, hf_status status)
{
    if (!UNLIKELY(status == HF_BUSY))
        return false;
    c.worker->tally.retries++;
    sched_yield();
    return true;
}

ALWAYS_INLINE bool client_claim(table_client c, uint32_t seat, uint32_t ttl_ms)
{
    hf_status status;
    do {
        status = c.calls->claim(c.table, seat, c.holder, ttl_ms);
        if (status == HF_OK) {
            c.worker->tally.grants++;
            return true;
        }
        if (status == HF_TAKEN) {
            c.worker->tally.refusals++;
            return false;
        }
    } while (was_busy(c, status));
    return bench_expect_ok(status, "claim");
}

ALWAYS_INLINE hf_status client_confirm(table_client c, uint32_t seat)
{
    hf_status status;
    do
        status = c.calls->confirm(c.table, seat, c.holder, NULL);
    while (was_busy(c, status));
    c.worker->tally.others++;
    return status;
}

ALWAYS_INLINE void client_release(table_client c, uint32_t seat)
{
    hf_status status;
    do
        status = c.calls->release(c.table, seat, c.holder);
    while (status != HF_OK && was_busy(c, status));
    c.worker->tally.others++;
    ledger_expect_ok(c.worker, status, "release");
}

ALWAYS_INLINE void client_cancel(table_client c, uint32_t seat)
{
    hf_status status;
    do
        status = c.calls->cancel(c.table, seat, c.holder);
    while (status != HF_OK && was_busy(c, status));
    c.worker->tally.others++;
    ledger_expect_ok(c.worker, status, "cancel");
}

ALWAYS_INLINE hf_seat client_peek(table_client c, uint32_t seat)
{
    hf_seat seen;
    hf_status status;
    do
        status = c.calls->peek(c.table, seat, &seen);
    while (status != HF_OK && was_busy(c, status));
    c.worker->tally.others++;
    if (UNLIKELY(status != HF_OK))
        bench_expect_ok(status, "peek");
    return seen;
}

/* Confirms a seat that the worker holds with a long TTL, and keeps it. */
ALWAYS_INLINE void client_buy_held(table_client c, uint32_t seat)
{
    ledger_expect_ok(c.worker, client_confirm(c, seat), "confirm");
    ledger_note(c.worker, seat, HF_SEAT_SOLD);
}

#endif
