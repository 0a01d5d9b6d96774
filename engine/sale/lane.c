#include "sale/lane.h"

#include <pthread.h>

#ifdef HOLDFAST_SCHEDULED
static void claim_lane_number(void)
{
}
#else
_Thread_local uint32_t hfi_lane_number;

static _Atomic bool number_taken[PRIVATE_LANES + 1];
static _Atomic uint32_t numbers_free;
static pthread_key_t exit_key;

static void return_lane_number(void *taken)
{
    hfi_lane_number = SHARED_LANE;
    /* Releases the lanes to the next thread with this number. */
    STORE((_Atomic bool *)taken, false, RELEASE);
    ADD(&numbers_free, 1, RELAXED);
}

/* glibc allocates when a thread first sets a key past its 32nd. A process that has used that many
 * before it loads the library gets no private lanes, and so keeps the promise of no allocation. */
__attribute__((constructor)) static void make_exit_key(void)
{
    if (pthread_key_create(&exit_key, return_lane_number) == 0 && exit_key < 32)
        STORE(&numbers_free, PRIVATE_LANES, RELEASE);
}

static void claim_lane_number(void)
{
    if (hfi_lane_number != SHARED_LANE || LOAD(&numbers_free, ACQUIRE) == 0)
        return;
    for (uint32_t number = 1; number <= PRIVATE_LANES; number++) {
        _Atomic bool *taken = &number_taken[number];
        if (LOAD(taken, RELAXED) || SWAP(taken, true, ACQUIRE))
            continue;
        SUB(&numbers_free, 1, RELAXED);
        hfi_lane_number = number;
        if (pthread_setspecific(exit_key, (void *)taken) != 0)
            return_lane_number((void *)taken);
        return;
    }
}
#endif

lane *hfi_lane_join(hf_sale *sale)
{
    claim_lane_number();
    const uint32_t number = own_lane_number();
    lane *own = lane_at(sale, number);
    if (own->mode == LANE_UNUSED) {
        uint32_t used = LOAD(&sale->lanes_used, SEQ_CST);
        while (used <= number && !CAS(&sale->lanes_used, &used, number + 1, SEQ_CST, SEQ_CST)) {
        }
        own->mode = LANE_PRIVATE;
    }
    return own;
}

bool hfi_lanes_stalled(const hf_sale *sale, uint64_t now_ms)
{
    for (uint32_t i = 0, used = LOAD(&sale->lanes_used, SEQ_CST); i < used; i++) {
        const uint64_t busy = LOAD(&lane_at(sale, i)->busy, ACQUIRE);
        if (busy && (i == SHARED_LANE || busy - 1 + HF_STALL_MS <= now_ms))
            return true;
    }
    return false;
}

int64_t hfi_lanes_sum(const hf_sale *sale, const _Atomic uint64_t *word)
{
    const size_t stride = sale->lane_size / sizeof *word;
    uint64_t sum = 0;
    for (uint32_t i = 0, used = LOAD(&sale->lanes_used, SEQ_CST); i < used; i++)
        sum += LOAD(&word[i * stride], SEQ_CST);
    return (int64_t)sum;
}
