/* Workers of a shared table are killed at random moments, and harm nobody.
 *
 * One survivor and one victim at a time churn the same few seats, stamping each while they hold it.
 * Time moves only once a victim is dead, so meeting a living worker's stamp means a double hold. */
#include "support/check.h"
#include "support/random.h"

#include <holdfast/holdfast.h>

#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    HOT_SEATS = 4,
    KEPT_HELD = HOT_SEATS, /* each victim dies with this seat held, and the next one sold */
    KEPT_SOLD,
    SEATS,
    SURVIVOR = HF_HOLDER_MAX,
    VICTIMS = 100,
    VICTIM_TTL_MS = 10,
};

typedef struct board {
    hf_tick tick;
    _Atomic uint32_t stamps[HOT_SEATS];
    _Atomic uint32_t dead_up_to;
    _Atomic uint64_t survivor_turns, victim_turns;
} board;

static board *shared;
static uint64_t random_state;

static pid_t start_child(void)
{
    const pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0)
        CHECK(prctl(PR_SET_PDEATHSIG, SIGKILL) == 0);
    return child;
}

/* A child that failed a check has exited by itself instead. */
static void kill_child(pid_t child)
{
    int status;
    CHECK(kill(child, SIGKILL) == 0 && waitpid(child, &status, 0) == child);
    CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

static void churn(hf_table *table, uint32_t holder, uint32_t ttl_ms, _Atomic uint64_t *turns)
{
    for (uint32_t seat;; ++*turns) {
        while (hf_table_claim_any(table, 0, HOT_SEATS, holder, ttl_ms, &seat) != HF_OK) {
        }
        CHECK(atomic_exchange(&shared->stamps[seat], holder) <= shared->dead_up_to);
        CHECK(hf_table_renew(table, seat, holder, ttl_ms) == HF_OK);
        const bool buys = random_below(&random_state, 2);
        CHECK(!buys || hf_table_confirm(table, seat, holder, NULL) == HF_OK);
        CHECK(atomic_exchange(&shared->stamps[seat], 0) == holder);
        CHECK((buys ? hf_table_cancel : hf_table_release)(table, seat, holder) == HF_OK);
    }
}

static void await_progress(const _Atomic uint64_t *turns)
{
    for (const uint64_t before = *turns; *turns < before + 10; usleep(50))
        CHECK(waitpid(-1, NULL, WNOHANG) == 0);
}

static void be_victim(int fd, uint32_t holder)
{
    hf_table *table;
    CHECK(hf_table_attach(fd, hf_clock_tick(&shared->tick), &table, NULL) == HF_OK);
    CHECK(hf_table_claim(table, KEPT_HELD, holder, VICTIM_TTL_MS) == HF_OK);
    CHECK(hf_table_claim(table, KEPT_SOLD, holder, VICTIM_TTL_MS) == HF_OK);
    CHECK(hf_table_confirm(table, KEPT_SOLD, holder, NULL) == HF_OK);
    churn(table, holder, VICTIM_TTL_MS, &shared->victim_turns);
}

/* Its holds last until their deadline and no longer, and its sales stand. */
static void settle_estate(hf_table *table, uint32_t victim)
{
    CHECK(hf_table_claim(table, KEPT_HELD, SURVIVOR, 1) == HF_TAKEN);
    shared->dead_up_to = victim;
    hf_tick_set(&shared->tick, (uint64_t)victim * VICTIM_TTL_MS);
    CHECK(hf_table_cancel(table, KEPT_SOLD, victim) == HF_OK);
    for (uint32_t seat = 0; seat < SEATS; seat++) {
        hf_seat seen;
        CHECK(hf_table_peek(table, seat, &seen) == HF_OK);
        if (seen.holder == victim)
            CHECK(seen.state == HF_SEAT_SOLD && hf_table_cancel(table, seat, victim) == HF_OK);
        else
            CHECK(seen.state == HF_SEAT_FREE || seen.holder == SURVIVOR);
    }
}

static void a_killed_worker_harms_nobody(void)
{
    const int fd = memfd_create("table", 0);
    const hf_table_options options = {.seats = SEATS, .clock = hf_clock_tick(&shared->tick)};
    hf_table *table;
    CHECK(hf_table_create_shared(&options, fd, &table, NULL) == HF_OK);

    const pid_t survivor = start_child();
    if (survivor == 0)
        churn(table, SURVIVOR, UINT32_MAX, &shared->survivor_turns);
    for (uint32_t holder = 1; holder <= VICTIMS; holder++) {
        const pid_t victim = start_child();
        if (victim == 0)
            be_victim(fd, holder);
        await_progress(&shared->victim_turns);
        usleep(random_below(&random_state, 300));
        kill_child(victim);
        await_progress(&shared->survivor_turns);
        settle_estate(table, holder);
    }
    kill_child(survivor);
    hf_table_destroy(table);
}

static void a_killed_creator_leaves_a_whole_table_or_none(void)
{
    const hf_table_options options = {.seats = 100000};
    for (int round = 0; round < VICTIMS; round++) {
        const int fd = memfd_create("table", 0);
        hf_table *table = NULL;
        const pid_t creator = start_child();
        if (creator == 0) {
            CHECK(hf_table_create_shared(&options, fd, &table, NULL) == HF_OK);
            pause();
        }
        usleep(random_below(&random_state, 600));
        kill_child(creator);
        const hf_status status = hf_table_attach(fd, options.clock, &table, NULL);
        CHECK(status == HF_NOT_FOUND || hf_table_claim(table, options.seats - 1, 1, 1) == HF_OK);
        hf_table_destroy(table);
        close(fd);
    }
}

int main(void)
{
    random_state = test_seed("table kill");
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(shared != MAP_FAILED);
    a_killed_worker_harms_nobody();
    a_killed_creator_leaves_a_whole_table_or_none();
    return 0;
}
