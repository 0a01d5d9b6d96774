/* The least that a sequential engine must do for a cart of seats with no key and no limits: check
 * the seats, write them, and move a counter. It stands in for least.c wherever that is enough.
 *
 * It is a floor and no product: it keeps no records and checks no arguments. */
#include "sale/rivals/guarded.h"

#include <stdlib.h>

/* A seat is its deadline, which is 0 if free and SOLD if sold, and its hold's serial number. */
#define SERIAL_BITS 24
#define SERIAL_MASK ((UINT64_C(1) << SERIAL_BITS) - 1)
#define SOLD (UINT64_MAX >> SERIAL_BITS)

typedef struct seats_sale {
    guard guard;
    uint32_t serial;
    uint32_t taken;
    alignas(CACHE_LINE) uint64_t seats[];
} seats_sale;

typedef struct seats_call {
    uint32_t first, count;
    uint64_t serial; /* a hold's result, and the others' argument */
    uint64_t now_ms;
    uint32_t ttl_ms;
    hold_verb verb;
} seats_call;

static inline hf_status hold_alone(void *store, void *argument)
{
    seats_sale *sale = store;
    seats_call *call = argument;
    uint64_t *seats = &sale->seats[call->first];
    uint32_t newly_taken = 0;
    for (uint32_t i = 0; i < call->count; i++) {
        if (seats[i] >> SERIAL_BITS > call->now_ms)
            return HF_TAKEN;
        newly_taken += !seats[i];
    }
    call->serial = ++sale->serial & SERIAL_MASK;
    for (uint32_t i = 0; i < call->count; i++)
        seats[i] = (call->now_ms + call->ttl_ms) << SERIAL_BITS | call->serial;
    sale->taken += newly_taken;
    return HF_OK;
}

static inline hf_status apply_verb_alone(void *store, void *argument)
{
    seats_sale *sale = store;
    const seats_call *call = argument;
    uint64_t *seats = &sale->seats[call->first];
    const uint64_t deadline_ms = seats[0] >> SERIAL_BITS;
    if ((seats[0] & SERIAL_MASK) != call->serial || deadline_ms <= call->now_ms)
        return HF_GONE;
    if (!verb_applies(call->verb, deadline_ms == SOLD))
        return deadline_ms <= clock_now_ms() ? HF_GONE : verb_answer_unchanged(call->verb);
    const bool sells = call->verb == HOLD_CONFIRM;
    for (uint32_t i = 0; i < call->count; i++)
        seats[i] = sells ? SOLD << SERIAL_BITS | call->serial : 0;
    sale->taken -= sells ? 0 : call->count;
    return HF_OK;
}

/* Carts are adjacent seats, so an id can name them all: first:32 | count:8 | serial:24. */
ALWAYS_INLINE hf_status hold(void *handle, guard_kind kind, const hf_request *request, hf_hold *out)
{
    const seats_sale *sale = guard_store(handle, kind);
    seats_call call = {
        .first = request->lines[0].id, .count = request->line_count, .ttl_ms = request->ttl_ms};
    if (kind != GUARD_WRITER)
        prefetch_for_write(&sale->seats[call.first]);
    call.now_ms = clock_now_ms();
    const hf_status status = guard_run(handle, kind, hold_alone, &call, sizeof call);
    if (status == HF_OK)
        out->id = (uint64_t)call.first << 32 | (uint64_t)call.count << SERIAL_BITS | call.serial;
    return status;
}

/* A cancel that succeeds does not depend on the time, so it reads no clock. */
ALWAYS_INLINE hf_status apply_verb(void *handle, guard_kind kind, hf_hold_id id, uint32_t revision,
                                   hold_verb verb)
{
    (void)revision;
    seats_call call = {.first = (uint32_t)(id >> 32),
                       .count = (uint8_t)(id >> SERIAL_BITS),
                       .serial = id & SERIAL_MASK,
                       .now_ms = verb == HOLD_CANCEL ? 0 : clock_now_ms(),
                       .verb = verb};
    return guard_run(handle, kind, apply_verb_alone, &call, sizeof call);
}

static hf_seat_state seat_state(const void *store, uint32_t seat, uint64_t now_ms)
{
    const uint64_t deadline_ms = ((const seats_sale *)store)->seats[seat] >> SERIAL_BITS;
    return deadline_ms == SOLD ? HF_SEAT_SOLD : deadline_ms > now_ms ? HF_SEAT_HELD : HF_SEAT_FREE;
}

static hf_status read_count(void *store, hf_scope scope, uint32_t id, hf_count *out)
{
    (void)id;
    *out = (hf_count){.held = ((const seats_sale *)store)->taken};
    return scope == HF_SCOPE_SALE ? HF_OK : HF_INVALID;
}

static void *create(const hf_sale_options *options)
{
    hf_venue_info info = {0};
    hf_venue_get_info(options->venue, &info);
    return bench_allocate(1, sizeof(seats_sale) + info.seats * sizeof(uint64_t));
}

static void destroy(void *store)
{
    free(store);
}

#define DEFINE_LEAST(suffix, kind, how)                                                            \
    DEFINE_GUARDED_SALE(suffix, kind, "least-" #suffix, "the least that the workload needs, " how, \
                        FEATURE_EXPIRY)
FOR_EACH_GUARD(DEFINE_LEAST)
