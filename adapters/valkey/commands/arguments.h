/* A command as it runs: its arguments, read left to right, and the sale under its key.
 *
 * The first bad argument is answered with an error at once, and the rest are discarded. Later reads
 * give zero. So a command reads all its arguments without checking each, and then finds out from
 * `open_to_read` or `open_to_write` whether to go on. */
#ifndef HOLDFAST_VALKEY_ARGUMENTS_H
#define HOLDFAST_VALKEY_ARGUMENTS_H

#include "host/server.h"
#include "value/sale_object.h"

typedef struct invocation {
    vk_context *context;
    vk_string *name; /* the key */
    vk_string **next;
    int left;
    const char *argument; /* the next one; "" after the last */
    size_t argument_size;
    uint32_t line_count; /* taken so far */
    bool failed;
    const char *step; /* in a command of several steps, what errors call one; otherwise NULL */
    uint32_t step_number;
    bool accepts_stale;  /* lets open_to_read open a stopped sale */
    sale_object *object; /* set by open_to_read and open_to_write */
    uint64_t now_ms;     /* likewise */
} invocation;

/* If the command starts with its key, the first argument to be read is the one after that. */
invocation invocation_begin(vk_context *context, vk_string **argv, int argc, bool has_key);

#define WRONG_TYPE "WRONGTYPE Operation against a key holding the wrong kind of value"

/* Answers with exactly this error, for those that do not start with the name of an hf_status. */
void fail_verbatim(invocation *self, const char *error);

/* Answers with an error that starts with the status's name, unless the call has failed already. */
void fail(invocation *self, hf_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Answers STOPPED, with the cause. */
void fail_stopped(invocation *self, const sale_object *stopped);

/* Takes the next argument if it is `keyword`, which is in capitals, in any case. */
bool take_sized_keyword(invocation *self, const char *keyword, size_t size);
#define take_keyword(self, keyword)                                                                \
    ((self)->argument_size == sizeof(keyword) - 1 &&                                               \
     take_sized_keyword(self, keyword, sizeof(keyword) - 1))

/* `what` names the argument in an error. */
uint64_t take_number(invocation *self, const char *what, uint64_t least, uint64_t most);
uint32_t take_u32(invocation *self, const char *what);
int32_t take_i32(invocation *self, const char *what);
hf_hold_id take_id(invocation *self);
uint64_t take_buyer(invocation *self);
uint32_t take_ttl(invocation *self);
uint32_t take_channel(invocation *self);
/* A number, or NONE for HF_NO_LIMIT. */
uint32_t take_limit(invocation *self);
const char *take_bytes(invocation *self, const char *what, size_t *size);
const char *take_text(invocation *self, const char *what);
/* Reads the value of KEY. A positive decimal number is used as it is; any other text is hashed. */
uint64_t take_request_key(invocation *self);
/* SALE, AREA n, QUOTA n, CATEGORY n or CHANNEL n; the sale if it is none of these. */
hf_scope take_scope(invocation *self, uint32_t *id);

/* Fails unless every argument has been taken. False if the call has failed. */
bool take_end(invocation *self);

/* These check that no argument is left, find the sale and, on a primary, expire its lapsed holds.
 * False if the command has failed, in which case it has been answered. */
bool open_to_read(invocation *self);
bool open_to_write(invocation *self);

/* Replicates the effects that have been added, and sets the sale's timer for what they make due. */
void commit(const invocation *self);

/* Answers READONLY on a replica, even one that is configured to take writes. */
bool require_primary(invocation *self);

#endif
