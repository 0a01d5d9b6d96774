/* A worker's calls on a sale variant, counted and checked. */
#ifndef BENCH_SALE_CLIENT_H
#define BENCH_SALE_CLIENT_H

#include "driver/halls.h"
#include "driver/ledger.h"
#include "sale/calls.h"

/* A local copy of what each call needs, which the compiler can keep in registers. */
typedef struct sale_client {
    worker *worker;
    const sale_calls *calls;
    hf_sale *sale;
} sale_client;

ALWAYS_INLINE sale_client sale_client_of(worker *w)
{
    return (sale_client){w, w->trial->variant->calls, w->handle};
}

/* Counts an answer other than HF_OK. True if the request is to be made again. */
ALWAYS_INLINE bool must_ask_again(worker *w, hf_status status)
{
    if (status >= HF_TAKEN && status <= HF_OVER_LIMIT) {
        w->tally.refusals++;
        return false;
    }
    w->tally.retries++;
    return status == HF_BUSY || bench_expect_ok(status, "hold");
}

ALWAYS_INLINE bool client_hold(sale_client c, const hf_request *request, hf_hold *out)
{
    hf_status status;
    while ((status = c.calls->hold(c.sale, request, out, NULL)) != HF_OK)
        if (!must_ask_again(c.worker, status))
            return false;
    c.worker->tally.grants++;
    return true;
}

ALWAYS_INLINE void client_confirm(sale_client c, hf_hold_id id)
{
    ledger_expect_ok(c.worker, c.calls->confirm(c.sale, id, HF_ANY_REVISION, NULL), "confirm");
    c.worker->tally.others++;
}

ALWAYS_INLINE void client_release(sale_client c, hf_hold_id id)
{
    ledger_expect_ok(c.worker, c.calls->release(c.sale, id, HF_ANY_REVISION), "release");
    c.worker->tally.others++;
}

ALWAYS_INLINE void client_cancel(sale_client c, hf_hold_id id)
{
    ledger_expect_ok(c.worker, c.calls->cancel(c.sale, id, HF_ANY_REVISION), "cancel");
    c.worker->tally.others++;
}

ALWAYS_INLINE hf_request request_for(const worker *w, const hf_line *lines, uint32_t count)
{
    return (hf_request){
        .buyer = holder_of(w), .ttl_ms = LONG_TTL_MS, .lines = lines, .line_count = count};
}

ALWAYS_INLINE hf_line seat_line(uint32_t seat)
{
    return (hf_line){.kind = HF_LINE_SEAT, .id = seat, .units = 1};
}

/* Creates the trial's sale in `where`, on the selected clock. */
bool sale_open(trial *t, const hall *where, hf_sale_options options);

/* Keeps a granted hold for good, confirming it if `state` is sold, and notes it in the ledger. */
void sale_keep(worker *w, hf_hold_id id, const hf_line *lines, uint32_t count, hf_seat_state state);

/* Compares every seat with the ledgers, and runs the variant's audit. */
void sale_check_seats(trial *t);

/* The steps and hooks of the workloads that hold and release carts. */
typedef struct cart_shape {
    uint32_t units;
    bool pooled;
    bool quota;
    bool buyer_limit;
    bool keys;
    uint32_t held_seats; /* carts ask only for the first so many, which the house holds */
} cart_shape;

bool cart_steps(worker *w, uint32_t count);
extern const workload_hooks cart_hooks;

#endif
