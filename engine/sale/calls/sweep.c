/* The calls that ask for expiry: sweep, and take_expired. */
#include "sale/lifecycle/expiry.h"
#include "sale/stock/notices.h"

size_t hf_sale_sweep(hf_sale *sale, size_t most)
{
    if (!sale || !most)
        return 0;
    call c = call_begin(sale);
    return expire_due(&c, ALL_HOLDS, most);
}

hf_status hf_sale_take_expired(hf_sale *sale, hf_hold *out, hf_line *lines, uint32_t room)
{
    if (!sale || !out)
        return HF_INVALID;
    call c = call_begin(sale);
    /* It expires one hold at a time, so that it causes no notice to be dropped. */
    for (bool more_are_due = true;; more_are_due = expire_due(&c, ALL_HOLDS, 1)) {
        const hf_status answer = hfi_notice_take(&c, out, lines, room);
        if (answer != HF_NOT_FOUND || !more_are_due)
            return answer;
    }
}
