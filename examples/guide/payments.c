/* Taking payment in either order, and each way in which that goes wrong. */
#include "theatre.h"

typedef enum verdict {
    UNDECIDED,
    ISSUE_TICKETS,
    REFUND,
} verdict;

/* What the host stores when the buyer goes to pay. */
typedef struct order {
    hf_hold hold;
    hf_line lines[2]; /* as granted, so a best-available line is here as its seats */
} order;

/* Stands for a table in the host's database, keyed by the payment's id. */
static verdict ledger[16];

static hf_status buy_again(hf_sale *sale, order *o)
{
    const hf_request request = {
        .buyer = o->hold.buyer, .lines = o->lines, .line_count = o->hold.line_count};
    hf_status status;
    do
        status = hf_sale_buy(sale, &request, &o->hold, NULL);
    while (status == HF_BUSY);
    return status;
}

static verdict on_payment(hf_sale *sale, order *o, unsigned payment)
{
    if (ledger[payment] != UNDECIDED)
        return ledger[payment];
    hf_status status = hf_sale_confirm(sale, o->hold.id, o->hold.revision, &o->hold);
    if (status == HF_GONE)
        status = buy_again(sale, o);
    /* A repeat here means that another payment has already bought this order. */
    ledger[payment] = status == HF_OK && !o->hold.repeat ? ISSUE_TICKETS : REFUND;
    return ledger[payment];
}

static bool confirm_then_charge(hf_sale *sale, order *o, bool (*charge)(const order *))
{
    if (hf_sale_confirm(sale, o->hold.id, o->hold.revision, &o->hold) != HF_OK || o->hold.repeat)
        return false; /* lapsed, changed or a second click: charge nothing */
    if (charge(o))
        return true;
    EXPECT(hf_sale_cancel(sale, o->hold.id, o->hold.revision) == HF_OK);
    return false;
}

static order check_out(hf_sale *sale, uint64_t buyer, uint32_t first_seat)
{
    const hf_line lines[] = {seat(first_seat), seat(first_seat + 1)};
    order o;
    const hf_request request = {.buyer = buyer,
                                .ttl_ms = MINUTE,
                                .lines = lines,
                                .line_count = 2,
                                .granted = o.lines,
                                .room = 2};
    EXPECT(hf_sale_hold(sale, &request, &o.hold, NULL) == HF_OK);
    return o;
}

static uint32_t sold(hf_sale *sale)
{
    return count_of(sale, HF_SCOPE_SALE, 0).sold;
}

static void duplicates_and_refunds(hf_sale *sale)
{
    order o = check_out(sale, 42, 0);
    EXPECT(on_payment(sale, &o, 1) == ISSUE_TICKETS && sold(sale) == 2);
    EXPECT(on_payment(sale, &o, 1) == ISSUE_TICKETS && sold(sale) == 2);
    EXPECT(on_payment(sale, &o, 2) == REFUND && sold(sale) == 2);

    /* Refund one of the two seats. */
    const hf_change keep_one = {
        .id = o.hold.id, .revision = o.hold.revision, .lines = o.lines, .line_count = 1};
    EXPECT(hf_sale_exchange(sale, &keep_one, &o.hold, NULL) == HF_OK);
    EXPECT(on_payment(sale, &o, 1) == ISSUE_TICKETS && sold(sale) == 1);

    /* Refund the rest: the ledger first, then the seats. */
    ledger[1] = REFUND;
    EXPECT(hf_sale_cancel(sale, o.hold.id, o.hold.revision) == HF_OK);
    EXPECT(on_payment(sale, &o, 1) == REFUND && sold(sale) == 0);
}

static void late_payments(hf_sale *sale)
{
    order lucky = check_out(sale, 42, 0), unlucky = check_out(sale, 43, 2);
    time_passes(MINUTE);
    const order rival = check_out(sale, 44, 3);
    EXPECT(on_payment(sale, &lucky, 3) == ISSUE_TICKETS && sold(sale) == 2);
    EXPECT(on_payment(sale, &unlucky, 4) == REFUND && sold(sale) == 2);

    EXPECT(hf_sale_release(sale, rival.hold.id, rival.hold.revision) == HF_OK);
    EXPECT(on_payment(sale, &unlucky, 4) == REFUND && sold(sale) == 2);
}

static void failed_commit(hf_sale *sale)
{
    order stored = check_out(sale, 42, 0), working = stored;
    EXPECT(on_payment(sale, &working, 6) == ISSUE_TICKETS);
    ledger[6] = UNDECIDED; /* the database rolled back */
    EXPECT(hf_sale_cancel(sale, working.hold.id, working.hold.revision) == HF_OK);
    EXPECT(on_payment(sale, &stored, 6) == ISSUE_TICKETS && sold(sale) == 2);
}

static void cart_changed_after_checkout(hf_sale *sale)
{
    order o = check_out(sale, 42, 0);
    const hf_line more[] = {seat(0), seat(1), seat(2)};
    const hf_change change = {.id = o.hold.id, .revision = 1, .lines = more, .line_count = 3};
    hf_hold cart;
    EXPECT(hf_sale_amend(sale, &change, &cart, NULL) == HF_OK);
    EXPECT(on_payment(sale, &o, 5) == REFUND && sold(sale) == 0);
}

static unsigned charges;

static bool slow_card(const order *o)
{
    (void)o;
    time_passes(60ULL * MINUTE);
    charges++;
    return true;
}

static bool declined_card(const order *o)
{
    (void)o;
    return false;
}

static void confirming_first(hf_sale *sale)
{
    order paid = check_out(sale, 42, 0), declined = check_out(sale, 43, 2);
    order late = check_out(sale, 44, 4);
    EXPECT(!confirm_then_charge(sale, &declined, declined_card) && sold(sale) == 0);
    EXPECT(confirm_then_charge(sale, &paid, slow_card) && sold(sale) == 2);
    EXPECT(!confirm_then_charge(sale, &paid, slow_card));
    EXPECT(!confirm_then_charge(sale, &late, slow_card));
    EXPECT(charges == 1 && sold(sale) == 2);
}

int main(void)
{
    void (*const examples[])(hf_sale *) = {duplicates_and_refunds, late_payments, failed_commit,
                                           cart_changed_after_checkout, confirming_first};
    for (size_t i = 0; i < sizeof examples / sizeof *examples; i++) {
        hf_sale *sale = theatre_open();
        examples[i](sale);
        hf_sale_destroy(sale);
    }
    return 0;
}
