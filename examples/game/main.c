/* Options, the worker threads and the report. */
#include "game.h"

#include "common/cli.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

enum {
    MAX_THREADS = 256
};

static const char usage[] =
    "Usage: holdfast-game [OPTION N]...\n"
    "Simulates a game server's lobbies, loot and market, and checks them in every frame.\n\n"
    "  --threads N  worker threads (default 4)\n"
    "  --lobbies N  lobbies of 10 slots (default 50)\n"
    "  --parties N  parties of 3 players (default 400)\n"
    "  --seconds N  simulated time (default 300)\n"
    "  --seed    N  for the players' behaviour; a run repeats only with one thread (default 1)\n";

static struct {
    uint32_t threads, lobbies, parties, seconds;
    uint64_t seed;
} settings = {.threads = 4, .lobbies = 50, .parties = 400, .seconds = 300, .seed = 1};

static const cli_option options[] = {
    {"threads", .u32 = &settings.threads, .least = 1, .most = MAX_THREADS},
    {"lobbies", .u32 = &settings.lobbies, .least = 1, .most = 100000},
    {"parties", .u32 = &settings.parties, .least = 1, .most = 1000000},
    {"seconds", .u32 = &settings.seconds, .least = 1, .most = 86400},
    {"seed", .u64 = &settings.seed, .most = UINT64_MAX},
    {0},
};

static const char *const event_names[EVENT_KINDS] = {
    [EVENT_RESERVED] = "reservations",
    [EVENT_NO_LOBBY] = "searches that found no lobby",
    [EVENT_NO_SHOW] = "no-shows whose friends played",
    [EVENT_NOBODY_CAME] = "reservations that lapsed",
    [EVENT_RECONNECTED] = "reconnections in the grace time",
    [EVENT_GRACE_OVER] = "slots freed after the grace time",
    [EVENT_MATCH_PLAYED] = "matches played",
    [EVENT_LOOT_CLAIMED] = "claims on loot",
    [EVENT_LOOT_WON] = "loot won",
    [EVENT_BREWED] = "potions added to the shop",
    [EVENT_BOUGHT] = "items bought",
    [EVENT_DRUNK] = "potions drunk",
    [EVENT_TRADED] = "trades of a sword for a potion",
    [EVENT_RELOADED] = "times the world was saved and loaded",
};

static world the_world;
static pthread_barrier_t frame_barrier;

/* Plays this thread's share of the parties. The barrier only simulates the passing of time, frame
 * by frame. A real server needs none. */
static void *work(void *first_party)
{
    world *w = &the_world;
    const size_t first = (size_t)((party *)first_party - w->parties);
    while (w->now_ms < settings.seconds * UINT64_C(1000)) {
        for (size_t i = first; i < w->party_count; i += settings.threads)
            party_play_frame(w, &w->parties[i]);
        (void)pthread_barrier_wait(&frame_barrier);
        if (first == 0)
            world_next_frame(w);
        (void)pthread_barrier_wait(&frame_barrier);
    }
    return NULL;
}

static void run_threads(uint32_t count)
{
    pthread_t threads[MAX_THREADS];
    require(!pthread_barrier_init(&frame_barrier, NULL, count), "the threads can be started");
    for (uint32_t i = 0; i < count; i++)
        require(!pthread_create(&threads[i], NULL, work, &the_world.parties[i]),
                "the threads can be started");
    for (uint32_t i = 0; i < count; i++)
        (void)pthread_join(threads[i], NULL);
    (void)pthread_barrier_destroy(&frame_barrier);
}

int main(int argc, char **argv)
{
    cli_parse(&(cli_program){.name = "holdfast-game", .usage = usage, .options = options}, argc,
              argv);
    if (settings.threads > settings.parties)
        settings.threads = settings.parties;
    world_create(&the_world, settings.lobbies, settings.parties, settings.seconds, settings.seed);
    run_threads(settings.threads);
    world_destroy(&the_world);
    for (int i = 0; i < EVENT_KINDS; i++)
        printf("%10" PRIu64 "  %s\n", (uint64_t)the_world.events[i], event_names[i]);
    puts("Every invariant held.");
    return 0;
}
