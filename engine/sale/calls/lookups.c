/* Finding holds: all of them, a buyer's, and a seat's. */
#include "sale/buyers/buyers.h"
#include "sale/lifecycle/expiry.h"
#include "sale/lifecycle/occupancy.h"

/* The live hold in a record, or 0. With `buyer`, only if it is that buyer's. */
static hf_hold_id hold_in(call *c, uint32_t index, const uint64_t *buyer)
{
    const record *r = &c->sale->records[index];
    const status seen = status_load(r);
    /* A member of a joint may be live though its own status is still PENDING. */
    if (!status_is_live(seen) && !(seen.bits & STATUS_JOINT))
        return 0;
    const hf_hold_id id = record_id(r, seen, index);
    if (buyer && LOAD(&r->body.buyer, ACQUIRE) != *buyer)
        return 0;
    return status_is_live(expire_if_due(c, id)) ? id : 0;
}

static hf_status next_in_records(call *c, const uint64_t *buyer, uint64_t *cursor, hf_hold_id *id)
{
    for (uint64_t i = *cursor, end = records_end(c->sale); i < end; i++) {
        const hf_hold_id found = hold_in(c, (uint32_t)i, buyer);
        if (found) {
            *id = found;
            *cursor = i + 1;
            return HF_OK;
        }
    }
    return HF_NOT_FOUND;
}

hf_status hf_sale_next_hold(hf_sale *sale, uint64_t *cursor, hf_hold_id *id)
{
    if (!sale || !cursor || !id)
        return HF_INVALID;
    call c = call_begin(sale);
    return next_in_records(&c, NULL, cursor, id);
}

/* A hold is in the buyer's own entry or in the buyer's set, and never passes from one to the other.
 * They are met in the order of their records, which a save and a load keep. */
static hf_status next_in_index(call *c, uint64_t buyer, uint64_t *cursor, hf_hold_id *id)
{
    const hf_hold_id at_home = hfi_lookup(c->sale, buyer, 0).value.id;
    for (uint64_t next = *cursor; next < c->sale->max_holds;) {
        uint32_t index = hfi_buyer_holds_next(c->sale, buyer, (uint32_t)next);
        if (at_home && word_index(at_home) >= next && word_index(at_home) < index)
            index = word_index(at_home);
        if (index == NO_RECORD)
            break;
        const hf_hold_id found = hold_in(c, index, &buyer);
        next = (uint64_t)index + 1;
        if (found) {
            *id = found;
            *cursor = next;
            return HF_OK;
        }
    }
    return HF_NOT_FOUND;
}

hf_status hf_sale_next_hold_of(hf_sale *sale, uint64_t buyer, uint64_t *cursor, hf_hold_id *id)
{
    if (!sale || !cursor || !id)
        return HF_INVALID;
    call c = call_begin(sale);
    return sale->by_buyer ? next_in_index(&c, buyer, cursor, id)
                          : next_in_records(&c, &buyer, cursor, id);
}

hf_status hf_sale_seat_holder(hf_sale *sale, uint32_t seat, hf_hold_id *id)
{
    if (!sale || seat >= sale->seat_count || !id)
        return HF_INVALID;
    call c = call_begin(sale);
    uint64_t word;
    occupant found;
    do {
        word = LOAD(&sale->seats[seat], SEQ_CST);
        found = hfi_occupant(&c, seat, word);
    } while (LOAD(&sale->seats[seat], SEQ_CST) != word);
    if (!found.holder)
        return HF_NOT_FOUND;
    *id = found.holder;
    return HF_OK;
}
