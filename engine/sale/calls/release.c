/* Release, cancel and consume. A hold that was never changed is released by the copy of
 * lifecycle/give_back.h that is compiled for its shape (state/shape.h). */
#include "sale/calls/inspect.h"
#include "sale/calls/planner.h"
#include "sale/lifecycle/expiry.h"
#include "sale/lifecycle/give_back.h"
#include "sale/lifecycle/joint.h"

/* A consume leaves only plain words in the seats, so it does not overlap a change. */
static NEVER_INLINE hf_status end_general(hf_sale *sale, hf_hold_id id, uint32_t revision,
                                          ending how)
{
    const record_state from = how == RELEASED ? HELD : SOLD;
    uint32_t attempts = 0;
    if (!sale || !revision)
        return HF_INVALID;
    call c = call_begin(sale);
    if (from == HELD)
        call_count(&c, STAT_GENERAL_PATH);
    for (status seen; find_live_hold(&c, id, &seen);) {
        const record *r = record_of(sale, id);
        if (status_state(seen) != from)
            return from == HELD ? HF_ALREADY_SOLD : HF_NOT_SOLD;
        if (revision_differs(r, seen, revision)) {
            if (status_is_still(r, seen))
                return HF_CHANGED;
        } else if (how == CONSUMED && status_phase(seen) != IDLE) {
            if (!hfi_try_again(&c, &attempts))
                return hfi_refuse(&c, HF_BUSY, NULL, NULL);
        } else if (hfi_end_any(&c, id, seen, how)) {
            return HF_OK;
        }
    }
    return HF_GONE;
}

ALWAYS_INLINE hf_status release_shape(hf_sale *sale, hf_hold_id id, uint32_t revision,
                                      thread_state *own, uint64_t now_ms, shape known)
{
    call c = fast_call(sale, own, now_ms);
    return LIKELY(end_hold_of_shape(&c, id, status_granted(id, HELD, known.code), known))
               ? HF_OK
               : end_general(sale, id, revision, RELEASED);
}

#define FAST_PATH(name, code)                                                                      \
    static NEVER_INLINE hf_status name(hf_sale *sale, hf_hold_id id, uint32_t revision,            \
                                       thread_state *own, uint64_t now_ms)                         \
    {                                                                                              \
        return release_shape(sale, id, revision, own, now_ms, shape_of(code));                     \
    }

FAST_PATH(release_seats, SHAPE_SEATS)
FAST_PATH(release_limited_pair, SHAPE_LIMITED_PAIR)
FAST_PATH(release_small, SHAPE_SMALL)

hf_status hf_sale_release(hf_sale *sale, hf_hold_id id, uint32_t revision)
{
    if (UNLIKELY(!sale || !id_is_possible(sale, id) ||
                 (UNLIKELY(revision != HF_ANY_REVISION) && revision != 1)))
        return end_general(sale, id, revision, RELEASED);
    const uint64_t now_ms = timeline_now_ms(&sale->time); /* goes on only if before the deadline */
    thread_state *own = own_private_state(sale);
    const record *r = record_of(sale, id);
    /* If the hold is held and was never changed, only the bits of its shape are left. */
    const uint64_t shape_bits = status_load(r).bits ^ status_new(word_generation(id), HELD).bits;
    if (UNLIKELY(!own || deadline_ms(deadline_load(r)) <= now_ms))
        return end_general(sale, id, revision, RELEASED);
    switch (__builtin_expect((long)shape_bits, SHAPE_TWO_SEATS << SHAPE_SHIFT)) {
    case SHAPE_ONE_SEAT << SHAPE_SHIFT:
        return release_shape(sale, id, revision, own, now_ms, shape_of(SHAPE_ONE_SEAT));
    case SHAPE_TWO_SEATS << SHAPE_SHIFT:
        return release_shape(sale, id, revision, own, now_ms, shape_of(SHAPE_TWO_SEATS));
    case SHAPE_ONE_POOL << SHAPE_SHIFT:
        return release_shape(sale, id, revision, own, now_ms, shape_of(SHAPE_ONE_POOL));
    case SHAPE_SEATS << SHAPE_SHIFT:
        return release_seats(sale, id, revision, own, now_ms);
    case SHAPE_LIMITED_PAIR << SHAPE_SHIFT:
        return release_limited_pair(sale, id, revision, own, now_ms);
    case SHAPE_SMALL << SHAPE_SHIFT:
        return release_small(sale, id, revision, own, now_ms);
    default:
        return end_general(sale, id, revision, RELEASED);
    }
}

hf_status hf_sale_cancel(hf_sale *sale, hf_hold_id id, uint32_t revision)
{
    return end_general(sale, id, revision, CANCELLED);
}

hf_status hf_sale_consume(hf_sale *sale, hf_hold_id id, uint32_t revision)
{
    if (sale && sale->feed && !LOAD(&sale->feed->has_consumed, SEQ_CST))
        STORE(&sale->feed->has_consumed, true, SEQ_CST);
    return end_general(sale, id, revision, CONSUMED);
}
