/* Options, the worker threads and the report. */
#include "game.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_THREADS = 256
};

enum {
    THREADS,
    LOBBIES,
    PARTIES,
    SECONDS,
    SEED,
    SETTINGS
};

static struct setting {
    const char *name, *meaning;
    uint64_t value, least, most;
} settings[SETTINGS] = {
    [THREADS] = {"--threads", "worker threads", 4, 1, MAX_THREADS},
    [LOBBIES] = {"--lobbies", "lobbies of 10 slots", 50, 1, 100000},
    [PARTIES] = {"--parties", "parties of 3 players", 400, 1, 1000000},
    [SECONDS] = {"--seconds", "simulated time", 300, 1, 86400},
    [SEED] = {"--seed", "for the players' behaviour; only one thread repeats a run", 1, 0,
              UINT64_MAX},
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
};

static world the_world;
static pthread_barrier_t frame_edge;

static void print_help(void)
{
    puts("Usage: holdfast-game [OPTION N]...\n"
         "Simulates a game server's lobbies and loot, and checks its invariants in every frame.\n");
    for (const struct setting *s = settings; s < settings + SETTINGS; s++)
        printf("  %-9s N  %s (default %" PRIu64 ")\n", s->name, s->meaning, s->value);
}

static bool set_option(const char *name, const char *text)
{
    for (struct setting *s = settings; s < settings + SETTINGS; s++) {
        if (strcmp(name, s->name) != 0)
            continue;
        const bool is_number = text && *text && !text[strspn(text, "0123456789")];
        errno = 0;
        s->value = is_number ? strtoull(text, NULL, 10) : 0;
        if (is_number && !errno && s->value >= s->least && s->value <= s->most)
            return true;
        (void)fprintf(stderr, "holdfast-game: %s takes a number from %" PRIu64 " to %" PRIu64 "\n",
                      name, s->least, s->most);
        return false;
    }
    (void)fprintf(stderr, "holdfast-game: unknown option %s; try --help\n", name);
    return false;
}

/* The barrier is the simulation's: it stands in for the passing of real time. */
static void *work(void *first_party)
{
    world *w = &the_world;
    const size_t first = (size_t)((party *)first_party - w->parties);
    while (w->now_ms < settings[SECONDS].value * 1000) {
        for (size_t i = first; i < w->party_count; i += settings[THREADS].value)
            party_play_frame(w, &w->parties[i]);
        (void)pthread_barrier_wait(&frame_edge);
        if (first == 0)
            world_next_frame(w);
        (void)pthread_barrier_wait(&frame_edge);
    }
    return NULL;
}

static void run_threads(uint32_t count)
{
    pthread_t threads[MAX_THREADS];
    require(!pthread_barrier_init(&frame_edge, NULL, count), "the threads can be started");
    for (uint32_t i = 0; i < count; i++)
        require(!pthread_create(&threads[i], NULL, work, &the_world.parties[i]),
                "the threads can be started");
    for (uint32_t i = 0; i < count; i++)
        (void)pthread_join(threads[i], NULL);
    (void)pthread_barrier_destroy(&frame_edge);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i += 2) {
        if (strcmp(argv[i], "--help") == 0) {
            print_help();
            return 0;
        }
        if (!set_option(argv[i], argv[i + 1]))
            return 2;
    }
    if (settings[THREADS].value > settings[PARTIES].value)
        settings[THREADS].value = settings[PARTIES].value;
    world_create(&the_world, (uint32_t)settings[LOBBIES].value, (uint32_t)settings[PARTIES].value,
                 (uint32_t)settings[SECONDS].value, settings[SEED].value);
    run_threads((uint32_t)settings[THREADS].value);
    world_destroy(&the_world);
    for (int i = 0; i < EVENT_KINDS; i++)
        printf("%10" PRIu64 "  %s\n", (uint64_t)the_world.events[i], event_names[i]);
    puts("Every invariant held.");
    return 0;
}
