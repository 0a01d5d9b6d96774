#include "feed/fixture.h"

static struct {
    int calls, failing_call; /* 0: none fails */
    size_t bytes_out;
} heap;

static void *allocate(void *context, size_t size)
{
    (void)context;
    if (++heap.calls == heap.failing_call)
        return NULL;
    heap.bytes_out += size;
    return calloc(1, size);
}

static void release(void *context, void *memory, size_t size)
{
    (void)context;
    heap.bytes_out -= size;
    free(memory);
}

static const hf_allocator counted = {allocate, release, NULL};

/* Only one allocation fails, so a second try must succeed. */
#define AT_SECOND_TRY(call)                                                                        \
    do {                                                                                           \
        const hf_status first_answer = (call);                                                     \
        CHECK((first_answer == HF_NO_MEMORY ? (call) : first_answer) == HF_OK);                    \
    } while (0)

/* Makes entries of every kind, some in the log and some marked on their records. */
static void sell_until_full(hf_sale *sale)
{
    hf_hold_id ids[SEATS];
    for (uint32_t seat = 0; seat < SEATS; seat++)
        ids[seat] = held(sale, ASK(1, SEAT(seat)));
    CHECK(hf_sale_amend(sale, CHANGE(ids[0], POOL(LAWN, 1)), &(hf_hold){0}, NULL) == HF_OK);
    CHECK(hf_sale_block(sale, 0) == HF_OK);
    CHECK(hf_sale_set_limit(sale, HF_SCOPE_AREA, LAWN, 7) == HF_OK);
    fill_feed(sale);
    for (uint32_t seat = 1; seat < SEATS; seat++)
        CHECK(hf_sale_release(sale, ids[seat], 1) == HF_OK);
}

static void live_with_a_failure(int failing_call)
{
    heap.calls = 0;
    heap.failing_call = failing_call;
    const hf_group_options with_feed = {hf_clock_tick(&manual_time), 1, .allocator = counted};
    hf_group *group;
    hf_sale *sale, *joiner = open_sale((hf_sale_options){0});
    AT_SECOND_TRY(hf_group_create(&with_feed, &group, NULL));
    const hf_sale_options options = {
        .venue = hf_sale_venue(joiner), .max_holds = SEATS, .group = group, .allocator = counted};
    AT_SECOND_TRY(hf_sale_create(&options, &sale, NULL));
    for (int i = 0; i < LAWN_UNITS; i++)
        bought(joiner, ASK(1, POOL(LAWN, 1)));
    sell_until_full(sale);

    hf_batch batch;
    const hf_status first_read = hf_group_read(group, &batch);
    AT_SECOND_TRY(hf_group_add(group, joiner, NULL));
    CHECK((first_read == HF_NO_MEMORY ? hf_group_read(group, &batch) : first_read) == HF_OK);
    CHECK(batch.number == 1 && batch.count == 2 * SEATS + 2);
    CHECK(count_in_batch(group, HF_FEED_HOLD) == SEATS);
    CHECK(count_in_batch(group, HF_FEED_RELEASE) == SEATS - 1);
    CHECK(count_in_state(group, HF_FEED_HOLD) == LAWN_UNITS + 1);
    for (uint32_t seat = 1; seat < SEATS; seat++)
        held(sale, ASK(1, SEAT(seat)));
    AT_SECOND_TRY(hf_group_read(group, &batch));
    CHECK(batch.number == 2 && batch.count == SEATS - 1);
    close_sale(joiner);
    hf_group_destroy(group);
    hf_sale_destroy(sale);
    CHECK(heap.bytes_out == 0);
}

Test(memory, a_failure_at_any_allocation_loses_and_leaks_nothing)
{
    live_with_a_failure(0);
    const int allocations = heap.calls;
    cr_assert(allocations > 8);
    for (int call = 1; call <= allocations; call++)
        live_with_a_failure(call);
}

static void take_steps_with_a_failure(int failing_call)
{
    heap.calls = 0;
    heap.failing_call = failing_call;
    const hf_group_options with_feed = {hf_clock_tick(&manual_time), 1, .allocator = counted};
    hf_group *group;
    AT_SECOND_TRY(hf_group_create(&with_feed, &group, NULL));
    hf_part parts[] = {{LINES(SEAT(0))}, {LINES(SEAT(0))}};
    for (size_t i = 0; i < 2; i++) {
        parts[i].sale = open_sale((hf_sale_options){0});
        AT_SECOND_TRY(hf_group_add(group, parts[i].sale, NULL));
    }
    hf_sale *sale = parts[0].sale;
    hf_hold out[2];
    CHECK(hf_group_hold(group, &(hf_bundle){1, 0, TTL, parts, 2}, out, NULL) == HF_OK);
    for (uint32_t seat = 1; seat < SEATS; seat++) {
        const hf_move all = {bought(sale, ASK(1, SEAT(seat))), 1, .buyer = 2};
        CHECK(hf_sale_move(sale, &all, 1, out, NULL) == HF_OK);
        CHECK(hf_sale_consume(sale, out->id, 1) == HF_OK);
    }
    AT_SECOND_TRY(hf_group_read(group, &(hf_batch){0}));
    CHECK(count_in_batch(group, HF_FEED_HOLD) == (size_t)2 * SEATS);
    CHECK(count_in_batch(group, HF_FEED_BUNDLE) == 2);
    CHECK(count_in_batch(group, HF_FEED_PASSED_ON) == SEATS - 1);
    CHECK(count_in_batch(group, HF_FEED_BLOCK) == SEATS - 1);
    close_sale(parts[0].sale);
    close_sale(parts[1].sale);
    hf_group_destroy(group);
    CHECK(heap.bytes_out == 0);
}

Test(memory, nor_does_one_while_steps_are_read)
{
    take_steps_with_a_failure(0);
    for (int call = 1, allocations = heap.calls; call <= allocations; call++)
        take_steps_with_a_failure(call);
}

Test(memory, a_sales_calls_allocate_nothing)
{
    hf_group *group = open_group((hf_group_options){.feed_bytes = 1, .allocator = counted});
    hf_sale *sale = open_sale_in(group, (hf_sale_options){.allocator = counted});
    const int calls = heap.calls;
    sell_until_full(sale);
    cr_assert_eq(heap.calls, calls);
    close_sale(sale);
    hf_group_destroy(group);
}

Test(memory, it_follows_the_live_state_and_not_the_history)
{
    hf_group *group = open_group((hf_group_options){.feed_bytes = 1, .allocator = counted});
    size_t early = 0;
    for (int round = 0; round < 300; round++) {
        hf_sale *sale = open_sale_in(group, (hf_sale_options){.allocator = counted});
        for (uint32_t seat = 0; seat < SEATS; seat++) {
            const hf_hold_id id = held(sale, ASK(1, SEAT(seat)));
            CHECK(seat % 2 || hf_sale_release(sale, id, 1) == HF_OK);
        }
        hf_sale_destroy(sale);
        cr_assert_eq(hf_group_read(group, &(hf_batch){0}), HF_OK);
        early = round == 10 ? heap.bytes_out : early;
    }
    cr_assert_eq(heap.bytes_out, early);
    hf_group_destroy(group);
    cr_assert_eq(heap.bytes_out, 0);
}

Test(memory, an_allocator_needs_both_its_functions)
{
    hf_group *group;
    const hf_group_options options = {.allocator = {.allocate = allocate}};
    cr_assert_eq(hf_group_create(&options, &group, NULL), HF_INVALID);
}
