/* The life of a hold, as docs/holds.md tells it. */
#include "theatre.h"

static void hold_renew_confirm(hf_sale *sale)
{
    const hf_line lines[] = {seat(4), seat(5)};
    const hf_request request = {.buyer = 42, .ttl_ms = 2 * MINUTE, .lines = lines, .line_count = 2};
    hf_hold hold;
    EXPECT(hf_sale_hold(sale, &request, &hold, NULL) == HF_OK);

    time_passes(MINUTE); /* the buyer is still typing */
    EXPECT(hf_sale_renew(sale, hold.id, 2 * MINUTE, NULL) == HF_OK);

    time_passes(MINUTE);
    EXPECT(hf_sale_confirm(sale, hold.id, hold.revision, NULL) == HF_OK);
    EXPECT(count_of(sale, HF_SCOPE_AREA, STALLS).sold == 2);
}

static hf_hold hold_seat(hf_sale *sale, uint64_t buyer, uint32_t number)
{
    const hf_line line = seat(number);
    const hf_request request = {.buyer = buyer, .ttl_ms = MINUTE, .lines = &line, .line_count = 1};
    hf_hold hold;
    EXPECT(hf_sale_hold(sale, &request, &hold, NULL) == HF_OK);
    return hold;
}

static void lapsing(hf_sale *sale)
{
    const hf_hold first = hold_seat(sale, 42, 4); /* for one minute */
    time_passes(MINUTE);
    hold_seat(sale, 43, 4);
    EXPECT(hf_sale_confirm(sale, first.id, first.revision, NULL) == HF_GONE);
}

static void carts(hf_sale *sale)
{
    hf_hold cart = hold_seat(sale, 42, 4);
    hold_seat(sale, 43, 6);

    hf_line lines[] = {seat(4), seat(6)};
    hf_change change = {.id = cart.id, .revision = cart.revision, .lines = lines, .line_count = 2};
    hf_refusal why;
    EXPECT(hf_sale_amend(sale, &change, &cart, &why) == HF_TAKEN && why.line == 1);

    lines[1] = seat(5);
    EXPECT(hf_sale_amend(sale, &change, &cart, &why) == HF_OK && cart.revision == 2);

    /* A payment for the cart as it was does not buy the cart as it is. */
    EXPECT(hf_sale_confirm(sale, cart.id, 1, NULL) == HF_CHANGED);
}

static void pools_and_quotas(hf_sale *sale)
{
    const hf_line lines[] = {
        {.kind = HF_LINE_POOL, .id = STANDING, .units = 1, .tariff = ADULT},
        {.kind = HF_LINE_POOL, .id = STANDING, .units = 5, .tariff = CHILD},
    };
    const hf_request request = {.buyer = 42, .ttl_ms = MINUTE, .lines = lines, .line_count = 2};
    hf_hold hold;
    hf_refusal why;
    EXPECT(hf_sale_hold(sale, &request, &hold, &why) == HF_SOLD_OUT);
    EXPECT(why.scope == HF_SCOPE_QUOTA && why.scope_id == CHILD_QUOTA && why.free == 4);

    EXPECT(hf_sale_set_limit(sale, HF_SCOPE_QUOTA, CHILD_QUOTA, 10) == HF_OK);
    EXPECT(hf_sale_hold(sale, &request, &hold, &why) == HF_OK);
    EXPECT(count_of(sale, HF_SCOPE_AREA, STANDING).free == 44);
}

static void best_available(hf_sale *sale)
{
    const hf_line family[] = {
        {.kind = HF_LINE_BEST, .id = HF_ANY_AREA, .units = 2, .tariff = ADULT},
        {HF_LINE_BEST, HF_ANY_AREA, 2, CHILD, HF_BESIDE_PREVIOUS},
    };
    hf_line seats[4];
    const hf_request request = {.buyer = 42,
                                .ttl_ms = MINUTE,
                                .lines = family,
                                .line_count = 2,
                                .granted = seats,
                                .room = 4};
    hf_hold hold;
    EXPECT(hf_sale_hold(sale, &request, &hold, NULL) == HF_OK);
    EXPECT(hold.line_count == 4 && seats[3].id == seats[0].id + 3);
}

static void packing(hf_sale *sale)
{
    const hf_line four = {.kind = HF_LINE_BEST, .id = STALLS, .units = 4, .flags = HF_PACK};
    hf_request request = {.lines = &four, .line_count = 1};
    hf_hold order;
    for (request.buyer = 1; request.buyer <= 6; request.buyer++) /* two to each row of ten */
        EXPECT(hf_sale_buy(sale, &request, &order, NULL) == HF_OK);
}

static void look_ups(hf_sale *sale)
{
    const hf_hold cart = hold_seat(sale, 42, 4);
    hf_hold_id id;
    EXPECT(hf_sale_seat_holder(sale, 4, &id) == HF_OK && id == cart.id);

    uint64_t cursor = 0;
    EXPECT(hf_sale_next_hold_of(sale, 42, &cursor, &id) == HF_OK && id == cart.id);
    EXPECT(hf_sale_next_hold_of(sale, 42, &cursor, &id) == HF_NOT_FOUND);
}

static void keys_and_limits(hf_sale *sale)
{
    const hf_line four = {.kind = HF_LINE_POOL, .id = STANDING, .units = 4};
    hf_request request = {.buyer = 42, .key = 1, .ttl_ms = MINUTE, .lines = &four, .line_count = 1};
    hf_hold first, again;
    EXPECT(hf_sale_hold(sale, &request, &first, NULL) == HF_OK);
    EXPECT(hf_sale_hold(sale, &request, &again, NULL) == HF_OK); /* the reply was lost */
    EXPECT(again.id == first.id && again.repeat);

    request.key = 2; /* four more, but the limit is six */
    hf_refusal why;
    EXPECT(hf_sale_hold(sale, &request, &again, &why) == HF_OVER_LIMIT && why.free == 2);
}

static void notices_and_statistics(hf_sale *sale)
{
    hold_seat(sale, 42, 4);
    hf_sale_stats stats;
    EXPECT(hf_sale_get_stats(sale, &stats) == HF_OK && stats.next_deadline_ms == MINUTE);
    time_passes(stats.next_deadline_ms);

    hf_hold lapsed;
    hf_line lines[6];
    EXPECT(hf_sale_take_expired(sale, &lapsed, lines, 6) == HF_OK);
    EXPECT(lapsed.buyer == 42 && lines[0].id == 4);
    EXPECT(hf_sale_take_expired(sale, &lapsed, lines, 6) == HF_NOT_FOUND);
}

int main(void)
{
    void (*const examples[])(hf_sale *) = {
        hold_renew_confirm, lapsing,         carts,
        pools_and_quotas,   best_available,  packing,
        look_ups,           keys_and_limits, notices_and_statistics,
    };
    for (size_t i = 0; i < sizeof examples / sizeof *examples; i++) {
        hf_sale *sale = theatre_open();
        examples[i](sale);
        EXPECT(hf_sale_audit(sale, NULL) == HF_OK);
        hf_sale_destroy(sale);
    }
    return 0;
}
