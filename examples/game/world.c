/* The world's sales, their saving and loading, and the checks that they match the players. */
#include "game.h"

#include "common/hall.h"

#include <stdio.h>
#include <stdlib.h>

void require(bool holds, const char *promise)
{
    if (holds)
        return;
    (void)fprintf(stderr, "holdfast-game: not so: %s\n", promise);
    _Exit(1);
}

hf_sale *world_open_sale(world *w, hf_venue *venue, hf_sale_options options)
{
    options.venue = venue;
    options.clock = hf_clock_tick(&w->tick);
    hf_sale *sale = NULL;
    hf_error error;
    require(hf_sale_create(&options, &sale, &error) == HF_OK, error.message);
    hf_venue_destroy(venue);
    return sale;
}

static hf_venue *build_lobbies(uint32_t count)
{
    hf_venue *venue = NULL;
    require(hf_venue_create(&venue) == HF_OK, "there is memory for the lobbies");
    for (uint32_t i = 0; i < count; i++) {
        char name[32];
        (void)snprintf(name, sizeof name, "lobby %u", i);
        const hf_area lobby = {
            .section = name, .category = "ranked", .pooled = true, .units = LOBBY_SLOTS};
        require(hf_venue_add_area(venue, &lobby, NULL) == HF_OK, "there is memory for a lobby");
    }
    return venue;
}

static hf_venue *build_loot(uint32_t bosses)
{
    hf_venue *venue = NULL;
    const hall_section loot = {.area.section = "loot", .seats = bosses};
    require(hall_build(&loot, 1, &venue) == HF_OK, "there is memory for the loot");
    return venue;
}

void world_create(world *w, uint32_t lobbies, uint32_t parties, uint32_t seconds, uint64_t seed)
{
    *w = (world){.lobby_count = lobbies, .party_count = parties};
    w->lobbies = world_open_sale(w, build_lobbies(lobbies), (hf_sale_options){0});
    w->loot =
        world_open_sale(w, build_loot(seconds * 1000 / BOSS_EVERY_MS + 1), (hf_sale_options){0});
    w->market = market_open(w);
    w->parties = calloc(parties, sizeof *w->parties);
    require(w->parties, "there is memory for the parties");
    for (uint32_t i = 0; i < parties; i++)
        party_create(&w->parties[i], i, seed);
}

static void audit_and_destroy(hf_sale *sale)
{
    hf_error error;
    require(hf_sale_audit(sale, &error) == HF_OK, error.message);
    hf_sale_destroy(sale);
}

void world_destroy(world *w)
{
    audit_and_destroy(w->lobbies);
    audit_and_destroy(w->loot);
    audit_and_destroy(w->market);
    free(w->parties);
}

static void check_lobbies(world *w)
{
    hf_count *players = calloc(w->lobby_count, sizeof *players);
    require(players, "there is memory for the check");
    for (const party *p = w->parties; p < w->parties + w->party_count; p++) {
        hf_count *lobby = &players[p->slots.id];
        for (const player *who = p->players; who < p->players + PARTY_SIZE; who++)
            if (who->presence != PLAYER_OUT)
                ++*(p->phase == PARTY_RESERVED ? &lobby->held : &lobby->sold);
    }
    for (uint32_t i = 0; i < w->lobby_count; i++) {
        hf_count slots;
        require(hf_sale_count(w->lobbies, HF_SCOPE_AREA, i, &slots) == HF_OK, "a lobby is counted");
        require(players[i].held + players[i].sold <= LOBBY_SLOTS, "no lobby is overfull");
        require(slots.held == players[i].held && slots.sold == players[i].sold,
                "every player has a slot, and every other slot is free");
    }
    free(players);
}

/* A real server would write the image to a file. Holds keep their ids, so the parties play on. */
static void save_and_load(world *w, hf_sale **sale)
{
    hf_image image;
    hf_error error;
    require(hf_sale_save(*sale, &image, &error) == HF_OK, error.message);
    audit_and_destroy(*sale);
    const hf_load_options options = {.clock = hf_clock_tick(&w->tick)};
    require(hf_sale_load(image.bytes, image.size, &options, sale, &error) == HF_OK, error.message);
    hf_image_free(&image);
}

void world_next_frame(world *w)
{
    if (w->now_ms && w->now_ms % SAVE_EVERY_MS == 0) {
        save_and_load(w, &w->lobbies);
        save_and_load(w, &w->loot);
        save_and_load(w, &w->market);
        w->events[EVENT_RELOADED]++;
    }
    check_lobbies(w);
    market_check(w);
    const uint32_t claimants = atomic_exchange(&w->claimants, 0);
    const uint32_t winners = atomic_exchange(&w->winners, 0);
    require(winners == (claimants > 0), "a boss's loot goes to exactly one claimant");
    w->events[EVENT_LOOT_CLAIMED] += claimants;
    w->events[EVENT_LOOT_WON] += winners;
    w->now_ms += FRAME_MS;
    hf_tick_set(&w->tick, w->now_ms);
}
