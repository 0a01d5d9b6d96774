#include "sale/lifecycle/expiry.h"
#include "sale/stock/waiting.h"

hf_status hf_sale_get_stats(hf_sale *sale, hf_sale_stats *out)
{
    if (!sale || !out)
        return HF_INVALID;
    uint64_t total[STATISTICS];
    for (uint32_t i = 0; i < STATISTICS; i++)
        total[i] = (uint64_t)stat_total(sale, (statistic)i);
    const int64_t in_use = holds_counted(sale);
    call c = call_begin(sale);
    const uint64_t due_ms = hfi_next_deadline_ms(&c);
    const uint32_t wait_ms = ms_between(call_now_ms(&c), due_ms);
    *out = (hf_sale_stats){
        .grants = total[STAT_HOLDS] + total[STAT_CHANGES],
        .repeats = total[STAT_REPEATS],
        .retries = total[STAT_RETRIES],
        .refused_taken = total[STAT_TAKEN],
        .refused_sold_out = total[STAT_SOLD_OUT],
        .refused_no_run = total[STAT_NO_RUN],
        .refused_over_limit = total[STAT_OVER_LIMIT],
        .refused_key_conflict = total[STAT_KEY_CONFLICT],
        .refused_busy = total[STAT_BUSY],
        .refused_full = total[STAT_FULL],
        .expiries = total[STAT_EXPIRIES],
        .dropped_notices = total[STAT_DROPPED],
        .records_in_use = in_use < 0                 ? 0
                          : in_use < sale->max_holds ? (uint32_t)in_use
                                                     : sale->max_holds,
        .max_holds = sale->max_holds,
        .next_deadline_ms = due_ms == NEVER_MS ? UINT32_MAX : wait_ms - (wait_ms == UINT32_MAX),
        .bytes_reserved = sale->block_size,
        .general_path_calls = total[STAT_GENERAL_PATH],
        .refused_restricted = total[STAT_RESTRICTED],
        .waiting = sale->waiting ? (uint32_t)LOAD(&sale->waiting->parties, RELAXED) : 0,
    };
    return HF_OK;
}
