/* Loads the module: its settings, its data type and its commands. */
#include "commands.h"
#include "datatype.h"
#include "expiry.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct command_class {
    const char *flags;
    const char *categories;
    uint64_t key_flags;
} command_class;

#define READS (VK_KEY_READ_ONLY | VK_KEY_ACCESS)
#define UPDATES (VK_KEY_READ_WRITE | VK_KEY_ACCESS | VK_KEY_UPDATE)

/* Only creation is refused for want of memory: a sale reserves its holds' room then. */
static const command_class creates = {"write deny-oom", "write slow",
                                      VK_KEY_READ_WRITE | VK_KEY_INSERT};
static const command_class writes = {"write fast", "write fast", UPDATES};
static const command_class replays = {"write", "write slow dangerous", UPDATES};
static const command_class reads = {"readonly fast", "read fast", READS};
static const command_class scans = {"readonly", "read slow", READS};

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
    COMMAND(limit, writes, -4, "Sets the limit of the sale, a pool or a quota") \
    COMMAND(block, writes, -3, "Takes seats off sale, all or nothing") \
    COMMAND(unblock, writes, -3, "Puts blocked seats on sale") \
    COMMAND(inspect, reads, 3, "Describes a hold") \
    COMMAND(count, reads, -2, "Counts the sale, an area, a quota or a category") \
    COMMAND(info, reads, 2, "Gives a sale's settings and statistics") \
    COMMAND(find, reads, -4, "Gives the number of a named seat, area or category") \
    COMMAND(describe, reads, 4, "Gives the names of a seat or area") \
    COMMAND(holds, scans, -3, "Walks the ids of a sale's holds") \
    COMMAND(seats, scans, -2, "Gives the state of each seat") \
    COMMAND(audit, scans, 2, "Recounts a sale from its holds") \
    COMMAND(apply, replays, 3, "Replays an effect; internal to replication and the log")
// clang-format on

/* The server checks the count of arguments first, and gives a handler no data of its own. */
#define HANDLER(name, class, arity, summary)                                                       \
    static int handle_##name(vk_context *context, vk_string **argv, int argc)                      \
    {                                                                                              \
        call self = call_begin(context, argv, argc);                                               \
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
} command;

#define ROW(name, class, arity, summary) {"hf." #name, handle_##name, &(class), arity, summary},
static const command commands[] = {COMMANDS(ROW)};

static bool declare(vk_context *context, const command *self)
{
    static const vk_info_version version = {.version = 1, .key_spec_size = sizeof(vk_key_spec)};
    vk_key_spec keys[2] = {
        {.flags = self->class->key_flags, .begin_kind = VK_KEY_AT_INDEX, .begin.index = 1}};
    const vk_command_info info = {
        .version = &version, .summary = self->summary, .arity = self->arity, .key_specs = keys};
    if (server.CreateCommand(context, self->name, self->handler, self->class->flags, 1, 1, 1))
        return false;
    vk_command *made = server.GetCommand(context, self->name);
    return server.SetCommandInfo(made, &info) == VK_OK &&
           (!server.SetCommandACLCategories ||
            server.SetCommandACLCategories(made, self->class->categories) == VK_OK);
}

static bool configure(vk_string **argv, int argc)
{
    if (argc == 0)
        return true;
    if (argc != 2 || strcasecmp(server.StringPtrLen(argv[0], NULL), "max-sale-bytes") != 0)
        return false;
    const char *bytes = server.StringPtrLen(argv[1], NULL);
    shop_max_bytes = strtoull(bytes, NULL, 10);
    return shop_max_bytes > 0 && bytes[strspn(bytes, "0123456789")] == '\0';
}

__attribute__((visibility("default"))) vk_handler RedisModule_OnLoad;

int RedisModule_OnLoad(vk_context *context, vk_string **argv, int argc)
{
    const char *missing = server_connect(context);
    if (missing) {
        fprintf(stderr, "Holdfast needs Valkey or Redis 7.0 or later: %s is missing\n", missing);
        return VK_ERROR;
    }
    if (server.IsModuleNameBusy("holdfast"))
        return VK_ERROR;
    server.SetModuleAttribs(context, "holdfast", 1, 1);
    if (!configure(argv, argc)) {
        server.Log(context, "warning", "the module's only setting is: max-sale-bytes NUMBER");
        return VK_ERROR;
    }
    server.SetModuleOptions(context, VK_HANDLES_IO_ERRORS | VK_HANDLES_ASYNC_LOAD |
                                         (server.MustObeyClient ? VK_HANDLES_ATOMIC_MIGRATION : 0));
    if (!datatype_register(context))
        return VK_ERROR;
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        if (!declare(context, &commands[i]))
            return VK_ERROR;
    expiry_start(context);
    return VK_OK;
}
