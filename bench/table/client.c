#include "table/client.h"

#include "driver/host_work.h"

static const table_calls *real_calls(const worker *w)
{
    return w->trial->variant->calls;
}

static hf_status then_work(const worker *w, hf_status status)
{
    host_work(w->host_loops);
    return status;
}

static hf_status claim(hf_table *handle, uint32_t seat, uint64_t holder, uint32_t ttl_ms)
{
    const worker *w = (worker *)handle;
    return then_work(w, real_calls(w)->claim(w->handle, seat, holder, ttl_ms));
}

static hf_status confirm(hf_table *handle, uint32_t seat, uint64_t holder, bool *repeat)
{
    const worker *w = (worker *)handle;
    return then_work(w, real_calls(w)->confirm(w->handle, seat, holder, repeat));
}

static hf_status release(hf_table *handle, uint32_t seat, uint64_t holder)
{
    const worker *w = (worker *)handle;
    return then_work(w, real_calls(w)->release(w->handle, seat, holder));
}

static hf_status cancel(hf_table *handle, uint32_t seat, uint64_t holder)
{
    const worker *w = (worker *)handle;
    return then_work(w, real_calls(w)->cancel(w->handle, seat, holder));
}

static hf_status peek(hf_table *handle, uint32_t seat, hf_seat *out)
{
    const worker *w = (worker *)handle;
    return then_work(w, real_calls(w)->peek(w->handle, seat, out));
}

const table_calls table_calls_with_host_work = {
    .claim = claim, .confirm = confirm, .release = release, .cancel = cancel, .peek = peek};
