/* The market: a shop that is restocked, potions that are drunk, and trades. A party's bag is the
 * sold holds of its first player, one item each. The game keeps no copy of it. */
#include "game.h"

#include "common/hall.h"
#include "common/random.h"

enum {
    VISIT_EVERY_FRAMES = 10,
    RECORDS_IN_FLIGHT = 1024,
};

/* Each good has the pool and the tariff of its number. */
typedef enum good {
    POTION,
    SWORD,
    GOODS,
} good;

static const hf_tariff tariffs[GOODS] = {
    [POTION] = {.buyer_limit = 5}, [SWORD] = {.buyer_limit = 1}};

typedef struct bag {
    uint32_t count[GOODS];
    hf_hold_id last[GOODS]; /* one of each good, or 0 */
} bag;

static uint32_t swords_in(const world *w)
{
    return w->party_count / 4 + 1;
}

hf_sale *market_open(world *w)
{
    const hall_section shelves[GOODS] = {
        [POTION] = {.area = {.section = "potions", .pooled = true}},
        [SWORD] = {.area = {.section = "swords", .pooled = true, .units = swords_in(w)}},
    };
    hf_venue *venue = NULL;
    require(hall_build(shelves, GOODS, &venue) == HF_OK, "there is memory for the market");
    const uint32_t bag_size = tariffs[POTION].buyer_limit + tariffs[SWORD].buyer_limit;
    return world_open_sale(w, venue,
                           (hf_sale_options){
                               .tariffs = tariffs,
                               .tariff_count = GOODS,
                               .max_holds = w->party_count * bag_size + RECORDS_IN_FLIGHT,
                               .max_lines = 1,
                           });
}

static bag bag_of(world *w, uint64_t buyer)
{
    bag b = {0};
    hf_hold_id id;
    for (uint64_t cursor = 0; hf_sale_next_hold_of(w->market, buyer, &cursor, &id) == HF_OK;) {
        hf_hold hold;
        hf_line item;
        if (hf_sale_inspect(w->market, id, &hold, &item, 1) != HF_OK)
            continue; /* drunk or traded just now */
        b.count[item.id]++;
        b.last[item.id] = id;
    }
    return b;
}

static void restock(world *w)
{
    require(hf_sale_add_units(w->market, HF_SCOPE_AREA, POTION, 1) == HF_OK, "a restock counts");
    w->events[EVENT_BREWED]++;
}

static void buy(world *w, uint64_t buyer, good wanted)
{
    const hf_line item = {.kind = HF_LINE_POOL, .id = wanted, .units = 1, .tariff = wanted};
    const hf_request request = {.buyer = buyer, .lines = &item, .line_count = 1};
    hf_hold hold;
    const hf_status status = hf_sale_buy(w->market, &request, &hold, NULL);
    require(status == HF_OK || status == HF_SOLD_OUT || status == HF_OVER_LIMIT ||
                status == HF_BUSY,
            "the shop never runs out of records");
    w->events[EVENT_BOUGHT] += status == HF_OK;
}

/* A trade may take the potion first. Then it is gone, or busy, and is not drunk. */
static void drink(world *w, uint64_t buyer)
{
    const hf_hold_id potion = bag_of(w, buyer).last[POTION];
    w->events[EVENT_DRUNK] += potion && hf_sale_consume(w->market, potion, 1) == HF_OK;
}

/* The other party is played by any thread, and may be drinking or trading the same potion. */
static void trade_sword_for_potion(world *w, uint64_t buyer, uint64_t other)
{
    const hf_move both[] = {
        {.from = bag_of(w, buyer).last[SWORD], .revision = 1, .buyer = other},
        {.from = bag_of(w, other).last[POTION], .revision = 1, .buyer = buyer},
    };
    if (!both[0].from || !both[1].from)
        return;
    hf_hold received[2];
    const hf_status status = hf_sale_move(w->market, both, 2, received, NULL);
    require(status == HF_OK || status == HF_GONE || status == HF_OVER_LIMIT || status == HF_BUSY,
            "a trade fails only if an item is gone or a bag is full");
    w->events[EVENT_TRADED] += status == HF_OK;
}

void market_play_frame(world *w, party *p)
{
    const uint64_t buyer = p->players[0].id;
    if (random_below(&p->random, VISIT_EVERY_FRAMES) != 0)
        return;
    switch (random_below(&p->random, 5)) {
    case 0:
        restock(w);
        break;
    case 1:
        buy(w, buyer, POTION);
        break;
    case 2:
        buy(w, buyer, SWORD);
        break;
    case 3:
        drink(w, buyer);
        break;
    default:
        trade_sword_for_potion(w, buyer,
                               w->parties[random_below(&p->random, w->party_count)].players[0].id);
    }
}

void market_check(world *w)
{
    uint64_t carried[GOODS] = {0};
    for (const party *p = w->parties; p < w->parties + w->party_count; p++) {
        const bag b = bag_of(w, p->players[0].id);
        for (good g = 0; g < GOODS; g++) {
            require(b.count[g] <= tariffs[g].buyer_limit, "no bag is overfull");
            carried[g] += b.count[g];
        }
    }
    const uint64_t drunk = w->events[EVENT_DRUNK];
    require(carried[POTION] + carried[SWORD] == w->events[EVENT_BOUGHT] - drunk,
            "no trade loses or copies an item");
    const uint64_t existing[GOODS] = {w->events[EVENT_BREWED] - drunk, swords_in(w)};
    for (good g = 0; g < GOODS; g++) {
        hf_count shelf;
        require(hf_sale_count(w->market, HF_SCOPE_AREA, g, &shelf) == HF_OK, "a shelf is counted");
        require(shelf.free + carried[g] == existing[g], "each item is on the shelf or in one bag");
    }
}
