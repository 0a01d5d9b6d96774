/* A worker's calls on a table variant, counted and checked. */
#ifndef BENCH_TABLE_CLIENT_H
#define BENCH_TABLE_CLIENT_H

#include "driver/expected.h"
#include "table/calls.h"

#include <sched.h>

/* A local copy of what each call needs, which the compiler can keep in registers. */
typedef struct table_client {
    worker *worker;
    const table_calls *calls;
    hf_table *table;
    uint64_t holder;
} table_client;

/* Calls that take a worker as their table. Each makes that worker's real call, then does the host's
 * work. */
extern const table_calls table_calls_with_host_work;

ALWAYS_INLINE table_client table_client_of(worker *w)
{
    if (UNLIKELY(w->host_loops))
        return (table_client){w, &table_calls_with_host_work, (hf_table *)w, holder_of(w)};
    return (table_client){w, w->trial->variant->calls, w->handle, holder_of(w)};
}

/* True, once it has let others run, if the call is to be made again. */
ALWAYS_INLINE bool was_busy(table_client c, hf_status status)
{
    if (!UNLIKELY(status == HF_BUSY))
        return false;
    c.worker->counts.retries++;
    sched_yield();
    return true;
}

ALWAYS_INLINE bool client_claim(table_client c, uint32_t seat, uint32_t ttl_ms)
{
    hf_status status;
    do {
        status = c.calls->claim(c.table, seat, c.holder, ttl_ms);
        if (status == HF_OK) {
            c.worker->counts.grants++;
            return true;
        }
        if (status == HF_TAKEN) {
            c.worker->counts.refusals++;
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
    c.worker->counts.others++;
    return status;
}

ALWAYS_INLINE void client_release(table_client c, uint32_t seat)
{
    hf_status status;
    do
        status = c.calls->release(c.table, seat, c.holder);
    while (status != HF_OK && was_busy(c, status));
    c.worker->counts.others++;
    expect_accepted(c.worker, status, "release");
}

ALWAYS_INLINE void client_cancel(table_client c, uint32_t seat)
{
    hf_status status;
    do
        status = c.calls->cancel(c.table, seat, c.holder);
    while (status != HF_OK && was_busy(c, status));
    c.worker->counts.others++;
    expect_accepted(c.worker, status, "cancel");
}

ALWAYS_INLINE hf_seat client_peek(table_client c, uint32_t seat)
{
    hf_seat seen;
    hf_status status;
    do
        status = c.calls->peek(c.table, seat, &seen);
    while (status != HF_OK && was_busy(c, status));
    c.worker->counts.others++;
    if (UNLIKELY(status != HF_OK))
        bench_expect_ok(status, "peek");
    return seen;
}

/* Confirms a seat that the worker holds with a long TTL, and keeps it. */
ALWAYS_INLINE void client_buy_held(table_client c, uint32_t seat)
{
    expect_accepted(c.worker, client_confirm(c, seat), "confirm");
    expect_seat(c.worker, seat, HF_SEAT_SOLD);
}

#endif
