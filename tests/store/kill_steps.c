#include "store/kill_steps.h"

#include "store/support.h"
#include "support/random.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>

enum {
    PURSES = 4,
    COINS = 50, /* in each purse at first, beside a seat that never leaves it */
    RESTOCK = 100000,
    STEP_KINDS = 4,
};

/* In memory that outlives the child. */
static struct {
    hf_hold_id purses[PURSES];
    _Atomic hf_hold_id party; /* its entry is synced, and it has not been let go */
    _Atomic uint32_t consumes, made[STEP_KINDS]; /* that were synced */
} * shared;

static hf_store *store;
static uint64_t seeds[STEP_KINDS];

void steps_prepare(hf_store *in)
{
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(shared != MAP_FAILED);
    add_sale(in, "friday", (hf_sale_options){0});
    add_sale(in, "saturday", (hf_sale_options){0});
    add_sale(in, "shop", (hf_sale_options){0});
    add_sale(in, "queue", (hf_sale_options){.max_waiting_lists = 1});
    hf_sale *bank = add_sale(in, "bank", (hf_sale_options){0});
    for (uint32_t i = 0; i < PURSES; i++) {
        const hf_line lines[] = {{HF_LINE_SEAT, i, 1}, {HF_LINE_POOL, POOL, COINS}};
        hf_hold purse;
        OK(hf_sale_buy(bank, &(hf_request){1 + i, .lines = lines, 2}, &purse, NULL));
        shared->purses[i] = purse.id;
    }
}

/* A trade, or a split that is merged into another purse. It is refused if coins run out. */
static void move_coins(uint64_t *random)
{
    hf_sale *bank = find_sale(store, "bank");
    const uint32_t one = random_below(random, PURSES);
    const hf_hold_id a = shared->purses[one], b = shared->purses[(one + 1) % PURSES];
    const hf_line few = {HF_LINE_POOL, POOL, 1}, more = {HF_LINE_POOL, POOL, 2};
    const hf_move trade[] = {{a, HF_ANY_REVISION, &few, 1, .into = b},
                             {b, HF_ANY_REVISION, &more, 1, .into = a}};
    hf_hold out[2];
    if (random_below(random, 2))
        (void)hf_sale_move(bank, trade, 2, out, NULL);
    else if (hf_sale_move(bank, &(hf_move){a, HF_ANY_REVISION, &more, 1}, 1, out, NULL) == HF_OK)
        OK(hf_sale_move(bank, &(hf_move){out->id, HF_ANY_REVISION, .into = b}, 1, out, NULL));
}

static void sell_a_weekend(uint64_t *random)
{
    const hf_line line = {HF_LINE_POOL, POOL, 1};
    const hf_part parts[] = {{find_sale(store, "friday"), &line, 1},
                             {find_sale(store, "saturday"), &line, 1}};
    hf_hold out[2];
    if (hf_group_hold(hf_store_group(store), &(hf_bundle){1, 0, HOUR_MS, parts, 2}, out, NULL))
        return;
    const uint32_t part = random_below(random, 2), choice = random_below(random, 8);
    OK(hf_sale_renew(parts[part].sale, out[part].id, 2 * HOUR_MS, NULL));
    if (choice == 0)
        OK(hf_sale_confirm(parts[part].sale, out[part].id, 1, NULL));
    else if (choice > 1)
        OK(hf_sale_release(parts[part].sale, out[part].id, 1));
}

static void consume_and_restock(uint64_t *random)
{
    hf_sale *shop = find_sale(store, "shop");
    OK(hf_sale_consume(shop, take_unit(shop, 0), 1));
    OK(hf_sale_add_units(shop, HF_SCOPE_AREA, POOL, RESTOCK));
    OK(hf_store_sync(store, NULL));
    shared->consumes++;
    OK(hf_sale_add_units(shop, HF_SCOPE_AREA, POOL, -RESTOCK));
}

static void wait_for_an_offer(uint64_t *random)
{
    hf_sale *queue = find_sale(store, "queue");
    const hf_request request = {1, 0, HOUR_MS, &(hf_line){HF_LINE_POOL, POOL, 1}, 1};
    hf_hold hold;
    OK(hf_sale_join(queue, &request, &hold, NULL));
    OK(hf_store_sync(store, NULL));
    shared->party = hold.id;
    OK(hf_sale_offer(queue, HOUR_MS, &hold, NULL, 0));
    OK(hf_store_sync(store, NULL));
    shared->party = 0;
    OK(hf_sale_release(queue, hold.id, 1));
}

static void *take_steps(void *seed)
{
    static void (*const steps[STEP_KINDS])(uint64_t *) = {move_coins, sell_a_weekend,
                                                          consume_and_restock, wait_for_an_offer};
    const ptrdiff_t kind = (uint64_t *)seed - seeds;
    for (;;) {
        for (int i = 0; i < 4; i++)
            steps[kind](seed);
        OK(hf_store_sync(store, NULL));
        shared->made[kind]++;
    }
    return NULL;
}

void steps_start(hf_store *in, uint64_t seed)
{
    pthread_t thread;
    store = in;
    for (size_t kind = 0; shared && kind < STEP_KINDS; kind++) {
        seeds[kind] = random_next(&seed);
        CHECK(pthread_create(&thread, NULL, take_steps, &seeds[kind]) == 0);
    }
}

static void end_every_hold(hf_sale *sale)
{
    hf_hold_id id;
    for (uint64_t cursor = 0; hf_sale_next_hold(sale, &cursor, &id) == HF_OK;)
        if (hf_sale_release(sale, id, HF_ANY_REVISION) != HF_OK)
            OK(hf_sale_cancel(sale, id, HF_ANY_REVISION));
}

static void check_weekends(hf_sale *friday, hf_sale *saturday)
{
    const hf_count one = count_of(friday), other = count_of(saturday);
    CHECK(one.held == other.held && one.sold == other.sold);
    hf_hold_id id;
    for (uint64_t cursor = 0; hf_sale_next_hold(friday, &cursor, &id) == HF_OK;) {
        hf_part_id parts[2];
        uint32_t count;
        if (look_at(friday, id).state == HF_HOLD_SOLD)
            continue;
        CHECK(hf_sale_get_bundle(friday, id, parts, 2, &count) == HF_OK && count == 2);
        CHECK(look_at(parts[0].sale, parts[0].id).ms_left ==
              look_at(parts[1].sale, parts[1].id).ms_left);
    }
    end_every_hold(friday);
    CHECK(count_of(saturday).held == 0);
    end_every_hold(saturday);
}

static void check_the_party(hf_sale *queue)
{
    uint32_t found = 0;
    hf_hold_id id;
    for (uint64_t cursor = 0; hf_sale_next_hold(queue, &cursor, &id) == HF_OK;)
        found += id == shared->party || look_at(queue, id).key == shared->party;
    CHECK(!shared->party || found == 1);
    shared->party = 0;
    end_every_hold(queue);
}

void steps_check(hf_store *in, uint32_t consumes)
{
    if (!shared)
        return;
    for (hf_store_listing at = {0}; hf_store_next_sale(in, &at) == HF_OK;)
        OK(hf_sale_audit(at.sale, NULL));
    CHECK(count_of(find_sale(in, "bank")).sold == PURSES * (COINS + 1));
    check_weekends(find_sale(in, "friday"), find_sale(in, "saturday"));
    check_the_party(find_sale(in, "queue"));
    hf_sale *shop = find_sale(in, "shop");
    uint32_t limit;
    OK(hf_sale_get_limit(shop, HF_SCOPE_AREA, POOL, &limit));
    CHECK(consumes >= shared->consumes && (limit + consumes - POOL_UNITS) % RESTOCK == 0);
    end_every_hold(shop);
}

bool steps_were_all_made(void)
{
    bool all = true;
    for (size_t kind = 0; kind < STEP_KINDS; kind++)
        all &= shared->made[kind] != 0;
    return all;
}
