/* Kills a process whose threads fight over a few seats, at random moments and at each step of
 * making its file. What it had acknowledged must be back, and its payments with it. Further threads
 * take the steps of kill_steps.h. */
#include "store/disk.h"
#include "store/kill_steps.h"
#include "store/support.h"
#include "support/random.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

enum {
    KILLS = 40,
    THREADS = 4,
    SLOTS = 4, /* of each thread */
    CONTESTED_SEATS = 24,
    MOST_IDS = 1 << 20,
};

typedef enum promise {
    NOTHING, /* a change is under way */
    IS_HELD = HF_HOLD_HELD,
    IS_SOLD = HF_HOLD_SOLD,
    IS_GONE,
} promise;

typedef struct slot {
    _Atomic hf_hold_id id;
    _Atomic promise promised;
} slot;

/* In memory that outlives the child. */
static struct {
    slot slots[THREADS * SLOTS];
    _Atomic uint32_t id_count, syncs;
    _Atomic hf_hold_id ids[MOST_IDS]; /* all that were ever issued */
} * shared;

static hf_store *store;
static uint64_t seed;
static uint32_t calls_left;

static hf_status make_ledger(void *context, sqlite3 *db, hf_error *error)
{
    const char *sql = "CREATE TABLE IF NOT EXISTS paid (hold PRIMARY KEY);"
                      "CREATE TABLE IF NOT EXISTS consumed AS SELECT 0 AS holds";
    return sqlite3_exec(db, sql, 0, 0, 0) ? HF_IO : HF_OK;
}

static hf_status write_ledger(void *context, sqlite3 *db, hf_store_batch *batch, hf_error *error)
{
    const char *name;
    for (hf_feed_entry entry; hf_store_next_entry(batch, &entry, &name) == HF_OK;) {
        if (entry.kind == HF_FEED_CONSUME)
            CHECK(sqlite3_exec(db, "UPDATE consumed SET holds = holds + 1", 0, 0, 0) == SQLITE_OK);
        if ((entry.kind != HF_FEED_CONFIRM && entry.kind != HF_FEED_CANCEL) ||
            strcmp(name, "gig") != 0)
            continue;
        char sql[80];
        (void)snprintf(sql, sizeof sql,
                       entry.kind == HF_FEED_CONFIRM ? "INSERT INTO paid VALUES (%" PRIu64 ")"
                                                     : "DELETE FROM paid WHERE hold = %" PRIu64,
                       entry.hold.id);
        CHECK(sqlite3_exec(db, sql, 0, 0, 0) == SQLITE_OK && sqlite3_changes(db) == 1);
    }
    return HF_OK;
}

static void open_with_sale(void)
{
    store = open_on_tick((hf_store_options){
        .checkpoint_bytes = 2000, .on_open = make_ledger, .on_batch = write_ledger});
    hf_sale *sale;
    if (hf_store_find_sale(store, "gig", &sale) != HF_OK)
        add_sale(store, "gig", (hf_sale_options){.seed = 1});
}

/* Takes the slot's hold one step further, and gives what may be promised after a sync. */
static promise advance(hf_sale *sale, slot *s, uint64_t *random)
{
    const promise before = atomic_exchange(&s->promised, NOTHING);
    const hf_line seat = {HF_LINE_SEAT, random_below(random, CONTESTED_SEATS), 1};
    hf_hold hold;
    if (before == IS_HELD) {
        OK(hf_sale_confirm(sale, s->id, HF_ANY_REVISION, NULL));
        return IS_SOLD;
    }
    if (before == IS_SOLD && random_below(random, 2)) {
        (void)hf_sale_exchange(sale, &(hf_change){s->id, HF_ANY_REVISION, &seat, 1}, &hold, NULL);
        return IS_SOLD;
    }
    if (before == IS_SOLD) {
        OK(hf_sale_cancel(sale, s->id, HF_ANY_REVISION));
        return IS_GONE;
    }
    if (try_take(sale, seat, HOUR_MS, &hold) != HF_OK)
        return NOTHING;
    shared->ids[shared->id_count++ % MOST_IDS] = s->id = hold.id;
    return IS_HELD;
}

static void *sell(void *argument)
{
    slot *slots = argument;
    hf_sale *sale = find_sale(store, "gig");
    for (uint64_t random = random_mix(seed + (uint64_t)(slots - shared->slots));;) {
        slot *s = &slots[random_below(&random, SLOTS)];
        const promise next = advance(sale, s, &random);
        OK(hf_store_sync(store, NULL));
        s->promised = next;
        shared->syncs++;
    }
    return NULL;
}

static void die_when_due(void)
{
    if (calls_left-- == 0)
        (void)raise(SIGKILL);
}

static pid_t start_child(uint32_t calls_to_the_disk)
{
    const pid_t child = fork();
    CHECK(child >= 0);
    if (child)
        return child;
    calls_left = calls_to_the_disk;
    disk_before_each_call(die_when_due);
    open_with_sale();
    steps_start(store, seed);
    pthread_t thread;
    for (size_t i = 1; i < THREADS; i++)
        CHECK(pthread_create(&thread, NULL, sell, &shared->slots[i * SLOTS]) == 0);
    sell(shared->slots);
    abort();
}

/* Then ends the holds that nobody was told of, to free their seats. */
static void check_after_kill(pid_t child)
{
    int outcome;
    CHECK(waitpid(child, &outcome, 0) == child);
    CHECK(WIFSIGNALED(outcome) && WTERMSIG(outcome) == SIGKILL);
    open_with_sale();
    hf_sale *sale = find_sale(store, "gig");
    OK(hf_sale_audit(sale, NULL));
    CHECK(query(STORE_FILE, "SELECT count(*) FROM paid") == count_of(sale).sold);
    steps_check(store, (uint32_t)query(STORE_FILE, "SELECT holds FROM consumed"));
    slot *const end = shared->slots + (size_t)THREADS * SLOTS;
    for (slot *s = shared->slots; s < end; s++)
        CHECK(s->promised == NOTHING ||
              (int)look_at(sale, s->id).state == (s->promised == IS_GONE ? 0 : (int)s->promised));
    hf_hold_id id;
    for (uint64_t cursor = 0; hf_sale_next_hold(sale, &cursor, &id) == HF_OK;) {
        const slot *s = shared->slots;
        while (s < end && (s->id != id || s->promised == NOTHING))
            s++;
        if (s == end && hf_sale_release(sale, id, HF_ANY_REVISION) != HF_OK)
            OK(hf_sale_cancel(sale, id, HF_ANY_REVISION));
    }
    OK(hf_store_close(store, NULL));
}

static int compare_ids(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

int main(void)
{
    uint64_t random = test_seed("store_kills");
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(shared != MAP_FAILED);
    enter_scratch();

    /* Each step, from no file to the first sale. */
    uint32_t steps = 0;
    for (; !shared->id_count; steps++) {
        (void)remove(STORE_FILE);
        check_after_kill(start_child(steps));
    }

    open_with_sale();
    steps_prepare(store);
    OK(hf_store_close(store, NULL));
    for (int kills = 0; kills < KILLS; kills++) {
        seed = random_next(&random);
        const bool in_a_call = kills % 2;
        const uint32_t syncs = shared->syncs + random_below(&random, 500);
        const pid_t child = start_child(in_a_call ? random_below(&random, 3000) : UINT32_MAX);
        if (!in_a_call) {
            AWAIT(shared->syncs >= syncs);
            CHECK(kill(child, SIGKILL) == 0);
        }
        check_after_kill(child);
    }

    CHECK(shared->id_count > KILLS && shared->id_count <= MOST_IDS && steps_were_all_made());
    qsort(shared->ids, shared->id_count, sizeof(uint64_t), compare_ids);
    for (uint32_t i = 1; i < shared->id_count; i++)
        CHECK(!shared->ids[i] || shared->ids[i] != shared->ids[i - 1]);
    printf("%u kills while making the file, %d later, %u syncs\n", steps, KILLS, shared->syncs);
    leave_scratch();
    return 0;
}
