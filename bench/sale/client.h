/* A worker's calls on a sale variant, counted and checked. */
#ifndef BENCH_SALE_CLIENT_H
#define BENCH_SALE_CLIENT_H

#include "driver/expected.h"
#include "driver/venues.h"
#include "sale/calls.h"

/* A local copy of what each call needs, which the compiler can keep in registers. */
typedef struct sale_client {
    worker *worker;
    const sale_calls *calls;
    hf_sale *sale;
} sale_client;

/* The timed calls, taking a worker as their sale. Each makes that worker's real call, then does the
 * host's work. */
extern const sale_calls sale_calls_with_host_work;

ALWAYS_INLINE sale_client sale_client_of(worker *w)
{
    if (UNLIKELY(w->host_loops))
        return (sale_client){w, &sale_calls_with_host_work, (hf_sale *)w};
    return (sale_client){w, w->trial->variant->calls, w->handle};
}

/* Counts an answer other than HF_OK. True if the request is to be made again. */
ALWAYS_INLINE bool must_ask_again(worker *w, hf_status status)
{
    if (status >= HF_TAKEN && status <= HF_OVER_LIMIT) {
        w->counts.refusals++;
        return false;
    }
    w->counts.retries++;
    return status == HF_BUSY || bench_expect_ok(status, "hold");
}

ALWAYS_INLINE bool client_hold(sale_client c, const hf_request *request, hf_hold *out)
{
    hf_status status;
    while ((status = c.calls->hold(c.sale, request, out, NULL)) != HF_OK)
        if (!must_ask_again(c.worker, status))
            return false;
    c.worker->counts.grants++;
    return true;
}

ALWAYS_INLINE void client_confirm(sale_client c, hf_hold_id id)
{
    expect_accepted(c.worker, c.calls->confirm(c.sale, id, HF_ANY_REVISION, NULL), "confirm");
    c.worker->counts.others++;
}

ALWAYS_INLINE void client_release(sale_client c, hf_hold_id id)
{
    expect_accepted(c.worker, c.calls->release(c.sale, id, HF_ANY_REVISION), "release");
    c.worker->counts.others++;
}

ALWAYS_INLINE void client_cancel(sale_client c, hf_hold_id id)
{
    expect_accepted(c.worker, c.calls->cancel(c.sale, id, HF_ANY_REVISION), "cancel");
    c.worker->counts.others++;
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

ALWAYS_INLINE hf_line pool_line(uint32_t pool, uint32_t units)
{
    return (hf_line){.kind = HF_LINE_POOL, .id = pool, .units = units};
}

/* The sizes of the parties that come to a show, each as often as it comes. */
enum {
    MIXED_PARTIES = 20
};
extern const uint8_t mixed_parties[MIXED_PARTIES];

/* For a sale that is not the trial's store. NULL if it fails the benchmark. */
hf_sale *sale_create(const hf_sale_options *options);
void sale_audit(hf_sale *sale);

/* Creates the trial's sale in `where`, on the selected clock. */
bool sale_open(trial *t, const bench_venue *where, hf_sale_options options);

/* Keeps a granted hold to the end of the run, confirming it if `state` is sold, and records it
 * for the check. */
void sale_keep(worker *w, hf_hold_id id, const hf_line *lines, uint32_t count, hf_seat_state state);

/* Compares every seat with what the workers recorded, and runs the variant's audit. */
void sale_check_seats(trial *t);

#endif
