/* Cuts the power, in the model of disk.h, during random calls on a disk that sometimes fails. Each
 * time, the store must open as it was after some call, no earlier than the last that was synced. */
#include "store/disk.h"
#include "store/support.h"
#include "support/random.h"

#include <stdatomic.h>
#include <sys/stat.h>

enum {
    RUNS = 3,
    CALLS = 1500,
    MOST_CUTS = 400,
    KEPT_IDS = 48,
    STEP_KINDS = 8,
};

static const hf_store_options options = {
    .path = "live/" STORE_FILE, .flush_ms = 1, .checkpoint_bytes = 1500, .keep_bytes = 3000};

static uint64_t digests[CALLS + 8]; /* after each call; the first is of an empty store */
static uint32_t digest_count;
static _Atomic uint32_t synced;   /* an index into them */
static _Atomic uint32_t cut_odds; /* one in so many calls to the disk */
static uint32_t synced_at_cut[MOST_CUTS], cut_count;
static uint64_t cut_random;
static uint32_t steps_made[STEP_KINDS];

static void maybe_cut(void)
{
    if (cut_count == MOST_CUTS || random_below(&cut_random, cut_odds))
        return;
    char folder[32];
    (void)snprintf(folder, sizeof folder, "cut-%u", cut_count);
    synced_at_cut[cut_count++] = synced;
    disk_cut_power(folder, &cut_random);
}

static void note_state(hf_store *store)
{
    digests[digest_count++] = digest_of(store);
}

/* Refusals do not matter: they leave the digest as it was. */
static void make_a_call(hf_sale *sale, hf_hold_id *id, uint64_t *random)
{
    const uint32_t seat = random_below(random, 40), number = random_below(random, 500);
    const hf_line lines[] = {{HF_LINE_SEAT, seat, 1, number % 2}, {HF_LINE_POOL, POOL, 1 + seat}};
    const hf_request request = {1 + seat, number, 1000 + number, lines, 1 + number % 2};
    const hf_change change = {*id, HF_ANY_REVISION, lines, 1 + number % 2};
    hf_hold hold = look_at(sale, *id ? *id : 1);
    const bool held = hold.state == HF_HOLD_HELD;
    const uint32_t choice = random_below(random, 10);
    if (choice == 0)
        (void)(number % 4 ? hf_sale_unblock : hf_sale_block)(sale, seat);
    else if (choice == 1)
        OK(hf_sale_set_limit(sale, HF_SCOPE_QUOTA, 0, number));
    else if (!hold.id && !(choice < 8 ? hf_sale_hold : hf_sale_buy)(sale, &request, &hold, NULL))
        *id = hold.id;
    else if (hold.id && choice < 5)
        (void)(held ? hf_sale_release : hf_sale_cancel)(sale, *id, HF_ANY_REVISION);
    else if (hold.id && choice < 7)
        (void)(held ? hf_sale_amend : hf_sale_exchange)(sale, &change, &hold, NULL);
    else if (held && choice < 9)
        OK(hf_sale_renew(sale, *id, 2000 + number, NULL));
    else if (held)
        OK(hf_sale_confirm(sale, *id, HF_ANY_REVISION, NULL));
}

/* Calls on several holds or sales, and on channels. `ids` has a hold of each sale, and then another
 * of each. */
static void take_a_step(hf_store *store, hf_sale *sales[2], hf_hold_id ids[4], uint64_t *random)
{
    const uint32_t seat = random_below(random, 40), number = random_below(random, 500);
    const uint32_t one = number % 2, choice = random_below(random, STEP_KINDS);
    const hf_line lines[] = {{HF_LINE_SEAT, seat, 1}, {HF_LINE_POOL, POOL, 1 + seat % 3}};
    const hf_part parts[] = {{sales[0], lines, 2}, {sales[1], lines, 1}};
    const hf_move moves[] = {
        {ids[one], HF_ANY_REVISION, .buyer = 99, .into = seat % 2 ? ids[2 + one] : 0},
        {ids[2 + one], HF_ANY_REVISION, .buyer = 98}};
    hf_sale *sale = sales[one];
    hf_hold out[2];
    hf_status answer;
    if (choice == 0) {
        const bool in_use =
            look_at(sales[0], ids[0] + !ids[0]).id || look_at(sales[1], ids[1] + !ids[1]).id;
        answer = in_use ? HF_TAKEN
                        : hf_group_hold(hf_store_group(store),
                                        &(hf_bundle){1, number, 1000, parts, 2}, out, NULL);
        for (int i = 0; answer == HF_OK && i < 2; i++)
            ids[i] = out[i].id;
    } else if (choice == 1) {
        const uint32_t count = seat % 2 ? 1 : 2;
        answer = hf_sale_move(sale, moves, count, out, NULL);
        for (uint32_t i = 0; answer == HF_OK && i < count; i++)
            ids[2 * i + one] = out[i].id;
    } else if (choice == 2) {
        answer = hf_sale_consume(sale, ids[one], HF_ANY_REVISION);
    } else if (choice == 3) {
        answer = hf_sale_add_units(sale, HF_SCOPE_AREA, POOL, (int32_t)seat - 10);
    } else if (choice == 4) {
        answer = seat % 8 ? HF_FULL
                          : hf_sale_join(sale, &(hf_request){1 + seat, number, 1000, &lines[1], 1},
                                         out, NULL);
    } else if (choice == 5) {
        answer = hf_sale_offer(sale, 1000, out, NULL, 0);
        if (answer == HF_OK && !look_at(sale, ids[one] + !ids[one]).id)
            ids[one] = out->id;
    } else if (choice == 6) {
        answer = hf_sale_assign(sale, seat, number % 4 ? 0 : seat % HF_SALE_CHANNELS);
    } else {
        answer =
            hf_sale_merge_channel(sale, 1 + seat % 31, number / 2 % 2, number % 8 ? number : 0);
    }
    steps_made[choice] += answer == HF_OK;
}

static void sell(uint64_t *random)
{
    static const char *const names[] = {"gig", "matinee"};
    hf_hold_id ids[KEPT_IDS] = {0};
    hf_store *store = open_on_tick(options);
    note_state(store);
    for (int i = 0; i < 2; i++) {
        add_sale(store, names[i], (hf_sale_options){.max_holds = 128, .max_waiting_lists = 3});
        note_state(store);
        synced = digest_count - 1;
    }
    cut_odds = 40;
    for (uint32_t call = 0; call < CALLS; call++) {
        const uint32_t slot = random_below(random, KEPT_IDS), event = random_below(random, 400);
        hf_sale *sales[] = {find_sale(store, names[0]), find_sale(store, names[1])};
        if (random_below(random, 5) < 2)
            take_a_step(store, sales, &ids[slot % (KEPT_IDS - 2) / 2 * (size_t)2], random);
        else
            make_a_call(sales[slot % 2], &ids[slot], random);
        note_state(store);
        if (event < 3)
            disk_set_fault(DISK_IS_FULL + event);
        else if (event < 40)
            disk_set_fault(DISK_WORKS);
        if (event % 3 == 0 && hf_store_sync(store, NULL) == HF_OK)
            synced = digest_count - 1;
        if (call % 500 == 499) {
            disk_set_fault(DISK_WORKS);
            cut_odds = 4;
            OK(hf_store_close(store, NULL));
            synced = digest_count - 1;
            store = open_on_tick(options);
            cut_odds = 40;
        }
    }
    OK(hf_store_close(store, NULL));
}

static void check_cut(uint32_t cut)
{
    char path[64];
    (void)snprintf(path, sizeof path, "cut-%u/" STORE_FILE, cut);
    hf_store *store = open_on_tick((hf_store_options){.path = path});
    const uint64_t found = digest_of(store);
    uint32_t call = synced_at_cut[cut];
    while (call < digest_count && digests[call] != found)
        call++;
    CHECK(call < digest_count);
    OK(hf_store_close(store, NULL));
}

int main(void)
{
    uint64_t random = test_seed("store_power_cuts");
    for (int run = 0; run < RUNS; run++) {
        enter_scratch();
        CHECK(mkdir("live", 0700) == 0);
        digest_count = 0;
        synced = 0;
        cut_count = 0;
        cut_odds = 1; /* at every step of making the file */
        cut_random = random_next(&random);
        disk_track("live");
        disk_before_each_call(maybe_cut);
        sell(&random);
        disk_before_each_call(NULL);
        disk_track(NULL);
        CHECK(cut_count > 100);
        for (uint32_t cut = 0; cut < cut_count; cut++)
            check_cut(cut);
        printf("%u power cuts\n", cut_count);
        leave_scratch();
    }
    for (int kind = 0; kind < STEP_KINDS; kind++)
        CHECK(steps_made[kind]);
    return 0;
}
