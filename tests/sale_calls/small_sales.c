/* A sale of sixteen slots, sized for them. */
#include "sale_calls/lobbies.h"

#include <criterion/criterion.h>
#include <string.h>

enum {
    PAGE = 4096,
    PARTY = 4
};

/* Like the system's allocator, it starts a block on a page. It notes where that is. */
static void *allocate(void *context, size_t size)
{
    size = (size + PAGE - 1) / PAGE * PAGE;
    void *block = aligned_alloc(PAGE, size);
    *(void **)context = block;
    return block ? memset(block, 0, size) : NULL;
}

static void release(void *context, void *memory, size_t size)
{
    (void)context, (void)size;
    free(memory);
}

static hf_sale *open_small(bool seated, hf_sale_options options)
{
    hf_venue *venue;
    const hall_section seats = {.area = {"Lobby"}, .seats = SLOTS};
    if (seated)
        cr_assert_eq(hall_build(&seats, 1, &venue), HF_OK);
    else
        venue = lobbies_venue(1);
    options.venue = venue;
    options.max_holds = SLOTS;
    options.max_lines = PARTY;
    return open_sale(options);
}

Test(small_sales, fifty_thousand_fit_in_4_gib_and_one_party_writes_to_one_page)
{
    static const char zeros[PAGE];
    for (int seated = 0; seated < 2; seated++) {
        const char *block;
        hf_sale *sale =
            open_small(seated, (hf_sale_options){.allocator = {allocate, release, (void *)&block}});
        const char *start = block; /* the audit allocates too */
        held(sale, seated ? ASK(1, SEAT(0), SEAT(1), SEAT(2), SEAT(3)) : ASK(1, POOL(0, PARTY)));
        const size_t pages = (stats_of(sale).bytes_reserved + PAGE - 1) / PAGE;
        cr_expect_leq(pages * PAGE * 50000, (size_t)4 << 30);
        size_t written = 0;
        for (size_t page = 0; page < pages; page++)
            written += memcmp(start + page * PAGE, zeros, PAGE) != 0;
        cr_expect_eq(written, 1, "%zu pages", written);
        close_sale(sale);
    }
}

/* Under a buyer limit, each of a buyer's keys but the first needs an entry of its own. */
static void fill_amend_and_repeat(hf_sale *sale, uint32_t holds_a_buyer)
{
    hf_hold_id ids[SLOTS];
    hf_request request = {.ttl_ms = TTL, LINES(POOL(0, 1), POOL(0, 1), POOL(0, 1), POOL(0, 1))};
    for (int pass = 0; pass < 3; pass++)
        for (uint32_t i = 0; i < SLOTS; i++) {
            request.buyer = 1 + i / holds_a_buyer;
            request.key = 1 + i;
            const hf_hold_id id = held(sale, &request);
            cr_assert(!pass || id == ids[i]);
            ids[i] = id;
            const hf_change change = {id, HF_ANY_REVISION, request.lines, PARTY - pass % 2};
            cr_assert_eq(hf_sale_amend(sale, &change, &(hf_hold){0}, NULL), HF_OK);
        }
    cr_assert_eq(try_hold(sale, ASK(99, POOL(0, 1))), HF_FULL);
    audit(sale);
    pass_ms(TTL);
}

Test(small_sales, every_record_can_be_keyed_and_amended_again_and_again)
{
    for (uint32_t buyer_limit = 0; buyer_limit <= 100; buyer_limit += 100) {
        hf_sale *sale =
            open_small(false, (hf_sale_options){.buyer_limit = buyer_limit, .max_expired = SLOTS});
        cr_assert_eq(hf_sale_set_limit(sale, HF_SCOPE_AREA, 0, 100), HF_OK);
        for (uint32_t round = 0; round < 10 * SLOTS; round++)
            fill_amend_and_repeat(sale, 1 + round % SLOTS);
        close_sale(sale);
    }
}
