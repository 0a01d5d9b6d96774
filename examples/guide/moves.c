/* A transfer, a merge and a trade, as docs/moves.md tells them. */
#include "theatre.h"

enum {
    ANA = 1,
    BEN,
    CAI
};

static hf_hold buy_pair(hf_sale *sale, uint64_t buyer, uint32_t first)
{
    const hf_line pair[] = {seat(first), seat(first + 1)};
    const hf_request request = {.buyer = buyer, .lines = pair, .line_count = 2};
    hf_hold order;
    EXPECT(hf_sale_buy(sale, &request, &order, NULL) == HF_OK);
    return order;
}

static hf_hold_id holder_of(hf_sale *sale, uint32_t number)
{
    hf_hold_id id;
    EXPECT(hf_sale_seat_holder(sale, number, &id) == HF_OK);
    return id;
}

static void transfer_and_merge(hf_sale *sale)
{
    const hf_hold order = buy_pair(sale, ANA, 4); /* seats 4 and 5 */
    const hf_line one = seat(5);
    const hf_move gift = {.from = order.id,
                          .revision = order.revision,
                          .lines = &one,
                          .line_count = 1,
                          .buyer = BEN,
                          .key = 1};
    hf_hold bens;
    EXPECT(hf_sale_move(sale, &gift, 1, &bens, NULL) == HF_OK && bens.state == HF_HOLD_SOLD);
    EXPECT(holder_of(sale, 4) == order.id && holder_of(sale, 5) == bens.id);
    EXPECT(hf_sale_move(sale, &gift, 1, &bens, NULL) == HF_OK && bens.repeat); /* resent */

    const hf_move back = {.from = bens.id, .revision = bens.revision, .into = order.id};
    hf_hold anas;
    EXPECT(hf_sale_move(sale, &back, 1, &anas, NULL) == HF_OK && anas.line_count == 2);
    EXPECT(hf_sale_inspect(sale, bens.id, &bens, NULL, 0) == HF_GONE);

    /* Ben's key is free again, so only the revision stops a late copy of the gift. */
    EXPECT(hf_sale_move(sale, &gift, 1, &bens, NULL) == HF_CHANGED);
}

static void trade(hf_sale *sale)
{
    const hf_hold bens = buy_pair(sale, BEN, 10);
    const hf_hold cais = buy_pair(sale, CAI, 20);
    const hf_move swap[] = {
        {.from = bens.id, .revision = bens.revision, .buyer = CAI},
        {.from = cais.id, .revision = cais.revision, .buyer = BEN},
    };
    hf_hold received[2];
    EXPECT(hf_sale_move(sale, swap, 2, received, NULL) == HF_OK);
    EXPECT(received[0].buyer == CAI && holder_of(sale, 10) == received[0].id);
}

int main(void)
{
    hf_sale *sale = theatre_open();
    transfer_and_merge(sale);
    trade(sale);
    EXPECT(hf_sale_audit(sale, NULL) == HF_OK);
    hf_sale_destroy(sale);
    return 0;
}
