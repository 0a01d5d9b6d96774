/* The waiting room: what a poll costs, and what a waiter keeps resident, as the crowd grows. */
#include "driver/machine.h"
#include "driver/picks.h"

#include <holdfast/room.h>

static void *create(const void *options)
{
    hf_room *room = NULL;
    hf_error error;
    if (hf_room_create(options, &room, &error) != HF_OK)
        bench_fail("%s", error.message);
    return room;
}

static void destroy(void *store)
{
    hf_room_destroy(store);
}

static const variant holdfast = {
    .name = HOLDFAST_VARIANT,
    .ours = true,
    .summary = "the waiting room",
    .family = FAMILY_ROOM,
    .create = create,
    .destroy = destroy,
};
REGISTER_VARIANT(holdfast)

typedef struct crowd {
    uint32_t waiters;
    uint32_t polling; /* how many of them, spread evenly through the queue */
} crowd;

static void prepare(trial *t)
{
    const crowd *shape = t->workload->shape;
    const hf_room_options options = {
        .max_visitors = shape->waiters,
        .admit_per_second = 100,
        .waiting_ttl_ms = LONG_TTL_MS,
        .arrival_ttl_ms = LONG_TTL_MS,
        .active_ttl_ms = LONG_TTL_MS,
        .seed = t->seed,
        .clock = clock_for_engine(),
    };
    picks_draw(t, shape->polling, 0);
    const double before = machine_memory_use().resident;
    if (!trial_create_store(t, &options, 0))
        return;
    hf_visit visit;
    for (uint32_t visitor = 1; visitor <= shape->waiters; visitor++)
        if (!bench_expect_ok(hf_room_join(t->store, visitor, &visit), "hf_room_join"))
            return;
    trial_add_figure(t, "bytes_a_waiter",
                     (machine_memory_use().resident - before) / shape->waiters);
}

static bool poll_at_random(worker *w, uint32_t count)
{
    const crowd shape = *(const crowd *)w->trial->workload->shape;
    const uint32_t stride = shape.waiters / shape.polling;
    hf_visit visit;
    w->counts.others += count;
    for (; count; count--) {
        const uint32_t visitor = next_pick(w) * stride + 1;
        const hf_status status = hf_room_poll(w->handle, visitor, &visit);
        if (UNLIKELY(status != HF_OK || visit.position > visitor))
            return bench_fail("mismatch: visitor %u lost its place (%s)", visitor,
                              hf_status_name(status));
    }
    return true;
}

static void check(trial *t)
{
    const crowd *shape = t->workload->shape;
    hf_room_stats stats = {0};
    hf_error error = {0};
    bench_expect_ok(hf_room_get_stats(t->store, &stats), "hf_room_get_stats");
    if (stats.waiting + stats.active != shape->waiters)
        bench_fail("mismatch: %u visitors have places, of %u who joined",
                   stats.waiting + stats.active, shape->waiters);
    if (hf_room_audit(t->store, &error) != HF_OK)
        bench_fail("mismatch in the audit: %s", error.message);
}

static const workload_hooks hooks = {prepare, NULL, check};

/* The last two take the size of the processor's caches out of the comparison. */
static const workload workloads[] = {
    {"poll-100k", "any of 100,000 waiters asks for its position", &hooks, poll_at_random,
     &(const crowd){100000, 100000}, .every_call_is_useful = true, .extra = true},
    {"poll-1m", "any of 1,000,000 waiters asks for its position", &hooks, poll_at_random,
     &(const crowd){1000000, 1000000}, .compare_with = "poll-100k", .every_call_is_useful = true,
     .extra = true},
    {"poll-100k-cached", "the same 1,000 of 100,000 waiters keep asking", &hooks, poll_at_random,
     &(const crowd){100000, 1000}, .every_call_is_useful = true, .extra = true},
    {"poll-1m-cached", "the same 1,000 of 1,000,000 waiters keep asking", &hooks, poll_at_random,
     &(const crowd){1000000, 1000}, .compare_with = "poll-100k-cached",
     .every_call_is_useful = true, .extra = true},
};

const suite room_suite = {"room", FAMILY_ROOM, workloads, COUNT_OF(workloads)};
