/* A game server in miniature. Worker threads share out the parties and race for lobby slots, loot
 * and goods, with no lock. Time moves a frame at a time. Between frames the world is checked, and
 * now and then saved and loaded. */
#ifndef EXAMPLES_GAME_GAME_H
#define EXAMPLES_GAME_GAME_H

#include <holdfast/holdfast.h>

#include <stdatomic.h>

enum {
    FRAME_MS = 500,
    PARTY_SIZE = 3,
    LOBBY_SLOTS = 10,
    CONNECT_MS = 15000,
    GRACE_MS = 10000,
    BOSS_EVERY_MS = 20000,
    SAVE_EVERY_MS = 60000,
};

typedef enum presence {
    PLAYER_OUT,        /* has no slot */
    PLAYER_CONNECTING, /* until next_ms */
    PLAYER_PLAYING,    /* drops at next_ms */
    PLAYER_DROPPED,    /* returns at next_ms, if that is before grace_ends_ms */
} presence;

typedef struct player {
    uint64_t id;
    presence presence;
    uint64_t next_ms, grace_ends_ms;
} player;

typedef enum phase {
    PARTY_SEARCHING,
    PARTY_RESERVED, /* its slots are held */
    PARTY_IN_MATCH, /* its slots are sold */
} phase;

/* One thread at a time plays a party. */
typedef struct party {
    player players[PARTY_SIZE];
    phase phase;
    uint64_t phase_ends_ms;
    hf_hold hold;
    hf_line slots; /* its lobby, and how many slots it has there */
    uint64_t random;
} party;

typedef enum event {
    EVENT_RESERVED,
    EVENT_NO_LOBBY,
    EVENT_NO_SHOW,
    EVENT_NOBODY_CAME,
    EVENT_RECONNECTED,
    EVENT_GRACE_OVER,
    EVENT_MATCH_PLAYED,
    EVENT_LOOT_CLAIMED,
    EVENT_LOOT_WON,
    EVENT_BREWED,
    EVENT_BOUGHT,
    EVENT_DRUNK,
    EVENT_TRADED,
    EVENT_RELOADED,
    EVENT_KINDS,
} event;

typedef struct world {
    hf_tick tick;
    uint64_t now_ms;
    hf_sale *lobbies; /* a pool of slots for each lobby, all in category 0 */
    hf_sale *loot;    /* a seat for each boss */
    hf_sale *market;  /* a pool and a tariff for each good */
    uint32_t lobby_count, party_count;
    party *parties;
    _Atomic uint32_t claimants, winners; /* in this frame */
    _Atomic uint64_t events[EVENT_KINDS];
} world;

/* Unless `holds` is true, prints the broken promise and ends the program with status 1. */
void require(bool holds, const char *promise);

void world_create(world *w, uint32_t lobbies, uint32_t parties, uint32_t seconds, uint64_t seed);
void world_destroy(world *w);

/* A sale on the world's clock. It takes over the venue. */
hf_sale *world_open_sale(world *w, hf_venue *venue, hf_sale_options options);

/* Checks the frame that has been played, and starts the next. No party may be playing. */
void world_next_frame(world *w);

void party_create(party *p, uint64_t number, uint64_t seed);
void party_play_frame(world *w, party *p);

hf_sale *market_open(world *w);
void market_play_frame(world *w, party *p);
void market_check(world *w);

static inline bool boss_dies_now(const world *w)
{
    return w->now_ms && w->now_ms % BOSS_EVERY_MS == 0;
}

#endif
