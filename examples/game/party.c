/* A party's round: reserve slots, connect, play, claim loot, give the slots back. */
#include "game.h"

#include "common/random.h"

enum {
    NO_SHOW_PERCENT = 30,
    MATCH_MS = 60000,
    REST_MS = 20000,
};

void party_create(party *p, uint64_t number, uint64_t seed)
{
    *p = (party){.random = random_mix(random_mix(seed) + number)};
    for (uint32_t i = 0; i < PARTY_SIZE; i++)
        p->players[i].id = random_mix(number * PARTY_SIZE + i + 1);
}

static uint32_t count_players(const party *p, presence wanted)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < PARTY_SIZE; i++)
        count += p->players[i].presence == wanted;
    return count;
}

static void search_again(world *w, party *p)
{
    for (uint32_t i = 0; i < PARTY_SIZE; i++)
        p->players[i].presence = PLAYER_OUT;
    p->slots.units = 0;
    p->phase = PARTY_SEARCHING;
    p->phase_ends_ms = w->now_ms + random_below(&p->random, REST_MS);
}

/* Holds three slots in any one lobby that has three free, or holds nothing. */
static void reserve(world *w, party *p)
{
    const hf_line any_lobby = {.kind = HF_LINE_POOL_IN_CATEGORY, .id = 0, .units = PARTY_SIZE};
    const hf_request request = {.buyer = p->players[0].id,
                                .ttl_ms = CONNECT_MS,
                                .lines = &any_lobby,
                                .line_count = 1,
                                .granted = &p->slots,
                                .room = 1};
    const hf_status status = hf_sale_hold(w->lobbies, &request, &p->hold, NULL);
    if (status != HF_OK) {
        require(status == HF_SOLD_OUT || status == HF_BUSY, "a refusal means no lobby, for now");
        w->events[EVENT_NO_LOBBY]++;
        search_again(w, p);
        return;
    }
    require(p->slots.units == PARTY_SIZE, "a party gets all its slots or none");
    w->events[EVENT_RESERVED]++;
    p->phase = PARTY_RESERVED;
    p->phase_ends_ms = w->now_ms + CONNECT_MS;
    for (player *who = p->players; who < p->players + PARTY_SIZE; who++) {
        const bool shows = random_below(&p->random, 100) >= NO_SHOW_PERCENT;
        who->presence = PLAYER_CONNECTING;
        who->next_ms =
            shows ? w->now_ms + random_below(&p->random, CONNECT_MS - FRAME_MS) : UINT64_MAX;
    }
}

/* Keeps `units` of the party's slots and frees the rest. The kept ones are never free in between.
 */
static void keep_slots(world *w, party *p, uint32_t units)
{
    p->slots.units = units;
    const hf_change change = {
        .id = p->hold.id, .revision = p->hold.revision, .lines = &p->slots, .line_count = 1};
    const hf_status status = p->phase == PARTY_RESERVED
                                 ? hf_sale_confirm_part(w->lobbies, &change, &p->hold, NULL)
                                 : hf_sale_exchange(w->lobbies, &change, &p->hold, NULL);
    require(status == HF_OK, "players who are present keep their slots");
}

static void come_online(world *w, party *p, player *who)
{
    who->presence = PLAYER_PLAYING;
    who->next_ms = w->now_ms + random_below(&p->random, 3 * MATCH_MS);
}

static void start_match(world *w, party *p, uint32_t present)
{
    keep_slots(w, p, present);
    w->events[EVENT_NO_SHOW] += PARTY_SIZE - present;
    for (player *who = p->players; who < p->players + PARTY_SIZE; who++)
        if (who->presence == PLAYER_CONNECTING)
            who->presence = PLAYER_OUT;
    p->phase = PARTY_IN_MATCH;
    p->phase_ends_ms = w->now_ms + MATCH_MS;
}

static void connect_players(world *w, party *p)
{
    for (player *who = p->players; who < p->players + PARTY_SIZE; who++) {
        if (who->presence != PLAYER_CONNECTING || w->now_ms < who->next_ms)
            continue;
        /* Someone has connected, so the hold must not lapse when the 15 seconds end, even if this
         * thread plays that frame late. */
        require(hf_sale_renew(w->lobbies, p->hold.id, 2 * CONNECT_MS, NULL) == HF_OK,
                "a player who is on time has a slot");
        come_online(w, p, who);
    }
    const uint32_t present = count_players(p, PLAYER_PLAYING);
    if (present < PARTY_SIZE && w->now_ms < p->phase_ends_ms)
        return;
    if (present) {
        start_match(w, p, present);
        return;
    }
    /* There is nothing to clean up: the hold has lapsed, and another party may have its slots. */
    require(hf_sale_renew(w->lobbies, p->hold.id, CONNECT_MS, NULL) == HF_GONE,
            "a player who is late finds the reservation gone");
    w->events[EVENT_NOBODY_CAME]++;
    search_again(w, p);
}

/* A dropped player's slot stays sold through the grace time, so coming back cannot be refused. */
static void drop_or_return(world *w, party *p, player *who)
{
    if (who->presence == PLAYER_DROPPED && w->now_ms >= who->grace_ends_ms) {
        who->presence = PLAYER_OUT;
        w->events[EVENT_GRACE_OVER]++;
    } else if (who->presence == PLAYER_DROPPED && w->now_ms >= who->next_ms) {
        come_online(w, p, who);
        w->events[EVENT_RECONNECTED]++;
    } else if (who->presence == PLAYER_PLAYING && w->now_ms >= who->next_ms) {
        who->presence = PLAYER_DROPPED;
        who->grace_ends_ms = w->now_ms + GRACE_MS;
        who->next_ms = w->now_ms + random_below(&p->random, 2 * GRACE_MS);
    }
}

/* The key makes a resent claim harmless: the winner hears "yours" again, not "taken". */
static void claim_loot(world *w, const player *who)
{
    const uint32_t boss = (uint32_t)(w->now_ms / BOSS_EVERY_MS);
    const hf_line loot = {.kind = HF_LINE_SEAT, .id = boss, .units = 1};
    const hf_request claim = {.buyer = who->id, .key = boss, .lines = &loot, .line_count = 1};
    hf_hold prize;
    hf_status status;
    do
        status = hf_sale_buy(w->loot, &claim, &prize, NULL);
    while (status == HF_BUSY);
    w->claimants++;
    if (status != HF_OK) {
        require(status == HF_TAKEN, "a loser is told that the loot is taken");
        return;
    }
    w->winners++;
    require(hf_sale_buy(w->loot, &claim, &prize, NULL) == HF_OK && prize.repeat &&
                prize.buyer == who->id,
            "a resent claim gets the same loot");
}

static void play_match(world *w, party *p)
{
    for (player *who = p->players; who < p->players + PARTY_SIZE; who++) {
        drop_or_return(w, p, who);
        if (who->presence == PLAYER_PLAYING && boss_dies_now(w))
            claim_loot(w, who);
    }
    const uint32_t staying = PARTY_SIZE - count_players(p, PLAYER_OUT);
    if (!staying || w->now_ms >= p->phase_ends_ms) {
        require(hf_sale_cancel(w->lobbies, p->hold.id, p->hold.revision) == HF_OK,
                "slots in use never lapse");
        w->events[EVENT_MATCH_PLAYED]++;
        search_again(w, p);
    } else if (staying < p->slots.units) {
        keep_slots(w, p, staying);
    }
}

void party_play_frame(world *w, party *p)
{
    market_play_frame(w, p);
    if (p->phase == PARTY_RESERVED)
        connect_players(w, p);
    else if (p->phase == PARTY_IN_MATCH)
        play_match(w, p);
    else if (w->now_ms >= p->phase_ends_ms)
        reserve(w, p);
}
