#include "sale/state/thread.h"

thread_state *hfi_thread_join(hf_sale *sale)
{
    const uint32_t number = hfi_thread_number_claim();
    thread_state *known = thread_at(sale, number);
    if (known)
        return known;
    uint32_t end = threads_end(sale);
    while (end <= number && !CAS(&sale->threads_end, &end, number + 1, SEQ_CST, SEQ_CST)) {
    }
    /* thread_cells has one cell to spare, so that the state can start on a pair of cache lines. */
    thread_state *own = heap_item(sale, heap_grow(sale, sale->thread_cells) & ~1U);
    STORE(&sale->threads[number], own, SEQ_CST);
    return own;
}

int64_t hfi_threads_sum(const hf_sale *sale, const _Atomic uint64_t *word)
{
    const ptrdiff_t offset = (const char *)word - (const char *)sale->overflow_state;
    uint64_t sum = 0;
    for (uint32_t i = 0, end = threads_end(sale); i < end; i++) {
        const char *state = (const char *)thread_at(sale, i);
        if (state)
            sum += LOAD((const _Atomic uint64_t *)(state + offset), SEQ_CST);
    }
    return (int64_t)sum;
}

bool hfi_seat_work_stalled(const hf_sale *sale, uint64_t now_ms)
{
    for (uint32_t i = 0, end = threads_end(sale); i < end; i++) {
        const thread_state *state = thread_at(sale, i);
        const uint64_t work = state ? LOAD(&state->seat_work, ACQUIRE) : 0;
        if (work && (i == NO_THREAD_NUMBER || work - 1 + HF_STALL_MS <= now_ms))
            return true;
    }
    return false;
}
