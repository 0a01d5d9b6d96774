/* The calls on single seats: reading their states, blocking and unblocking. */
#include "sale/feed/writer.h"
#include "sale/lifecycle/occupancy.h"
#include "sale/stock/totals.h"

hf_status hf_sale_seat_states(const hf_sale *sale, uint32_t first, uint32_t count, uint8_t *states)
{
    if (!sale || (!states && count) || first > sale->seat_count || count > sale->seat_count - first)
        return HF_INVALID;
    const uint64_t now_ms = sale_now_ms(sale);
    const _Atomic uint64_t *seats = sale->seats + first;
    uint64_t known = SEAT_FREE;
    hf_seat_state state = HF_SEAT_FREE;
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t word = LOAD(&seats[i], ACQUIRE);
        /* A move's mark may stand for different holds in different seats. */
        if (word != known || word_kind(word) == LEAVING) {
            known = word;
            state = hfi_seat_state(sale, first + i, &known, now_ms);
        }
        states[i] = (uint8_t)state;
    }
    return HF_OK;
}

/* Blocks or unblocks a seat that has the word `from`. HF_BUSY if it has another by now. */
static hf_status swap_block(call *c, uint32_t seat, uint64_t from, bool blocks)
{
    hf_sale *sale = c->sale;
    feed_writer *writer = sale->feed ? hfi_feed_announce(sale, LOG_SEAT, seat) : NULL;
    if (sale->feed && !writer)
        return HF_BEHIND;
    const uint64_t to = !blocks ? SEAT_FREE : SEAT_BLOCKED + (writer ? feed_call_number(sale) : 0);
    const uint64_t outer = seat_work_begin(c);
    const bool swapped = seat_replace(sale, seat, from, to);
    seat_work_end(c, outer);
    if (writer)
        hfi_feed_report(writer, swapped, seat, to);
    if (!swapped)
        return HF_BUSY;
    count_block(sale, seat, blocks ? 1 : -1);
    return HF_OK;
}

hf_status hf_sale_block(hf_sale *sale, uint32_t seat)
{
    if (!sale || seat >= sale->seat_count)
        return HF_INVALID;
    call c = call_begin(sale);
    hf_status answer = HF_BUSY;
    for (uint64_t word; answer == HF_BUSY; answer = swap_block(&c, seat, word, true))
        if (!seat_is_free(&c, seat, &word))
            return word_is_blocked(word) || word_is_blocked(hfi_settled_word(sale, seat))
                       ? HF_OK
                       : HF_TAKEN;
    return answer;
}

hf_status hf_sale_unblock(hf_sale *sale, uint32_t seat)
{
    if (!sale || seat >= sale->seat_count)
        return HF_INVALID;
    call c = call_begin(sale);
    const uint64_t word = hfi_settled_word(sale, seat);
    if (!word_is_blocked(word))
        return HF_OK;
    const hf_status answer = swap_block(&c, seat, word, false);
    /* If the word has changed, an overlapping call has unblocked the seat. */
    return answer == HF_BUSY ? HF_OK : answer;
}
