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
};

static const hf_store_options options = {
    .path = "live/" STORE_FILE, .flush_ms = 1, .checkpoint_bytes = 1500, .keep_bytes = 3000};

static uint64_t digests[CALLS + 8]; /* after each call; the first is of an empty store */
static uint32_t digest_count;
static _Atomic uint32_t synced;   /* an index into them */
static _Atomic uint32_t cut_odds; /* one in so many calls to the disk */
static uint32_t synced_at_cut[MOST_CUTS], cut_count;
static uint64_t cut_random;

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

static void sell(uint64_t *random)
{
    static const char *const names[] = {"gig", "matinee"};
    hf_hold_id ids[KEPT_IDS] = {0};
    hf_store *store = open_on_tick(options);
    note_state(store);
    for (int i = 0; i < 2; i++) {
        add_sale(store, names[i], (hf_sale_options){.max_holds = 128});
        note_state(store);
        synced = digest_count - 1;
    }
    cut_odds = 40;
    for (uint32_t call = 0; call < CALLS; call++) {
        const uint32_t slot = random_below(random, KEPT_IDS), event = random_below(random, 400);
        make_a_call(find_sale(store, names[slot % 2]), &ids[slot], random);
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
        digest_count = synced = cut_count = 0;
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
    return 0;
}
