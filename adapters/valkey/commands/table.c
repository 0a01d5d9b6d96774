#include "commands/table.h"

#include "commands/commands.h"
#include "commands/syntax.h"
#include "common/integer.h"

typedef struct command_class {
    const char *flags;
    const char *categories;
    uint64_t key_flags;
    bool counts_keys; /* the first argument is not the key, but says how many keys follow */
} command_class;

#define READS (VK_KEY_READ_ONLY | VK_KEY_ACCESS)
#define UPDATES (VK_KEY_READ_WRITE | VK_KEY_ACCESS | VK_KEY_UPDATE)

/* Only HF.CREATE is refused at maxmemory, because a sale reserves the memory for all its holds when
 * it is created. */
static const command_class creates = {"write deny-oom", "write slow",
                                      VK_KEY_READ_WRITE | VK_KEY_INSERT, false};
static const command_class writes = {"write fast", "write fast", UPDATES, false};
static const command_class bundles = {"write getkeys-api", "write slow", UPDATES, true};
static const command_class replays = {"write", "write slow dangerous", UPDATES, false};
static const command_class reads = {"readonly fast", "read fast", READS, false};
static const command_class scans = {"readonly", "read slow", READS, false};

/* The name, its class, its count of arguments (negative: at least) and its summary. */
// clang-format off
#define COMMANDS(COMMAND) \
    COMMAND(create, creates, -3, "Creates a sale from a seat map") \
    COMMAND(hold, writes, -6, "Holds seats and units for a time, all or nothing") \
    COMMAND(buy, writes, -5, "Sells seats and units at once, all or nothing") \
    COMMAND(amend, writes, -3, "Replaces the lines of a held hold") \
    COMMAND(exchange, writes, -5, "Replaces the lines of a sold hold") \
    COMMAND(confirm, writes, -3, "Sells a hold, or only the lines given") \
    COMMAND(renew, writes, -4, "Extends a hold") \
    COMMAND(release, writes, -3, "Gives back a held hold") \
    COMMAND(cancel, writes, -3, "Gives back a sold hold") \
    COMMAND(consume, writes, -3, "Ends a sold hold whose goods have left for good") \
    COMMAND(move, writes, -6, "Passes seats and units between holds, all or nothing") \
    COMMAND(bundle, bundles, -7, "Sells seats and units of several sales, all or nothing") \
    COMMAND(join, writes, -6, "Puts a party on the waiting list") \
    COMMAND(offer, writes, 3, "Makes the waiting list's next offer") \
    COMMAND(add, writes, -4, "Moves the limit of the sale, a pool or a quota") \
    COMMAND(assign, writes, -4, "Puts seats in a channel, all or nothing") \
    COMMAND(merge, writes, -4, "Passes a channel's seats to another, now or later") \
    COMMAND(limit, writes, -4, "Sets the limit of the sale, a pool or a quota") \
    COMMAND(block, writes, -3, "Takes seats off sale, all or nothing") \
    COMMAND(unblock, writes, -3, "Puts blocked seats on sale") \
    COMMAND(inspect, reads, -3, "Describes a hold") \
    COMMAND(holder, reads, 3, "Describes the hold that has a seat") \
    COMMAND(count, reads, -2, "Counts the sale, an area, a quota, a category or a channel") \
    COMMAND(info, reads, 2, "Gives a sale's settings and statistics") \
    COMMAND(find, reads, -4, "Gives the number of a named seat, area or category") \
    COMMAND(describe, reads, 4, "Describes a seat, area, tariff or channel") \
    COMMAND(holds, scans, -3, "Walks the ids of a sale's or a buyer's holds") \
    COMMAND(seats, scans, -2, "Gives the state of each seat") \
    COMMAND(channels, scans, -2, "Gives the channel of each seat") \
    COMMAND(place, scans, 3, "Gives a party's place on the waiting list") \
    COMMAND(audit, scans, 2, "Recounts a sale from its holds") \
    COMMAND(apply, replays, 3, "Replays an effect; internal to replication and the log")
// clang-format on

/* To route a command in a cluster, the server asks its handler for keys that are counted. */
static int name_keys(vk_context *context, vk_string **argv, int argc)
{
    size_t size;
    const char *text = server.StringPtrLen(argv[1], &size);
    uint64_t count;
    if (integer_parse_bytes(text, size, 1, (uint64_t)argc - 2, &count))
        for (int i = 0; i < (int)count; i++)
            server.KeyAtPosWithFlags(context, 2 + i, UPDATES);
    return VK_OK;
}

/* Each command needs a handler of its own, because the server passes a handler nothing that would
 * say which command it serves. The server has already checked the count of arguments. */
#define HANDLER(name, class, arity, summary)                                                       \
    static int handle_##name(vk_context *context, vk_string **argv, int argc)                      \
    {                                                                                              \
        if ((class).counts_keys && server.IsKeysPositionRequest(context))                          \
            return name_keys(context, argv, argc);                                                 \
        invocation self = invocation_begin(context, argv, argc, !(class).counts_keys);             \
        command_##name(&self);                                                                     \
        return VK_OK;                                                                              \
    }
COMMANDS(HANDLER)

typedef struct command {
    const char *name;
    vk_handler *handler;
    const command_class *class;
    int arity;
    const char *summary;
    const vk_argument *arguments;
} command;

#define ROW(name, class, arity, summary)                                                           \
    {"hf." #name, handle_##name, &(class), arity, summary, syntax_##name},
static const command commands[] = {COMMANDS(ROW)};

static bool declare(vk_context *context, const command *self)
{
    static const vk_info_version version = {
        .version = 1, .key_spec_size = sizeof(vk_key_spec), .argument_size = sizeof(vk_argument)};
    vk_key_spec keys[2] = {
        {.flags = self->class->key_flags, .begin_kind = VK_KEY_AT_INDEX, .begin.index = 1}};
    if (self->class->counts_keys) {
        keys[0].find_kind = VK_KEYS_COUNTED;
        keys[0].find[1] = keys[0].find[2] = 1;
    }
    const int key = self->class->counts_keys ? 0 : 1;
    const vk_command_info info = {.version = &version,
                                  .summary = self->summary,
                                  .arity = self->arity,
                                  .key_specs = keys,
                                  .arguments = self->arguments};
    if (server.CreateCommand(context, self->name, self->handler, self->class->flags, key, key, key))
        return false;
    vk_command *made = server.GetCommand(context, self->name);
    return server.SetCommandInfo(made, &info) == VK_OK &&
           (!server.SetCommandACLCategories ||
            server.SetCommandACLCategories(made, self->class->categories) == VK_OK);
}

bool commands_register(vk_context *context)
{
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        if (!declare(context, &commands[i]))
            return false;
    return true;
}
