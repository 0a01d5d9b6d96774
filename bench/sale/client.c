#include "sale/client.h"

#include "driver/host_work.h"

#include <stdlib.h>

static const sale_calls *real_calls(const worker *w)
{
    return w->trial->variant->calls;
}

static hf_status then_work(const worker *w, hf_status status)
{
    host_work(w->host_loops);
    return status;
}

static hf_status hold(hf_sale *handle, const hf_request *request, hf_hold *out, hf_refusal *why)
{
    const worker *w = (worker *)handle;
    return then_work(w, real_calls(w)->hold(w->handle, request, out, why));
}

static hf_status confirm(hf_sale *handle, hf_hold_id id, uint32_t revision, hf_hold *out)
{
    const worker *w = (worker *)handle;
    return then_work(w, real_calls(w)->confirm(w->handle, id, revision, out));
}

static hf_status release(hf_sale *handle, hf_hold_id id, uint32_t revision)
{
    const worker *w = (worker *)handle;
    return then_work(w, real_calls(w)->release(w->handle, id, revision));
}

static hf_status cancel(hf_sale *handle, hf_hold_id id, uint32_t revision)
{
    const worker *w = (worker *)handle;
    return then_work(w, real_calls(w)->cancel(w->handle, id, revision));
}

const sale_calls sale_calls_with_host_work = {
    .hold = hold, .confirm = confirm, .release = release, .cancel = cancel};

const uint8_t mixed_parties[] = {1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 3, 3, 3, 4, 4, 4, 4, 5, 6, 8};

hf_sale *sale_create(const hf_sale_options *options)
{
    hf_sale *sale = NULL;
    hf_error error;
    if (hf_sale_create(options, &sale, &error) != HF_OK)
        bench_fail("%s", error.message);
    return sale;
}

void sale_audit(hf_sale *sale)
{
    hf_error error = {0};
    if (sale && hf_sale_audit(sale, &error) != HF_OK)
        bench_fail("mismatch in the audit: %s", error.message);
}

bool sale_open(trial *t, const bench_venue *where, hf_sale_options options)
{
    options.venue = where->venue;
    options.clock = clock_for_engine();
    return trial_create_store(t, &options, where->seats);
}

void sale_keep(worker *w, hf_hold_id id, const hf_line *lines, uint32_t count, hf_seat_state state)
{
    if (state == HF_SEAT_SOLD)
        client_confirm(sale_client_of(w), id);
    for (uint32_t i = 0; i < count; i++) {
        w->units += lines[i].units;
        if (lines[i].kind == HF_LINE_SEAT)
            expect_seat(w, lines[i].id, state);
    }
}

void sale_check_seats(trial *t)
{
    const sale_calls *calls = t->variant->calls;
    hf_sale *sale = t->main_worker->handle;
    uint8_t *states = bench_allocate(t->seats, sizeof *states);
    if (bench_expect_ok(calls->seat_states(sale, 0, t->seats, states), "seat_states"))
        check_expected_seats(t, states, NULL);
    free(states);
    hf_error error = {0};
    if (calls->audit && calls->audit(sale, &error) != HF_OK)
        bench_fail("mismatch in the audit: %s", error.message);
}
