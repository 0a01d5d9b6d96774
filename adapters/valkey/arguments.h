/* A command as it runs: its arguments, read left to right, and the shop under its key.
 *
 * The first fault is answered at once and ends the arguments. Later reads give zero, so a command
 * reads all that it needs and lets `open_to_read` or `open_to_write` stop it. */
#ifndef HOLDFAST_VALKEY_ARGUMENTS_H
#define HOLDFAST_VALKEY_ARGUMENTS_H

#include "shop.h"

typedef struct call {
    vk_context *context;
    vk_string *name; /* the key */
    vk_string **next;
    int left;
    const char *word; /* the next argument; "" after the last */
    size_t word_size;
    bool failed;
    shop *shop;      /* once opened */
    uint64_t now_ms; /* likewise */
} call;

/* Starts after the key. */
call call_begin(vk_context *context, vk_string **argv, int argc);

#define WRONG_TYPE "WRONGTYPE Operation against a key holding the wrong kind of value"

/* Answers with one of the server's own errors. */
void stop(call *self, const char *error);

/* Answers with an error that starts with the status's name, unless the call has failed already. */
void fail(call *self, hf_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Takes the next argument if it is `keyword`, which is in capitals, in any case. */
bool take_sized_keyword(call *self, const char *keyword, size_t size);
#define take_keyword(self, keyword)                                                                \
    ((self)->word_size == sizeof(keyword) - 1 &&                                                   \
     take_sized_keyword(self, keyword, sizeof(keyword) - 1))

/* `what` names the argument in an error. */
uint64_t take_number(call *self, const char *what, uint64_t least, uint64_t most);
uint32_t take_u32(call *self, const char *what);
hf_hold_id take_id(call *self);
/* A number, or NONE for HF_NO_LIMIT. */
uint32_t take_limit(call *self);
const char *take_bytes(call *self, const char *what, size_t *size);
const char *take_text(call *self, const char *what);
/* A number stands for itself, and other text for its hash. */
uint64_t take_request_key(call *self);
/* SALE, AREA n, QUOTA n or CATEGORY n; the sale if it is none of these. */
hf_scope take_scope(call *self, uint32_t *id);

/* Fails unless every argument has been taken. False if the call has failed. */
bool take_end(call *self);

/* These end the arguments, find the shop and, on a primary, retire its lapsed holds. */
bool open_to_read(call *self);
bool open_to_write(call *self);

/* Answers READONLY on a replica, even one that is configured to take writes. */
bool require_primary(call *self);

#endif
