/* The part of the server's module interface that Holdfast uses. Valkey and Redis 7.0 and later
 * share it. No package ships its header, so the layouts and numbers here restate that ABI. */
#ifndef HOLDFAST_VALKEY_SERVER_H
#define HOLDFAST_VALKEY_SERVER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct vk_context vk_context;
typedef struct vk_string vk_string;
typedef struct vk_key vk_key;
typedef struct vk_type vk_type;
typedef struct vk_io vk_io;
typedef struct vk_digest vk_digest;
typedef struct vk_reply vk_reply;
typedef struct vk_command vk_command;
typedef struct vk_info vk_info;

enum {
    VK_OK = 0,
    VK_ERROR = 1,

    VK_OPEN_READ = 1 << 0,
    VK_OPEN_WRITE = 1 << 1,
    VK_OPEN_NO_TOUCH = 1 << 16,
    VK_KEY_EMPTY = 0,

    VK_IS_REPLICA = 1 << 3,
    VK_IS_CLUSTER = 1 << 5,
    VK_IS_REPLICATED = 1 << 12,
    VK_IS_LOADING = 1 << 13,

    VK_HANDLES_IO_ERRORS = 1 << 0,
    VK_HANDLES_ASYNC_LOAD = 1 << 2,
    VK_HANDLES_ATOMIC_MIGRATION = 1 << 5, /* Valkey only */

    VK_EVENTS_GENERIC = 1 << 2,
    VK_REPLY_ERROR = 1,

    VK_KEY_READ_ONLY = 1 << 0,
    VK_KEY_READ_WRITE = 1 << 1,
    VK_KEY_ACCESS = 1 << 4,
    VK_KEY_UPDATE = 1 << 5,
    VK_KEY_INSERT = 1 << 6,
    VK_KEY_AT_INDEX = 2,
    VK_KEYS_COUNTED = 3,

    VK_ARGUMENT_OPTIONAL = 1 << 0,
    VK_ARGUMENT_MULTIPLE = 1 << 1,
};

typedef int vk_handler(vk_context *context, vk_string **argv, int argc);
typedef void vk_timer_handler(vk_context *context, void *data);
typedef void vk_info_handler(vk_info *info, int for_crash_report);
typedef int vk_event_handler(vk_context *context, int kind, const char *event, vk_string *key);

/* Version 3 of a data type's methods. */
typedef struct vk_type_methods {
    uint64_t version;
    void *(*rdb_load)(vk_io *io, int encoding);
    void (*rdb_save)(vk_io *io, void *value);
    void (*aof_rewrite)(vk_io *io, vk_string *key, void *value);
    size_t (*mem_usage)(const void *value);
    void (*digest)(vk_digest *digest, void *value);
    void (*free)(void *value);
    void *aux_load, *aux_save;
    int aux_save_triggers;
    void *free_effort, *unlink;
    void *(*copy)(vk_string *from, vk_string *to, const void *value);
    void *defrag;
} vk_type_methods;

typedef struct vk_key_spec {
    const char *notes;
    uint64_t flags;
    int begin_kind;
    union {
        int index;
        struct {
            const char *word;
            int from;
        } keyword;
    } begin;
    int find_kind; /* 0: the one key at `begin` */
    int find[3];   /* VK_KEYS_COUNTED: the count's and the first key's offsets, and the step */
} vk_key_spec;

typedef enum vk_argument_type {
    VK_ARGUMENT_STRING = 0,
    VK_ARGUMENT_INTEGER = 1,
    VK_ARGUMENT_KEY = 3,
    VK_ARGUMENT_TOKEN = 6,
    VK_ARGUMENT_ONE_OF = 7,
    VK_ARGUMENT_BLOCK = 8,
} vk_argument_type;

/* A list of arguments ends with a zeroed one. */
typedef struct vk_argument {
    const char *name;
    vk_argument_type type;
    int key_spec_index;
    const char *token; /* the keyword that comes before the value */
    const char *summary, *since;
    int flags;
    const char *deprecated_since;
    const struct vk_argument *parts; /* of a ONE_OF or a BLOCK */
    const char *display_text;
} vk_argument;

typedef struct vk_info_version {
    int version;
    size_t history_size, key_spec_size, argument_size;
} vk_info_version;

typedef struct vk_command_info {
    const vk_info_version *version;
    const char *summary, *complexity, *since;
    void *history;
    const char *tips;
    int arity;
    vk_key_spec *key_specs; /* ends with a zeroed one */
    const vk_argument *arguments;
} vk_command_info;

// clang-format off
#define VK_REQUIRED_CALLS(CALL) \
    CALL(void, SetModuleAttribs, (vk_context *, const char *, int, int)) \
    CALL(int, IsModuleNameBusy, (const char *)) \
    CALL(void, SetModuleOptions, (vk_context *, int)) \
    CALL(void, Log, (vk_context *, const char *, const char *, ...)) \
    CALL(int, CreateCommand, (vk_context *, const char *, vk_handler *, const char *, int, int, int)) \
    CALL(int, IsKeysPositionRequest, (vk_context *)) \
    CALL(void, KeyAtPosWithFlags, (vk_context *, int, int)) \
    CALL(vk_command *, GetCommand, (vk_context *, const char *)) \
    CALL(int, SetCommandInfo, (vk_command *, const vk_command_info *)) \
    CALL(vk_type *, CreateDataType, (vk_context *, const char *, int, vk_type_methods *)) \
    CALL(int, SubscribeToKeyspaceEvents, (vk_context *, int, vk_event_handler *)) \
    CALL(int, RegisterInfoFunc, (vk_context *, vk_info_handler *)) \
    CALL(int, InfoAddSection, (vk_info *, const char *)) \
    CALL(int, InfoAddFieldULongLong, (vk_info *, const char *, unsigned long long)) \
    CALL(vk_context *, GetDetachedThreadSafeContext, (vk_context *)) \
    CALL(int, GetContextFlags, (vk_context *)) \
    CALL(int, AvoidReplicaTraffic, (void)) \
    CALL(long long, Milliseconds, (void)) \
    CALL(uint64_t, CreateTimer, (vk_context *, long long, vk_timer_handler *, void *)) \
    CALL(void *, TryAlloc, (size_t)) \
    CALL(void *, Calloc, (size_t, size_t)) \
    CALL(void *, Realloc, (void *, size_t)) \
    CALL(void, Free, (void *)) \
    CALL(vk_string *, CreateString, (vk_context *, const char *, size_t)) \
    CALL(void, FreeString, (vk_context *, vk_string *)) \
    CALL(const char *, StringPtrLen, (const vk_string *, size_t *)) \
    CALL(int, GetSelectedDb, (vk_context *)) \
    CALL(int, SelectDb, (vk_context *, int)) \
    CALL(vk_key *, OpenKey, (vk_context *, vk_string *, int)) \
    CALL(void, CloseKey, (vk_key *)) \
    CALL(int, KeyType, (vk_key *)) \
    CALL(vk_type *, ModuleTypeGetType, (vk_key *)) \
    CALL(void *, ModuleTypeGetValue, (vk_key *)) \
    CALL(int, ModuleTypeSetValue, (vk_key *, vk_type *, void *)) \
    CALL(int, SignalModifiedKey, (vk_context *, vk_string *)) \
    CALL(int, Replicate, (vk_context *, const char *, const char *, ...)) \
    CALL(int, ReplicateVerbatim, (vk_context *)) \
    CALL(vk_reply *, Call, (vk_context *, const char *, const char *, ...)) \
    CALL(int, CallReplyType, (vk_reply *)) \
    CALL(void, FreeCallReply, (vk_reply *)) \
    CALL(int, ReplyWithError, (vk_context *, const char *)) \
    CALL(int, ReplyWithSimpleString, (vk_context *, const char *)) \
    CALL(int, ReplyWithNull, (vk_context *)) \
    CALL(int, ReplyWithLongLong, (vk_context *, long long)) \
    CALL(int, ReplyWithDouble, (vk_context *, double)) \
    CALL(int, ReplyWithCString, (vk_context *, const char *)) \
    CALL(int, ReplyWithStringBuffer, (vk_context *, const char *, size_t)) \
    CALL(int, ReplyWithArray, (vk_context *, long)) \
    CALL(int, ReplyWithMap, (vk_context *, long)) \
    CALL(void, SaveUnsigned, (vk_io *, uint64_t)) \
    CALL(uint64_t, LoadUnsigned, (vk_io *)) \
    CALL(void, SaveStringBuffer, (vk_io *, const char *, size_t)) \
    CALL(char *, LoadStringBuffer, (vk_io *, size_t *)) \
    CALL(int, IsIOError, (vk_io *)) \
    CALL(const vk_string *, GetKeyNameFromIO, (vk_io *)) \
    CALL(int, GetDbIdFromIO, (vk_io *)) \
    CALL(void, EmitAOF, (vk_io *, const char *, const char *, ...)) \
    CALL(void, DigestAddStringBuffer, (vk_digest *, const char *, size_t)) \
    CALL(void, DigestEndSequence, (vk_digest *))

/* NULL on servers that lack them. Only Valkey has MustObeyClient. */
#define VK_OPTIONAL_CALLS(CALL) \
    CALL(void *, TryCalloc, (size_t, size_t)) \
    CALL(int, SetCommandACLCategories, (vk_command *, const char *)) \
    CALL(int, MustObeyClient, (vk_context *))
// clang-format on

// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declarator.
#define VK_DECLARE(result, name, parameters) result(*name) parameters;
typedef struct vk_calls {
    VK_REQUIRED_CALLS(VK_DECLARE)
    VK_OPTIONAL_CALLS(VK_DECLARE)
} vk_calls;

extern vk_calls server;

/* Fills `server`. Returns NULL, or the name of a required call that this server lacks. */
const char *server_connect(vk_context *context);

/* Zeroed memory that counts towards the server's maxmemory. Returns NULL if there is none, whereas
 * the server's own Calloc would abort. */
void *server_try_calloc(size_t size);

/* A string that belongs to no context. Free it with FreeString(NULL, ...). */
vk_string *server_copy_string(const vk_string *original);

/* Takes the reply of a Call, which may be NULL, and frees it. False if it is NULL or an error. */
bool server_call_succeeded(vk_reply *reply);

/* The wall clock. Deadlines use it because no other clock means the same on another node, or after
 * a restart. */
uint64_t server_now_ms(void);

/* False on a replica, and on a primary that is loading or paused for a failover. */
bool server_may_write(vk_context *context);

/* True if the command comes from the log, this node's primary or a slot's former owner. */
bool server_is_replaying(vk_context *context);

#endif
