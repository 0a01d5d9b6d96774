/* A shop that restocks, as docs/shop.md tells it. */
#include "theatre.h"

enum {
    POTIONS /* an area */
};

int main(void)
{
    hf_venue *shelves;
    const hf_area potions = {.section = "Potions", .pooled = true, .units = 10};
    EXPECT(hf_venue_create(&shelves) == HF_OK);
    EXPECT(hf_venue_add_area(shelves, &potions, NULL) == HF_OK);
    const hf_sale_options options = {.venue = shelves, .buyer_limit = 5, .max_holds = 16};
    hf_sale *shop;
    EXPECT(hf_sale_create(&options, &shop, NULL) == HF_OK);
    hf_venue_destroy(shelves);

    const hf_line five = {.kind = HF_LINE_POOL, .id = POTIONS, .units = 5};
    const hf_request request = {.buyer = 42, .lines = &five, .line_count = 1};
    for (int day = 0; day < 1000; day++) {
        hf_hold bought;
        EXPECT(hf_sale_buy(shop, &request, &bought, NULL) == HF_OK);
        EXPECT(hf_sale_consume(shop, bought.id, bought.revision) == HF_OK);
        EXPECT(count_of(shop, HF_SCOPE_AREA, POTIONS).limit == 5);
        EXPECT(hf_sale_add_units(shop, HF_SCOPE_AREA, POTIONS, 5) == HF_OK);
    }

    EXPECT(hf_sale_audit(shop, NULL) == HF_OK);
    hf_sale_destroy(shop);
    return 0;
}
