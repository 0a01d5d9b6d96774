/* Loads the module: its settings, its data type and its commands.
 *
 * Each folder uses only those above it in this list:
 *   host/      the server's module interface, and buffers in the server's memory
 *   value/     the value of one key, and its encoding; nothing here opens a key or sends a reply
 *   keyspace/  sales under keys: the data type, replication, expiry timers and the notice stream
 *   commands/  the HF.* commands: their arguments, work and replies */
#include "commands/table.h"
#include "common/integer.h"
#include "keyspace/datatype.h"
#include "keyspace/expiry.h"

#include <stdio.h>
#include <strings.h>

static bool configure(vk_string **argv, int argc)
{
    if (argc == 0)
        return true;
    if (argc != 2 || strcasecmp(server.StringPtrLen(argv[0], NULL), "max-sale-bytes") != 0)
        return false;
    uint64_t bytes;
    if (!integer_parse(server.StringPtrLen(argv[1], NULL), 1, SIZE_MAX, &bytes))
        return false;
    max_sale_bytes = bytes;
    return true;
}

static void write_info(vk_info *out, int for_crash_report)
{
    (void)for_crash_report;
    server.InfoAddSection(out, "");
    server.InfoAddFieldULongLong(out, "stopped_sales", sale_object_count_stopped());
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
    if (!datatype_register(context) || !commands_register(context))
        return VK_ERROR;
    expiry_register(context);
    server.RegisterInfoFunc(context, write_info);
    return VK_OK;
}
