/* The calls that ask for expiry: sweep, and take_expired. */
#include "sale/feed/writer.h"
#include "sale/lifecycle/expiry.h"
#include "sale/stock/notices.h"

size_t hf_sale_sweep(hf_sale *sale, size_t most)
{
    if (!sale || !most)
        return 0;
    call c = call_begin(sale);
    return expire_due(&c, ALL_HOLDS, most);
}

static hf_status take_notice(call *c, hf_hold *out, hf_line *lines, uint32_t room)
{
    if (!c->sale->feed)
        return hfi_notice_take(c, out, lines, room);
    feed_writer *writer = hfi_feed_announce(c->sale, LOG_NOTICE_GONE, 0);
    if (!writer)
        return HF_BEHIND;
    const hf_status answer = hfi_notice_take(c, out, lines, room);
    hfi_feed_report(writer, answer == HF_OK, answer == HF_OK ? out->id : 0, 0);
    return answer;
}

hf_status hf_sale_take_expired(hf_sale *sale, hf_hold *out, hf_line *lines, uint32_t room)
{
    if (!sale || !out)
        return HF_INVALID;
    call c = call_begin(sale);
    /* It expires one hold at a time, so that it causes no notice to be dropped. */
    for (bool more_are_due = true;; more_are_due = expire_due(&c, ALL_HOLDS, 1)) {
        const hf_status answer = take_notice(&c, out, lines, room);
        if (answer != HF_NOT_FOUND || !more_are_due)
            return answer;
    }
}
