#include "host/server.h"

vk_calls server;

typedef int lookup_call(const char *name, void *destination);

const char *server_connect(vk_context *context)
{
    /* The context that loads a module starts with a pointer to the server's look-up function,
     * which finds every other call by name. */
    lookup_call *const lookup = *(lookup_call **)context;
    const char *missing = NULL;
#define FIND(result, name, parameters) lookup("RedisModule_" #name, &server.name);
#define REQUIRE(result, name, parameters) missing = server.name ? missing : #name;
    VK_REQUIRED_CALLS(FIND)
    VK_OPTIONAL_CALLS(FIND)
    VK_REQUIRED_CALLS(REQUIRE)
    return missing;
}

void *server_try_calloc(size_t size)
{
    if (server.TryCalloc)
        return server.TryCalloc(1, size);
    /* Older servers have no TryCalloc. Clearing a block from TryAlloc would make all its pages
     * resident, so TryAlloc only tests whether Calloc can succeed. */
    void *trial = server.TryAlloc(size);
    if (!trial)
        return NULL;
    server.Free(trial);
    return server.Calloc(1, size);
}

vk_string *server_copy_string(const vk_string *original)
{
    size_t size;
    const char *text = server.StringPtrLen(original, &size);
    return server.CreateString(NULL, text, size);
}

bool server_call_succeeded(vk_reply *reply)
{
    if (!reply)
        return false;
    const bool succeeded = server.CallReplyType(reply) != VK_REPLY_ERROR;
    server.FreeCallReply(reply);
    return succeeded;
}

uint64_t server_now_ms(void)
{
    return (uint64_t)server.Milliseconds();
}

bool server_may_write(vk_context *context)
{
    return !(server.GetContextFlags(context) & (VK_IS_REPLICA | VK_IS_LOADING)) &&
           !server.AvoidReplicaTraffic();
}

bool server_is_replaying(vk_context *context)
{
    return (server.GetContextFlags(context) & (VK_IS_REPLICATED | VK_IS_LOADING)) ||
           (server.MustObeyClient && server.MustObeyClient(context));
}
