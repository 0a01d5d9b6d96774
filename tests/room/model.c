#include "model.h"

#include <string.h>

static uint64_t most_saved(const model *m)
{
    return m->options.burst > m->stats.batch ? m->options.burst : m->stats.batch;
}

static void spill(model *m)
{
    if (m->credit >= most_saved(m) * 1000) {
        m->turns = most_saved(m);
        m->credit = m->turns * 1000;
    }
}

static bool can_admit(const model *m)
{
    return !m->stats.paused && m->stats.active < m->stats.max_active && m->stats.waiting;
}

static void take_out(model *m, model_visitor *v)
{
    --*(v->admitted ? &m->stats.active : &m->stats.waiting);
    memmove(v, v + 1, (size_t)(m->visitors + --m->count - v) * sizeof *v);
}

static void admit(model *m)
{
    while (m->credit >= (m->turns + m->stats.batch) * 1000)
        m->turns += m->stats.batch;
    for (model_visitor *v = m->visitors; m->turns && can_admit(m); v++) {
        if (v->admitted)
            continue;
        *v = (model_visitor){v->id, m->now_ms + m->options.arrival_ttl_ms, true};
        m->turns--;
        m->credit -= 1000;
        m->stats.waiting--;
        m->stats.active++;
        m->stats.admitted++;
    }
    if (!can_admit(m))
        spill(m);
}

void model_start(model *m, const hf_room_options *options)
{
    m->options = *options;
    m->now_ms = m->count = 0;
    m->stats = (hf_room_stats){
        .admit_per_second = options->admit_per_second,
        .batch = options->batch ? options->batch : 1,
        .max_active = options->max_active ? options->max_active : HF_ROOM_NO_CAP,
    };
    m->credit = UINT64_MAX;
    spill(m);
}

void model_catch_up(model *m, uint64_t now_ms)
{
    m->credit += (now_ms - m->now_ms) * m->stats.admit_per_second;
    m->now_ms = now_ms;
    if (!can_admit(m))
        spill(m);
    for (uint32_t i = m->count; i--;) {
        model_visitor *v = &m->visitors[i];
        if (v->deadline_ms <= now_ms) {
            ++*(v->admitted ? &m->stats.lapsed_admitted : &m->stats.lapsed_waiting);
            take_out(m, v);
        }
    }
    admit(m);
}

hf_status model_poll(model *m, uint64_t id, hf_visit *out)
{
    uint32_t position = 0;
    for (model_visitor *v = m->visitors; v < m->visitors + m->count; v++) {
        position += !v->admitted;
        if (v->id != id)
            continue;
        uint32_t ttl_ms = v->admitted ? m->options.active_ttl_ms : m->options.waiting_ttl_ms;
        v->deadline_ms = m->now_ms + ttl_ms;
        if (!v->admitted && ttl_ms > m->options.arrival_ttl_ms)
            ttl_ms = m->options.arrival_ttl_ms;
        *out = (hf_visit){.state = v->admitted ? HF_VISIT_ADMITTED : HF_VISIT_WAITING,
                          .position = v->admitted ? 0 : position,
                          .ms_left = ttl_ms};
        return HF_OK;
    }
    return HF_GONE;
}

hf_status model_join(model *m, uint64_t id, hf_visit *out)
{
    if (model_poll(m, id, out) == HF_OK) {
        out->repeat = true;
        return HF_OK;
    }
    if (m->count == m->options.max_visitors) {
        m->stats.refused_full++;
        return HF_FULL;
    }
    m->visitors[m->count++] = (model_visitor){.id = id};
    m->stats.waiting++;
    m->stats.joined++;
    admit(m);
    return model_poll(m, id, out);
}

hf_status model_leave(model *m, uint64_t id)
{
    for (model_visitor *v = m->visitors; v < m->visitors + m->count; v++) {
        if (v->id == id) {
            take_out(m, v);
            m->stats.left++;
            return HF_OK;
        }
    }
    return HF_GONE;
}

void model_set_rate(model *m, uint32_t admit_per_second, uint32_t batch)
{
    m->stats.admit_per_second = admit_per_second;
    m->stats.batch = batch;
    spill(m);
}
