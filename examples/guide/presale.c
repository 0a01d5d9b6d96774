/* One show from the fan club's presale to the public sale and the waiting list, as docs/presale.md
 * and docs/waiting-list.md tell it. */
#include "theatre.h"

enum {
    DAY = 24 * 60 * MINUTE
};

/* Channels. */
enum {
    PUBLIC,
    FAN_CLUB,
    HOUSE
};

/* Tariffs. */
enum {
    REGULAR,
    FAN,
    GUEST
};

enum {
    ANA = 1,
    BEN,
    COACH_PARTY,
    DEV,
    EVA,
    PASSER_BY
};

static hf_sale *open_presale(void)
{
    static const hf_tariff tariffs[] = {
        [REGULAR] = {.channels = 1U << PUBLIC},
        [FAN] = {.channels = 1U << FAN_CLUB, .buyer_limit = 2},
        [GUEST] = {.channels = 1U << HOUSE},
    };
    const hf_sale_options options = {.venue = theatre_options().venue,
                                     .tariffs = tariffs,
                                     .tariff_count = 3,
                                     .max_waiting_lists = 16,
                                     .clock = theatre_clock()};
    hf_sale *sale;
    EXPECT(hf_sale_create(&options, &sale, NULL) == HF_OK);
    for (uint32_t number = 0; number < 30; number++)
        EXPECT(hf_sale_assign(sale, number, number < 2 ? HOUSE : FAN_CLUB) == HF_OK);
    EXPECT(hf_sale_merge_channel(sale, FAN_CLUB, PUBLIC, 2 * DAY) == HF_OK);
    return sale;
}

static hf_line best(uint32_t seats, uint32_t tariff)
{
    return (hf_line){HF_LINE_BEST, STALLS, seats, tariff, HF_MAY_SPLIT};
}

static hf_status buy(hf_sale *sale, uint64_t buyer, hf_line line, hf_hold *out, hf_refusal *why)
{
    const hf_request request = {.buyer = buyer, .lines = &line, .line_count = 1};
    return hf_sale_buy(sale, &request, out, why);
}

static hf_hold fan_club(hf_sale *sale)
{
    hf_hold order, refused;
    hf_refusal why;
    EXPECT(buy(sale, ANA, best(2, FAN), &order, &why) == HF_OK);
    EXPECT(buy(sale, ANA, best(1, FAN), &refused, &why) == HF_OVER_LIMIT && why.free == 0);

    EXPECT(buy(sale, BEN, seat(20), &refused, &why) == HF_RESTRICTED); /* on tariff 0, REGULAR */
    EXPECT(why.scope == HF_SCOPE_CHANNEL && why.scope_id == FAN_CLUB);
    EXPECT(buy(sale, BEN, best(1, REGULAR), &refused, &why) == HF_NO_RUN);
    EXPECT(count_of(sale, HF_SCOPE_CHANNEL, FAN_CLUB).free == 26);
    return order;
}

static void public_sale(hf_sale *sale)
{
    hf_hold order;
    time_passes(2 * (uint64_t)DAY);
    EXPECT(buy(sale, BEN, seat(20), &order, NULL) == HF_OK);
    EXPECT(buy(sale, COACH_PARTY, best(25, REGULAR), &order, NULL) == HF_OK);
    EXPECT(count_of(sale, HF_SCOPE_CHANNEL, PUBLIC).free == 0);
    EXPECT(count_of(sale, HF_SCOPE_CHANNEL, HOUSE).free == 2);
}

static hf_hold join(hf_sale *sale, uint64_t buyer)
{
    const hf_line pair = {.kind = HF_LINE_BEST, .id = STALLS, .units = 2, .tariff = REGULAR};
    const hf_request request = {.buyer = buyer, .ttl_ms = 7 * DAY, .lines = &pair, .line_count = 1};
    hf_hold entry;
    EXPECT(hf_sale_join(sale, &request, &entry, NULL) == HF_OK);
    return entry;
}

static void waiting_list(hf_sale *sale, hf_hold anas_order)
{
    const hf_hold dev = join(sale, DEV);
    const hf_hold eva = join(sale, EVA);
    uint32_t place;
    EXPECT(hf_sale_get_place(sale, eva.id, &place, NULL) == HF_OK && place == 2);

    hf_hold offer, order;
    hf_refusal why;
    EXPECT(hf_sale_cancel(sale, anas_order.id, anas_order.revision) == HF_OK);
    EXPECT(buy(sale, PASSER_BY, best(1, REGULAR), &order, &why) == HF_RESTRICTED);
    EXPECT(why.scope == HF_SCOPE_AREA && why.scope_id == STALLS);

    EXPECT(hf_sale_offer(sale, 30 * MINUTE, &offer, NULL, 0) == HF_OK);
    EXPECT(offer.buyer == DEV && offer.key == dev.id); /* tell Dev */
    EXPECT(hf_sale_offer(sale, 30 * MINUTE, &offer, NULL, 0) == HF_NOT_FOUND);

    time_passes(30 * (uint64_t)MINUTE); /* Dev does not answer */
    EXPECT(hf_sale_offer(sale, 30 * MINUTE, &offer, NULL, 0) == HF_OK && offer.buyer == EVA);
    EXPECT(hf_sale_confirm(sale, offer.id, offer.revision, NULL) == HF_OK);

    /* The house seats are not needed after all, and nobody waits any more. */
    EXPECT(hf_sale_merge_channel(sale, HOUSE, PUBLIC, 0) == HF_OK);
    EXPECT(buy(sale, PASSER_BY, best(2, REGULAR), &order, NULL) == HF_OK);
}

int main(void)
{
    hf_sale *sale = open_presale();
    const hf_hold anas_order = fan_club(sale);
    public_sale(sale);
    waiting_list(sale, anas_order);
    EXPECT(count_of(sale, HF_SCOPE_AREA, STALLS).sold == 30);
    EXPECT(hf_sale_audit(sale, NULL) == HF_OK);
    hf_sale_destroy(sale);
    return 0;
}
