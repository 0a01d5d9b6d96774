/* A sale: one event's inventory, held and sold all or nothing over seats, pools and quotas.
 *
 * A "unit" is one seat, or one place in a pool. A request is a list of "lines", each for some units
 * on a "tariff", which is a kind of ticket. What it is granted is a "hold", which keeps that name
 * and its id once it is sold. An unsold hold "lapses" at its deadline, and the first call that
 * meets it afterwards "expires" it. docs/holds.md has examples.
 *
 * - Any threads may overlap any calls, except save, restore, audit and destroy, which need the sale
 *   to themselves. No call may be made from a signal handler.
 * - Apart from those and create, no call allocates, locks or waits. A thread that stops inside one
 *   does not stop the others.
 * - A lapsed hold is free to every call, with no sweeper running.
 * - A refusal changes nothing, apart from expiring holds that had lapsed. It leaves `out`
 *   untouched, except `line_count` on HF_NO_ROOM.
 * - With no other call in flight every answer is exact. Otherwise a refusal may also be due to
 *   units that an overlapping call is taking or giving back.
 * - What a thread wrote before giving a seat or unit back is visible to whoever is granted it next.
 *   A refusal orders nothing.
 * - In a group with a feed (group.h), the calls that list HF_BEHIND may answer it while the feed is
 *   full.
 * - Zero a struct and name the fields you set. Inputs are copied. `error`, `why` and `ms_left` may
 *   be NULL. Every call answers HF_INVALID for any other NULL or for a number out of range.
 */
#ifndef HOLDFAST_SALE_H
#define HOLDFAST_SALE_H

#include <holdfast/allocator.h>
#include <holdfast/clock.h>
#include <holdfast/seat.h>
#include <holdfast/status.h>
#include <holdfast/venue.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hf_sale hf_sale;
typedef struct hf_group hf_group; /* see group.h */
typedef uint64_t hf_hold_id;      /* never 0, below 2^63; not a secret, so tie it to its buyer */

#define HF_NO_LIMIT UINT32_MAX
#define HF_ANY_AREA UINT32_MAX
#define HF_ANY_REVISION UINT32_MAX /* revision 0 is invalid */

#define HF_SALE_MAX_HOLDS 16777216u /* the most for max_holds and for max_expired */
#define HF_SALE_MAX_LINES 4096u
#define HF_SALE_MAX_QUOTAS 4096u
#define HF_SALE_MAX_TARIFFS 8192u
#define HF_SALE_CHANNELS 32u /* every seat starts in channel 0 */
#define HF_SALE_MAX_MOVES 8u
#define HF_SALE_MAX_WAITING_LISTS 1024u
#define HF_SALE_MAX_WAITING_UNITS 65535u /* that one party waits for */

/* Seats that a stopped thread was taking can be had by name this long after its call began, and as
 * best available after at most twice as long. */
#define HF_STALL_MS 1000u

/* ---- creation ---- */

typedef struct hf_tariff {
    const uint32_t *quotas; /* that a unit on this tariff draws on, each at most once */
    uint32_t quota_count;
    uint32_t buyer_limit; /* units on this tariff, held plus sold, for each buyer; 0: none */
    uint32_t channels;    /* bit c: may take seats of channel c; 0: channel 0 only */
} hf_tariff;

typedef struct hf_sale_options {
    const hf_venue *venue;
    uint32_t capacity;            /* over all areas; 0: none */
    const uint32_t *quota_limits; /* units for each quota; 0 allows none, HF_NO_LIMIT any number */
    uint32_t quota_count;
    const hf_tariff *tariffs; /* with none, tariff 0 exists and draws on no quota */
    uint32_t tariff_count;
    uint32_t buyer_limit;     /* units held plus sold per buyer; 0: none */
    uint32_t max_lifetime_ms; /* no deadline passes a hold's start plus this; 0: none */
    uint32_t max_holds;       /* live at once; 0: the venue's units plus 4,096, up to 4,194,304 */
    uint32_t max_lines;       /* in one hold, where each seat is a line; 0: 256 */
    uint32_t max_attempts;    /* races that a call may lose before HF_BUSY; 0: 64 */
    uint32_t max_expired;     /* notices kept for hf_sale_take_expired; 0: none */
    hf_clock clock;
    hf_allocator allocator;
    hf_group *group; /* NULL: none. The sale uses its clock, so leave `clock` zero. */
    /* Not 0: on one thread, the same calls at the same times give the same answers and ids, in
     * every run and on every machine. Whoever knows the seed can then work out ids, and ids of an
     * earlier sale with that seed name this one's holds. */
    uint64_t seed;
    bool index_buyers; /* keeps hf_sale_next_hold_of quick in a sale with no buyer limit */
    /* Parties that wait for the same line share a list. This is how many lists can be in use at
     * once; 0: nobody can wait. */
    uint32_t max_waiting_lists;
    /* A party that does not fit keeps later ones waiting, while returned stock adds up for it. */
    bool strict_waiting;
} hf_sale_options;

/* Seals the venue and keeps it alive. HF_INVALID or HF_NO_MEMORY, with the cause in `error`. */
hf_status hf_sale_create(const hf_sale_options *options, hf_sale **sale, hf_error *error);

/* NULL is ignored. */
void hf_sale_destroy(hf_sale *sale);

/* The sale's venue, valid for as long as the sale. */
const hf_venue *hf_sale_venue(const hf_sale *sale);

/* The options that never change, with the defaults filled in. */
typedef struct hf_sale_settings {
    uint32_t quota_count;
    uint32_t tariff_count; /* at least 1 */
    uint32_t buyer_limit, max_lifetime_ms;
    uint32_t max_holds, max_lines, max_attempts, max_expired;
    uint64_t seed;
    uint32_t max_waiting_lists;
    bool index_buyers, strict_waiting;
} hf_sale_settings;

hf_status hf_sale_get_settings(const hf_sale *sale, hf_sale_settings *out);

/* The quotas that a tariff draws on, and in `count` how many. HF_NO_ROOM sets only `count`. NULL
 * `quotas` skips the copy and is never HF_NO_ROOM. */
hf_status hf_sale_get_tariff(const hf_sale *sale, uint32_t tariff, uint32_t *quotas, uint32_t room,
                             uint32_t *count);

/* The tariff's buyer_limit and channels, as they were given. */
hf_status hf_sale_get_tariff_rules(const hf_sale *sale, uint32_t tariff, uint32_t *buyer_limit,
                                   uint32_t *channels);

/* ---- requests ---- */

/* With the last three kinds the sale chooses. The hold then has an HF_LINE_SEAT for each seat, or a
 * HF_LINE_POOL, in their place. */
typedef enum hf_line_kind {
    HF_LINE_SEAT = 1,         /* id: a seat; units must be 1 */
    HF_LINE_POOL,             /* id: a pooled area */
    HF_LINE_BEST,             /* adjacent seats; id: a seated area or HF_ANY_AREA */
    HF_LINE_BEST_IN_CATEGORY, /* the same; id: a category */
    HF_LINE_POOL_IN_CATEGORY, /* id: a category; takes its first pool with room for all */
} hf_line_kind;

/* hf_line.flags, on lines where the sale chooses. Lines joined by HF_BESIDE_PREVIOUS have the same
 * kind and id and form one party. It may split, or packs, if any of them says so, and it gets only
 * seats that all its tariffs may take. */
enum {
    HF_BESIDE_PREVIOUS = 1, /* one run, or one pool, with the line before: two tariffs together */
    HF_MAY_SPLIT = 2,       /* if no single run of seats is long enough, take the fewest runs */
    /* Leave the most room for others: an end of the shortest run that fits, among the best-ranked
     * rows that have one (from 38 seats on, runs count as equal); or the pool with the least room
     * that is enough. */
    HF_PACK = 4,
};

/* hf_request.flags, hf_change.flags, hf_move.flags, hf_bundle.flags */
enum {
    HF_IGNORE_BUYER_LIMIT = 1, /* never HF_OVER_LIMIT; the units still count for later requests */
};

typedef struct hf_line {
    hf_line_kind kind;
    uint32_t id;
    uint32_t units;
    uint32_t tariff;
    uint32_t flags;
} hf_line;

typedef struct hf_request {
    uint64_t buyer;  /* may be 0 only with no key, in a sale with no buyer limit of any kind */
    uint64_t key;    /* a repeat of (buyer, key) gets the same hold; 0: none */
    uint32_t ttl_ms; /* buy ignores it */
    const hf_line *lines;
    uint32_t line_count;
    uint32_t flags;
    hf_line *granted; /* receives the hold's lines, in the order asked; may be NULL */
    uint32_t room;    /* lines that `granted` can take */
} hf_request;

typedef struct hf_change {
    hf_hold_id id;
    uint32_t revision;    /* the hold's, or HF_ANY_REVISION */
    const hf_line *lines; /* all that the hold is to have */
    uint32_t line_count;
    uint32_t flags;
    hf_line *granted; /* this and `room` are as in hf_request */
    uint32_t room;
} hf_change;

typedef enum hf_scope {
    HF_SCOPE_NONE,
    HF_SCOPE_SALE, /* its id is 0 */
    HF_SCOPE_AREA,
    HF_SCOPE_QUOTA,
    HF_SCOPE_CATEGORY,
    HF_SCOPE_CHANNEL,
} hf_scope;

/* What stood in the way of a request. Of several causes it names one.
 *
 *   HF_TAKEN       the line
 *   HF_SOLD_OUT    the line, the scope that is short, and what that has free
 *   HF_NO_RUN      the same; for HF_ANY_AREA, only the line
 *   HF_OVER_LIMIT  in `free`, what the buyer may still take; the line, if the limit is a tariff's
 *   HF_RESTRICTED  the line, and either the seat's channel or the scope that a party is waiting for
 *                  (the sale, if it waits for any area) */
typedef struct hf_refusal {
    uint32_t line; /* an index into the request's lines */
    hf_scope scope;
    uint32_t scope_id;
    uint32_t free;
} hf_refusal;

typedef enum hf_hold_state {
    HF_HOLD_HELD = 1,
    HF_HOLD_SOLD,
    HF_HOLD_EXPIRED, /* only in a notice, or in an entry of the feed */
    HF_HOLD_WAITING, /* an entry of the waiting list */
} hf_hold_state;

typedef struct hf_hold {
    hf_hold_id id;
    hf_hold_state state;
    uint32_t revision; /* starts at 1; amend, exchange, confirm_part and move add one */
    uint64_t buyer;
    uint64_t key;
    uint64_t request_digest;    /* opaque and stable over releases: store it for restore */
    uint64_t venue_fingerprint; /* likewise */
    uint64_t age_ms;            /* since the grant, also once sold or amended */
    uint32_t ms_left;           /* 0 unless held or waiting */
    uint32_t line_count;
    bool repeat; /* this call found the work already done */
} hf_hold;

/* Takes all the lines or none. `hold` keeps them for ttl_ms; `buy` sells them at once.
 * While the hold of a (buyer, key) is held or sold, the same call with the same lines gets it again
 * as it now stands, with `repeat` set; any other gets HF_KEY_CONFLICT. A repeat that overlaps the
 * first call gets the hold or HF_BUSY.
 * Refusals: HF_TAKEN, HF_RESTRICTED, HF_SOLD_OUT, HF_NO_RUN, HF_OVER_LIMIT, HF_FULL, HF_BUSY,
 * HF_NO_ROOM, HF_CLOCK_RANGE, HF_BEHIND. HF_INVALID: no lines, a seat twice, 0 units, a TTL of 0,
 * an unknown flag, or more than max_lines once best-available lines are counted as seats. */
hf_status hf_sale_hold(hf_sale *sale, const hf_request *request, hf_hold *out, hf_refusal *why);
hf_status hf_sale_buy(hf_sale *sale, const hf_request *request, hf_hold *out, hf_refusal *why);

/* ---- one hold ----
 *
 *                 held            sold                  lapsed, given back or unknown
 *   renew         OK              HF_ALREADY_SOLD       HF_GONE
 *   confirm       OK: sold        OK, `repeat` set      HF_GONE
 *   release       OK: free        HF_ALREADY_SOLD       HF_GONE
 *   cancel        HF_NOT_SOLD     OK: free              HF_GONE
 *   amend         OK              HF_ALREADY_SOLD       HF_GONE
 *   confirm_part  OK: sold        HF_ALREADY_SOLD       HF_GONE
 *   exchange      HF_NOT_SOLD     OK                    HF_GONE
 *   consume       HF_NOT_SOLD     OK: ended             HF_GONE
 *
 * Where the table says OK, a stale revision gets HF_CHANGED; only a repeated confirm ignores it.
 * Pass HF_ANY_REVISION to skip that check.
 * HF_GONE is final. Renew, confirm, release and cancel never answer HF_BUSY or HF_BEHIND. */

/* Moves the deadline to now + ttl_ms if that is later, up to max_lifetime_ms. HF_CLOCK_RANGE. */
hf_status hf_sale_renew(hf_sale *sale, hf_hold_id id, uint32_t ttl_ms, uint32_t *ms_left);

/* Confirm sells a held hold, and release gives it back. Cancel gives back a sold one.
 * For confirm, `out` may be NULL, and a hold with no lines is HF_INVALID. */
hf_status hf_sale_confirm(hf_sale *sale, hf_hold_id id, uint32_t revision, hf_hold *out);
hf_status hf_sale_release(hf_sale *sale, hf_hold_id id, uint32_t revision);
hf_status hf_sale_cancel(hf_sale *sale, hf_hold_id id, uint32_t revision);

/* Ends a sold hold whose goods have left for good; it is not for scanning tickets. Its record, its
 * key and its share of the buyer's limits are freed, but nothing goes back on sale: each limit that
 * counted its units falls by them (to 0 at the least; HF_NO_LIMIT stays), and its seats are
 * blocked. A limit that is set while the call is in flight may fall too. HF_BUSY while a change of
 * this hold is in flight. Never HF_BEHIND. */
hf_status hf_sale_consume(hf_sale *sale, hf_hold_id id, uint32_t revision);

/* Make the lines exactly those given, all or nothing, keeping the id and the deadline. Only a
 * counter's net increase needs room, kept seats are never free in between, and a best-available
 * line may choose the hold's own seats. Only `amend` may leave no lines. `confirm_part` is amend
 * and confirm in one step: it sells the lines given and frees the rest.
 * Refusals are those of hold; HF_BUSY also while another change of this hold is in flight. */
hf_status hf_sale_amend(hf_sale *sale, const hf_change *change, hf_hold *out, hf_refusal *why);
hf_status hf_sale_exchange(hf_sale *sale, const hf_change *change, hf_hold *out, hf_refusal *why);
hf_status hf_sale_confirm_part(hf_sale *sale, const hf_change *change, hf_hold *out,
                               hf_refusal *why);

/* One consistent reading of a hold. HF_GONE; HF_NO_ROOM.
 * Here and in take_expired, NULL `lines` skips the copy and is never HF_NO_ROOM. */
hf_status hf_sale_inspect(hf_sale *sale, hf_hold_id id, hf_hold *out, hf_line *lines,
                          uint32_t room);

/* ---- several holds ---- */

typedef struct hf_move { /* NOLINT(clang-analyzer-optin.performance.Padding) */
    hf_hold_id from;
    uint32_t revision; /* of `from`, or HF_ANY_REVISION */
    /* What to move, as HF_LINE_SEAT and HF_LINE_POOL lines. With none, it is all that the call's
     * earlier moves have left in `from`. A seat keeps its tariff, whatever the line says, and a
     * pool's line names the tariff that the units are on. */
    const hf_line *lines;
    uint32_t line_count;
    /* The buyer and the key of a new hold, as in hf_request: neither is inherited. That hold has
     * the state, the start and the deadline of `from`. */
    uint64_t buyer;
    uint64_t key;
    /* 0 makes a new hold. Otherwise the lines join this one, which must be in the same state as
     * `from` and keeps its buyer. `key` must then be 0. */
    hf_hold_id into;
    uint32_t flags; /* HF_IGNORE_BUYER_LIMIT */
} hf_move;

/* Makes up to HF_SALE_MAX_MOVES moves, all or none, and gives the receiving hold of each in `out`.
 * That is a transfer, a split, a merge or a trade.
 *
 * Nothing that moves is ever free, and no pool, quota or capacity needs room. Channels and the
 * waiting list play no part. Buyer limits apply to each buyer's net gain. Each move takes from what
 * `from` had before the call. A hold that is left empty is gone, which frees its key. Revisions
 * rise at both ends. A merge keeps the earlier deadline and start, and adds units to a line of the
 * same pool and tariff. A renewal that overlaps the call may not reach the lines that leave, and
 * may count the lifetime from the start that `into` had.
 *
 * Keys are checked first, so a repeat is answered even if `from` has since changed or gone. A
 * repeat of only some of the moves is HF_KEY_CONFLICT.
 * HF_GONE, HF_CHANGED and HF_OVER_LIMIT give the move's index in `why->line`. HF_FULL, HF_BUSY,
 * HF_BEHIND. HF_INVALID: `from` lacks a line or has none left, `into` is `from` or in another
 * state, a hold would pass max_lines, or one is waiting or a held part of a bundle. */
hf_status hf_sale_move(hf_sale *sale, const hf_move *moves, uint32_t count, hf_hold *out,
                       hf_refusal *why);

/* ---- who has what ---- */

/* The held or sold hold that has the seat, in constant time.
 * HF_NOT_FOUND: the seat is free or blocked. */
hf_status hf_sale_seat_holder(hf_sale *sale, uint32_t seat, hf_hold_id *id);

/* Walks one buyer's holds, as hf_sale_next_hold walks them all. In a sale with index_buyers or any
 * buyer limit, the time grows with the number of that buyer's holds, and otherwise with the number
 * of all holds. */
hf_status hf_sale_next_hold_of(hf_sale *sale, uint64_t buyer, uint64_t *cursor, hf_hold_id *id);

/* ---- channels: who may buy which seat ----
 *
 * Each seat is in one channel, and a tariff says which channels it may take from. Naming another
 * seat is HF_RESTRICTED, and best available never offers one. Pools have quotas instead. */

/* Puts a seat in a channel. If it is held or sold, that counts from when it is next free: seats
 * that a hold keeps or passes on are not checked again. A request that overlaps the call may still
 * get the seat. HF_INVALID: a merge has closed the channel. HF_BEHIND. */
hf_status hf_sale_assign(hf_sale *sale, uint32_t seat, uint32_t channel);

/* After `in_ms`, at one instant and with no further call, every seat of `from` passes to `into`.
 * Until then another merge of `from` replaces this one. From then on `from` is closed for good.
 * HF_INVALID: either channel is closed, or `into` is `from` or is itself due to pass to `from`.
 * Calls that overlap may miss such a circle, and the seats then stay in one of its channels.
 * HF_CLOCK_RANGE, HF_BEHIND. */
hf_status hf_sale_merge_channel(hf_sale *sale, uint32_t from, uint32_t into, uint32_t in_ms);

/* The latest merge of `from`, and the time until it, which is 0 once `from` is closed.
 * HF_NOT_FOUND: it has none. */
hf_status hf_sale_get_merge(const hf_sale *sale, uint32_t from, uint32_t *into, uint32_t *in_ms);

/* The channel that each of `count` seats is now in. Advisory, as hf_sale_seat_states is. */
hf_status hf_sale_seat_channels(const hf_sale *sale, uint32_t first, uint32_t count,
                                uint8_t *channels);

/* ---- the waiting list ----
 *
 * An entry is a hold with no lines, in the state HF_HOLD_WAITING. It has a buyer, a key and a
 * deadline, and takes one of max_holds. Release is leaving, renew keeps the place, and an entry
 * that lapses gives a notice. Confirm, amend and move are HF_INVALID. Its revision is its turn:
 * lower ones are served first. max_lifetime_ms does not apply.
 *
 * While a waiting party could be served, calls that would take from its scope, or use up a quota or
 * capacity that the parties need, get HF_RESTRICTED. Holders may still keep or shrink their lines.
 * So after stock has come back, or a hold's deadline has passed, call hf_sale_offer until it
 * answers HF_NOT_FOUND. Where threads overlap, do so after such a refusal too, or from a timer: the
 * refused call may have had the stock in hand while an offer looked for it.
 *
 * Stock that no waiting party can use stays on public sale. A party is not taken to be able to use
 * stock that an overlapping call is taking, or began to give back before the party joined, or has
 * been giving back for HF_STALL_MS or longer. */

/* Puts a party on the waiting list, and gives its entry. The request has a buyer and one line, of
 * any kind but HF_LINE_SEAT; ttl_ms is how long the party will wait, and `granted` is ignored.
 * Repeats are answered as in hold.
 * HF_OVER_LIMIT: the line would take the buyer past a limit. HF_FULL: no list is free, or the entry
 * would take the last of max_holds, which is left for offers. HF_BUSY, HF_CLOCK_RANGE, HF_BEHIND.
 * HF_INVALID in a sale with no max_waiting_lists. */
hf_status hf_sale_join(hf_sale *sale, const hf_request *request, hf_hold *out, hf_refusal *why);

/* The line that an entry waits for, and its place: 1 more than the earlier parties that wait for
 * some of the same seats or pools. Either result may be NULL. Working out the place takes time in
 * proportion to it.
 * HF_GONE: the party has left, lapsed or had its offer. HF_INVALID: the hold is not an entry. */
hf_status hf_sale_get_place(hf_sale *sale, hf_hold_id id, uint32_t *place, hf_line *awaits);

/* Makes the next offer: holds its line for the earliest party that fits, for ttl_ms, and in the
 * same step ends that party's entry. The offer is an ordinary hold of the party's buyer, whose key
 * is the entry's id. Only this call is told of it. If it lapses or is released, its stock goes to
 * the next party. A party that is by now past a buyer limit, counting its buyer's calls in flight,
 * loses its entry. If a thread stops in this call, the one party that it was serving may be passed
 * over until it wakes. `lines` receives the offer's lines, and may be NULL.
 * HF_NOT_FOUND: no offer is due. HF_NO_ROOM: `lines` is too short, and no offer was made. HF_FULL:
 * an offer needs one of max_holds while the entry still has its own. HF_BUSY, HF_CLOCK_RANGE,
 * HF_BEHIND. */
hf_status hf_sale_offer(hf_sale *sale, uint32_t ttl_ms, hf_hold *out, hf_line *lines,
                        uint32_t room);

/* ---- what is left ---- */

/* free = max(0, limit - held - sold). The split between held and sold may lag calls in flight.
 * A seated area's limit is its unblocked seats. A category's is the sum of its areas', and so is
 * that of a sale with no capacity. A channel's is the unblocked seats that are now in it. A scope's
 * count leaves out what other scopes would refuse. */
typedef struct hf_count {
    uint32_t limit;
    uint32_t free;
    uint32_t held;
    uint32_t sold;
} hf_count;

/* Expires every lapsed hold, then reads counters. Only a channel's count reads the seats. */
hf_status hf_sale_count(hf_sale *sale, hf_scope scope, uint32_t id, hf_count *out);

/* For pages that poll: writes nothing, so holds that lapsed unnoticed still count as held. */
hf_status hf_sale_estimate(const hf_sale *sale, hf_scope scope, uint32_t id, hf_count *out);

/* An hf_seat_state for each of `count` seats. Advisory: it writes nothing, shows lapsed holds as
 * free, and is not one snapshot. */
hf_status hf_sale_seat_states(const hf_sale *sale, uint32_t first, uint32_t count, uint8_t *states);

/* ---- operating ---- */

/* Sets the limit of a pool, a quota or the sale (also one created with no capacity). Below what is
 * taken, holds stand and new ones are refused. HF_INVALID for a seated area, a category or
 * a channel. HF_BEHIND. */
hf_status hf_sale_set_limit(hf_sale *sale, hf_scope scope, uint32_t id, uint32_t limit);

/* Adds `units`, which may be negative, to such a limit. No addition is lost when calls overlap.
 * HF_NO_LIMIT stays as it is. HF_INVALID if the limit would fall below 0 or reach HF_NO_LIMIT.
 * HF_BEHIND. */
hf_status hf_sale_add_units(hf_sale *sale, hf_scope scope, uint32_t id, int32_t units);

/* That limit as it now stands: HF_NO_LIMIT for a sale with no capacity. */
hf_status hf_sale_get_limit(const hf_sale *sale, hf_scope scope, uint32_t id, uint32_t *limit);

/* Take a free seat off sale, and put it back. Blocking a held or sold seat is HF_TAKEN. Blocking a
 * blocked seat, or unblocking any other, is HF_OK and changes nothing. HF_BEHIND. */
hf_status hf_sale_block(hf_sale *sale, uint32_t seat);
hf_status hf_sale_unblock(hf_sale *sale, uint32_t seat);

/* Ends every hold that has units of this pool, held or sold, as release and cancel do. `ended`,
 * which may be NULL, receives their number. A hold that is granted or moved during the call may
 * stand, so to recycle a pool under traffic, set its limit to 0 first. HF_INVALID for a seated
 * area. */
hf_status hf_sale_clear_pool(hf_sale *sale, uint32_t area, uint32_t *ended);

/* Expires up to `most` lapsed holds and returns how many this call expired. Never required. */
size_t hf_sale_sweep(hf_sale *sale, size_t most);

/* Hands out the notice of one lapsed hold, once, expiring due holds itself as needed.
 * HF_NOT_FOUND: none. HF_NO_ROOM and HF_BEHIND consume nothing. Past max_expired, notices are
 * dropped. */
hf_status hf_sale_take_expired(hf_sale *sale, hf_hold *out, hf_line *lines, uint32_t room);

/* Totals since creation. Each thread counts on its own cache line. */
typedef struct hf_sale_stats {
    uint64_t grants;  /* holds, buys, changes, moves, joins and offers, apart from repeats */
    uint64_t repeats; /* those answered from their key */
    uint64_t retries; /* attempts lost to a race: attempts per success is 1 + retries / grants */
    uint64_t refused_taken, refused_sold_out, refused_no_run, refused_over_limit;
    uint64_t refused_key_conflict, refused_busy, refused_full;
    uint64_t expiries;
    uint64_t dropped_notices;
    uint32_t records_in_use;
    uint32_t max_holds;
    /* For a host's timer: until the next hold lapses; 0 if one has; UINT32_MAX if none is held. */
    uint32_t next_deadline_ms;
    size_t bytes_reserved; /* taken from the allocator, apart from the venue */
    /* Holds, buys and releases that left the fast path, and so cost several times as much. */
    uint64_t general_path_calls;
    uint64_t refused_restricted;
    uint32_t waiting; /* entries of the waiting list, with those that have lapsed unnoticed */
} hf_sale_stats;

/* Expires nothing. */
hf_status hf_sale_get_stats(hf_sale *sale, hf_sale_stats *out);

/* ---- saving and restoring ----
 *
 * These are for a host that keeps holds as rows of its own database. image.h saves a whole sale in
 * one call, and store.h keeps it through a crash. */

/* Walks the held, sold and waiting holds. Start with *cursor == 0; HF_NOT_FOUND ends the walk. A
 * hold that lives through the whole walk is met exactly once. */
hf_status hf_sale_next_hold(hf_sale *sale, uint64_t *cursor, hf_hold_id *id);

/* Inserts or replaces a held, sold or waiting hold under its id, in a sale of the same venue and no
 * smaller max_holds. It ignores limits, ends merely held holds that are in its way (on a seat, the
 * key or the id's record) and touches no others. Later ids never repeat restored ones. The host
 * subtracts downtime from ms_left (at 0 the hold lapses at once) and restores blocks and limits
 * itself.
 * HF_CHANGED: older than the hold in place (a lower revision, or held over sold). HF_TAKEN: a sold
 * hold or a blocked seat is in the way. HF_FULL: the result would have no room for its lines.
 * HF_CLOCK_RANGE. HF_INVALID, also in a sale that has a feed. `error` says which. */
hf_status hf_sale_restore(hf_sale *sale, const hf_hold *hold, const hf_line *lines,
                          hf_error *error);

/* Puts a pending notice back, behind those that the sale has. It needs the sale to itself. `hold`
 * is as hf_sale_take_expired or the feed gave it; its state and ms_left are ignored. The host adds
 * downtime to age_ms. HF_FULL: max_expired notices are pending. HF_INVALID. `error` says which. */
hf_status hf_sale_restore_notice(hf_sale *sale, const hf_hold *hold, const hf_line *lines,
                                 hf_error *error);

/* As hf_sale_merge_channel, but `into` may be closed or be due to pass to `from`, so that stored
 * merges can be put back in any order. Put the seats in their channels first. */
hf_status hf_sale_restore_merge(hf_sale *sale, uint32_t from, uint32_t into, uint32_t in_ms);

/* Recounts everything from the holds and compares that with every seat, counter and index. It
 * changes nothing. HF_CORRUPT, with the first mismatch in `error`; HF_NO_MEMORY. */
hf_status hf_sale_audit(hf_sale *sale, hf_error *error);

#ifdef __cplusplus
}
#endif
#endif
