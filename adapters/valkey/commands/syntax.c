#include "commands/syntax.h"

// clang-format off

/* An argument is one of these, optionally followed by AFTER and by one of the three flags, all in
 * braces. {INTEGER("count"), AFTER("COUNT"), OPTIONAL} is what a manual writes as [COUNT count]. */
#define INTEGER(label) .name = (label), .type = VK_ARGUMENT_INTEGER
#define STRING(label) .name = (label), .type = VK_ARGUMENT_STRING
#define KEYWORD(label, word) .name = (label), .type = VK_ARGUMENT_TOKEN, .token = (word)
#define ONE_OF(label, ...) .name = (label), .type = VK_ARGUMENT_ONE_OF, PARTS(__VA_ARGS__)
#define BLOCK(label, ...) .name = (label), .type = VK_ARGUMENT_BLOCK, PARTS(__VA_ARGS__)
#define PARTS(...) .parts = (const vk_argument[]){__VA_ARGS__, {0}}

#define AFTER(word) .token = (word)

#define OPTIONAL .flags = VK_ARGUMENT_OPTIONAL
#define ONE_OR_MORE .flags = VK_ARGUMENT_MULTIPLE
#define ANY_NUMBER .flags = (VK_ARGUMENT_OPTIONAL | VK_ARGUMENT_MULTIPLE)

/* Arguments that several commands take. Ids and buyers are strings here, as they are in replies,
 * since many clients keep integers in doubles. */
#define KEY {.name = "key", .type = VK_ARGUMENT_KEY}
#define ID {STRING("id")}
#define REQUEST_KEY {STRING("request-key"), AFTER("KEY"), OPTIONAL}
#define IGNORE_LIMIT {KEYWORD("ignorelimit", "IGNORELIMIT"), OPTIONAL}
#define IF_REVISION {INTEGER("revision"), AFTER("REVISION"), OPTIONAL}
#define IF_BUYER {STRING("buyer"), AFTER("BUYER"), OPTIONAL}
#define STALE {KEYWORD("stale", "STALE"), OPTIONAL}
#define SALE {KEYWORD("sale", "SALE")}
#define AREA {INTEGER("area"), AFTER("AREA")}
#define QUOTA {INTEGER("quota"), AFTER("QUOTA")}
#define CATEGORY {INTEGER("category"), AFTER("CATEGORY")}
#define CHANNEL {INTEGER("channel"), AFTER("CHANNEL")}
#define RANGE {BLOCK("range", {INTEGER("first")}, {INTEGER("count")}), OPTIONAL}
#define LIMIT(label) ONE_OF(label, {INTEGER("limit")}, {KEYWORD("none", "NONE")})
#define LINE .name = "line", .type = VK_ARGUMENT_BLOCK, .parts = line

static const vk_argument line[] = {
    {ONE_OF("what",
        {INTEGER("seat"), AFTER("SEAT")},
        {BLOCK("best", {ONE_OF("where", {INTEGER("area")}, {KEYWORD("any", "ANY")}, CATEGORY)},
                       {INTEGER("units")}), AFTER("BEST")},
        {BLOCK("pool", {ONE_OF("where", {INTEGER("area")}, CATEGORY)},
                       {INTEGER("units")}), AFTER("POOL")})},
    {INTEGER("tariff"), AFTER("TARIFF"), OPTIONAL},
    {KEYWORD("beside", "BESIDE"), OPTIONAL},
    {KEYWORD("split", "SPLIT"), OPTIONAL},
    {KEYWORD("pack", "PACK"), OPTIONAL},
    {0},
};

#define SYNTAX(command, ...) const vk_argument syntax_##command[] = {__VA_ARGS__, {0}}

SYNTAX(create, KEY, {STRING("seat-map")},
    {BLOCK("quotas", {LIMIT("quota"), AFTER("QUOTA")}), ANY_NUMBER},
    {BLOCK("tariffs", {INTEGER("count"), AFTER("TARIFF")}, {INTEGER("quota"), ANY_NUMBER},
        {INTEGER("units"), AFTER("PERBUYER"), OPTIONAL}, {BLOCK("channels", CHANNEL), ANY_NUMBER}), ANY_NUMBER},
    {INTEGER("capacity"), AFTER("CAPACITY"), OPTIONAL},
    {INTEGER("buyer-limit"), AFTER("BUYERLIMIT"), OPTIONAL},
    {INTEGER("max-lifetime-ms"), AFTER("MAXLIFETIME"), OPTIONAL},
    {INTEGER("max-holds"), AFTER("MAXHOLDS"), OPTIONAL},
    {INTEGER("max-lines"), AFTER("MAXLINES"), OPTIONAL},
    {INTEGER("max-notices"), AFTER("MAXNOTICES"), OPTIONAL},
    {KEYWORD("indexbuyers", "INDEXBUYERS"), OPTIONAL},
    {INTEGER("waiting-lists"), AFTER("WAITINGLISTS"), OPTIONAL},
    {KEYWORD("strictwaiting", "STRICTWAITING"), OPTIONAL},
    {INTEGER("offer-ttl-ms"), AFTER("OFFERTTL"), OPTIONAL},
    {BLOCK("columns", {STRING("name"), AFTER("COLUMN")}, {STRING("header")}), ANY_NUMBER});

SYNTAX(hold, KEY, {STRING("buyer")}, {INTEGER("ttl-ms")}, {LINE, ONE_OR_MORE}, REQUEST_KEY, IGNORE_LIMIT);
SYNTAX(buy, KEY, {STRING("buyer")}, {LINE, ONE_OR_MORE}, REQUEST_KEY, IGNORE_LIMIT);
SYNTAX(amend, KEY, ID, {LINE, ANY_NUMBER}, IGNORE_LIMIT, IF_REVISION, IF_BUYER);
SYNTAX(exchange, KEY, ID, {LINE, ONE_OR_MORE}, IGNORE_LIMIT, IF_REVISION, IF_BUYER);
SYNTAX(confirm, KEY, ID, {LINE, ANY_NUMBER}, IGNORE_LIMIT, IF_REVISION, IF_BUYER);
SYNTAX(renew, KEY, ID, {INTEGER("ttl-ms")}, IF_BUYER);
SYNTAX(release, KEY, ID, IF_REVISION, IF_BUYER);
SYNTAX(cancel, KEY, ID, IF_REVISION, IF_BUYER);
SYNTAX(consume, KEY, ID, IF_REVISION, IF_BUYER);
SYNTAX(move, KEY,
    {BLOCK("move", {STRING("id"), AFTER("FROM")},
        {ONE_OF("where", {STRING("new-buyer"), AFTER("TO")}, {STRING("into-id"), AFTER("INTO")})},
        {LINE, ANY_NUMBER}, REQUEST_KEY, IGNORE_LIMIT, IF_REVISION, IF_BUYER), ONE_OR_MORE});
SYNTAX(bundle, {INTEGER("numkeys")}, {.name = "key", .type = VK_ARGUMENT_KEY, ONE_OR_MORE}, {STRING("buyer")},
    {BLOCK("parts", {KEYWORD("part", "PART")}, {LINE, ONE_OR_MORE}), ONE_OR_MORE},
    REQUEST_KEY, IGNORE_LIMIT, {KEYWORD("sameseats", "SAMESEATS"), OPTIONAL});

SYNTAX(join, KEY, {STRING("buyer")}, {INTEGER("ttl-ms")}, {LINE}, REQUEST_KEY, IGNORE_LIMIT);
SYNTAX(place, KEY, ID);
SYNTAX(offer, KEY, {INTEGER("ttl-ms")});

SYNTAX(limit, KEY, {ONE_OF("scope", SALE, AREA, QUOTA)}, {LIMIT("new-limit")});
SYNTAX(add, KEY, {ONE_OF("scope", SALE, AREA, QUOTA)}, {INTEGER("units")});
SYNTAX(assign, KEY, {INTEGER("channel")}, {INTEGER("seat"), ONE_OR_MORE});
SYNTAX(merge, KEY, {INTEGER("from")}, {INTEGER("into")}, {INTEGER("in-ms"), OPTIONAL});
SYNTAX(block, KEY, {INTEGER("seat"), ONE_OR_MORE});
SYNTAX(unblock, KEY, {INTEGER("seat"), ONE_OR_MORE});
SYNTAX(audit, KEY);

SYNTAX(inspect, KEY, ID, STALE);
SYNTAX(holds, KEY, {INTEGER("cursor")}, {INTEGER("count"), AFTER("COUNT"), OPTIONAL}, IF_BUYER, STALE);
SYNTAX(holder, KEY, {INTEGER("seat")});
SYNTAX(count, KEY, {ONE_OF("scope", SALE, AREA, QUOTA, CATEGORY, CHANNEL), OPTIONAL});
SYNTAX(seats, KEY, RANGE);
SYNTAX(channels, KEY, RANGE);
SYNTAX(info, KEY);
SYNTAX(describe, KEY,
    {ONE_OF("what", {INTEGER("seat"), AFTER("SEAT")}, AREA, {INTEGER("tariff"), AFTER("TARIFF")}, CHANNEL)});
SYNTAX(find, KEY,
    {ONE_OF("what",
        {BLOCK("seat", {STRING("section")}, {STRING("row")}, {STRING("label")},
                       {STRING("category"), OPTIONAL}), AFTER("SEAT")},
        {BLOCK("area", {STRING("section")}, {STRING("category"), OPTIONAL}), AFTER("AREA")},
        {BLOCK("pool", {STRING("section")}, {STRING("category"), OPTIONAL}), AFTER("POOL")},
        {STRING("category"), AFTER("CATEGORY")})});

SYNTAX(apply, KEY, {STRING("effect")});

// clang-format on
