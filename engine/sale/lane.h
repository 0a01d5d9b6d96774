/* A call in progress, and the lane that its thread writes to.
 *
 * A thread gets a number at its first call and returns it when it exits. With it comes one lane in
 * every sale, so counting needs no atomic instruction and shares no cache line. Threads past
 * PRIVATE_LANES all add atomically to one shared lane. */
#ifndef HOLDFAST_SALE_LANE_H
#define HOLDFAST_SALE_LANE_H

#include "sale/state.h"

#define UNREAD_MS UINT64_MAX

typedef struct call {
    hf_sale *sale;
    lane *lane;
    bool alone;       /* the lane is private */
    uint64_t now_ms;  /* read on first need */
    size_t expired;   /* holds that this call has expired */
    uint64_t key_tag; /* of the request's key, or 0; see keys.c */
    bool key_announced;
    uint64_t busy; /* what the lane says; see lane_begin */
} call;

#ifdef HOLDFAST_SCHEDULED
/* The tests define this. From 64 up, it asks for the shared lane. */
uint32_t hfi_schedule_thread(void);

static inline uint32_t own_lane_number(void)
{
    return hfi_schedule_thread() < 64 ? hfi_schedule_thread() + 1 : SHARED_LANE;
}
#else
#ifdef __GLIBC__
/* One load, where the general model calls a function that may allocate. */
__attribute__((tls_model("initial-exec")))
#endif
extern _Thread_local uint32_t hfi_lane_number;

/* SHARED_LANE also before the thread's first call. */
static inline uint32_t own_lane_number(void)
{
    return hfi_lane_number;
}
#endif

static inline lane *lane_at(const hf_sale *sale, uint32_t number)
{
    return (lane *)(sale->lanes + number * sale->lane_size);
}

lane *hfi_lane_join(hf_sale *sale);

ALWAYS_INLINE call call_begin(hf_sale *sale)
{
    lane *own = lane_at(sale, own_lane_number());
    if (UNLIKELY(own->mode != LANE_PRIVATE))
        own = hfi_lane_join(sale);
    return (call){
        .sale = sale, .lane = own, .alone = own->mode == LANE_PRIVATE, .now_ms = UNREAD_MS};
}

ALWAYS_INLINE call call_on_private_lane(hf_sale *sale, lane *own)
{
    return (call){.sale = sale, .lane = own, .alone = true, .now_ms = UNREAD_MS};
}

/* For handing a call to a function that is not inlined, so that the original stays in registers. */
#define COPY_OF(c) ((const call[]){*(c)})

/* Below NEVER_MS, so that nothing that never lapses is ever due. */
ALWAYS_INLINE uint64_t sale_now_ms(const hf_sale *sale)
{
    const uint64_t now_ms = timeline_now_ms(&sale->time);
    return LIKELY(now_ms < NEVER_MS) ? now_ms : NEVER_MS - 1;
}

ALWAYS_INLINE uint64_t call_now_ms(call *c)
{
    if (c->now_ms == UNREAD_MS)
        c->now_ms = sale_now_ms(c->sale);
    return c->now_ms;
}

ALWAYS_INLINE void lane_add(const call *c, _Atomic uint64_t *word, int64_t amount)
{
    if (LIKELY(c->alone))
        add_alone(word, (uint64_t)amount);
    else
        ADD(word, (uint64_t)amount, RELAXED);
}

ALWAYS_INLINE void call_count(const call *c, statistic what)
{
    lane_add(c, &c->lane->stats[what], 1);
}

/* Says, until lane_end, that seat words or their index may be untidy on this thread's account: in
 * a private lane since when, in the shared one by how many. Pairs nest. */
ALWAYS_INLINE uint64_t lane_begin(call *c)
{
    if (!c->alone)
        return ADD(&c->lane->busy, 1, RELAXED);
    const uint64_t outer = c->busy;
    c->busy = call_now_ms(c) + 1;
    STORE(&c->lane->busy, c->busy, RELAXED);
    return outer;
}

ALWAYS_INLINE void lane_end(call *c, uint64_t outer)
{
    c->busy = outer;
    if (c->alone)
        STORE(&c->lane->busy, outer, RELEASE);
    else
        SUB(&c->lane->busy, 1, RELEASE);
}

/* Whether some thread may have been between lane_begin and lane_end for HF_STALL_MS. */
bool hfi_lanes_stalled(const hf_sale *sale, uint64_t now_ms);

/* The sum over all lanes of the word that lies at `word` in the shared lane. */
int64_t hfi_lanes_sum(const hf_sale *sale, const _Atomic uint64_t *word);

static inline int64_t stat_total(const hf_sale *sale, statistic what)
{
    return hfi_lanes_sum(sale, &lane_at(sale, SHARED_LANE)->stats[what]);
}

#endif
