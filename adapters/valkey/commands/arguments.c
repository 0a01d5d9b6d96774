#include "commands/arguments.h"

#include "common/integer.h"
#include "keyspace/effects.h"
#include "keyspace/expiry.h"
#include "keyspace/keys.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void peek(invocation *self)
{
    self->argument_size = 0;
    self->argument = self->left ? server.StringPtrLen(*self->next, &self->argument_size) : "";
}

static void advance(invocation *self)
{
    self->next++;
    self->left--;
    peek(self);
}

invocation invocation_begin(vk_context *context, vk_string **argv, int argc, bool has_key)
{
    const int first = has_key ? 2 : 1;
    invocation self = {
        .context = context, .name = argv[1], .next = argv + first, .left = argc - first};
    peek(&self);
    return self;
}

void fail_verbatim(invocation *self, const char *error)
{
    server.ReplyWithError(self->context, error);
    self->failed = true;
    self->left = 0;
    peek(self);
}

void fail(invocation *self, hf_status status, const char *format, ...)
{
    if (self->failed)
        return;
    char error[384];
    char *cause = stpcpy(error, hf_status_name(status) + strlen("HF_"));
    *cause++ = ' ';
    if (self->step)
        cause += snprintf(cause, sizeof error / 2, "%s %u ", self->step, self->step_number);
    va_list values;
    va_start(values, format);
    vsnprintf(cause, sizeof error - (size_t)(cause - error), format, values);
    va_end(values);
    /* The cause may quote a client's text, and an error reply is one line. */
    keep_on_one_line(cause);
    fail_verbatim(self, error);
}

void fail_stopped(invocation *self, const sale_object *stopped)
{
    char error[128 + sizeof stopped->stop_cause.message];
    snprintf(
        error, sizeof error,
        "STOPPED this copy of the sale is out of date, as a change could not be applied to it: %s",
        stopped->stop_cause.message);
    fail_verbatim(self, error);
}

bool take_sized_keyword(invocation *self, const char *keyword, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if ((self->argument[i] & ~('a' - 'A')) != keyword[i])
            return false;
    advance(self);
    return true;
}

uint64_t take_number(invocation *self, const char *what, uint64_t least, uint64_t most)
{
    uint64_t value;
    if (integer_parse_bytes(self->argument, self->argument_size, least, most, &value)) {
        advance(self);
        return value;
    }
    if (self->left)
        fail(self, HF_INVALID, "%s must be a number from %" PRIu64 " to %" PRIu64 ", not '%.40s'",
             what, least, most, self->argument);
    else
        fail(self, HF_INVALID, "%s is missing", what);
    return 0;
}

uint32_t take_u32(invocation *self, const char *what)
{
    return (uint32_t)take_number(self, what, 0, UINT32_MAX);
}

int32_t take_i32(invocation *self, const char *what)
{
    size_t size;
    const char *text = take_bytes(self, what, &size);
    const bool negative = text[0] == '-';
    uint64_t magnitude = 0;
    if (!integer_parse_bytes(text + negative, size - negative, 0, INT32_MAX, &magnitude))
        fail(self, HF_INVALID, "%s must be a number from %d to %d, not '%.40s'", what, -INT32_MAX,
             INT32_MAX, text);
    return negative ? -(int32_t)magnitude : (int32_t)magnitude;
}

hf_hold_id take_id(invocation *self)
{
    return take_number(self, "the hold's id", 1, INT64_MAX);
}

uint64_t take_buyer(invocation *self)
{
    return take_number(self, "the buyer", 0, UINT64_MAX);
}

uint32_t take_ttl(invocation *self)
{
    return (uint32_t)take_number(self, "ttl_ms", 1, MAX_TTL_MS);
}

uint32_t take_channel(invocation *self)
{
    return (uint32_t)take_number(self, "the channel", 0, HF_SALE_CHANNELS - 1);
}

uint32_t take_limit(invocation *self)
{
    return take_keyword(self, "NONE") ? HF_NO_LIMIT : take_u32(self, "the limit");
}

const char *take_bytes(invocation *self, const char *what, size_t *size)
{
    const char *bytes = self->argument;
    *size = self->argument_size;
    if (self->left)
        advance(self);
    else
        fail(self, HF_INVALID, "%s is missing", what);
    return bytes;
}

const char *take_text(invocation *self, const char *what)
{
    size_t size;
    const char *text = take_bytes(self, what, &size);
    if (strlen(text) != size)
        fail(self, HF_INVALID, "%s has a zero byte", what);
    return text;
}

uint64_t take_request_key(invocation *self)
{
    size_t size;
    const char *text = take_bytes(self, "the request's key", &size);
    if (size == 0)
        fail(self, HF_INVALID, "the request's key is empty");
    uint64_t key;
    if (text[0] != '0' && integer_parse_bytes(text, size, 1, UINT64_MAX, &key))
        return key;
    /* FNV-1a. The hashes are stored, so the function can never change. The result must not be 0,
     * which the engine reads as no key. */
    key = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < size; i++)
        key = (key ^ (uint8_t)text[i]) * UINT64_C(0x100000001b3);
    return key ? key : 1;
}

hf_scope take_scope(invocation *self, uint32_t *id)
{
    const hf_scope scope = take_keyword(self, "AREA")       ? HF_SCOPE_AREA
                           : take_keyword(self, "QUOTA")    ? HF_SCOPE_QUOTA
                           : take_keyword(self, "CATEGORY") ? HF_SCOPE_CATEGORY
                           : take_keyword(self, "CHANNEL")  ? HF_SCOPE_CHANNEL
                                                            : HF_SCOPE_SALE;
    *id = scope == HF_SCOPE_SALE ? 0 : take_u32(self, "the area, quota, category or channel");
    if (scope == HF_SCOPE_SALE)
        (void)take_keyword(self, "SALE");
    return scope;
}

bool take_end(invocation *self)
{
    if (self->left)
        fail(self, HF_INVALID, "unexpected argument '%.40s'", self->argument);
    return !self->failed;
}

static bool find_sale(invocation *self)
{
    if (!take_end(self))
        return false;
    /* Opened to read even for a write, so that a refusal does not disturb a WATCH. */
    bool exists;
    self->object = key_find_sale(self->context, self->name, VK_OPEN_READ, &exists);
    if (!exists)
        fail(self, HF_NOT_FOUND, "there is no sale under this key");
    else if (!self->object)
        fail_verbatim(self, WRONG_TYPE);
    else if (self->object->stopped && !(self->accepts_stale && self->object->sale))
        fail_stopped(self, self->object);
    self->now_ms = server_now_ms();
    return !self->failed;
}

bool require_primary(invocation *self)
{
    if (server.GetContextFlags(self->context) & VK_IS_REPLICA)
        fail_verbatim(self, "READONLY only a primary changes a sale");
    return !self->failed;
}

bool open_to_read(invocation *self)
{
    if (!find_sale(self))
        return false;
    if (self->now_ms >= self->object->due_ms && !self->object->stopped &&
        server_may_write(self->context))
        expiry_catch_up(self->context, self->name, self->object, self->now_ms);
    return true;
}

bool open_to_write(invocation *self)
{
    if (!find_sale(self) || !require_primary(self))
        return false;
    expiry_catch_up(self->context, self->name, self->object, self->now_ms);
    return true;
}

void commit(const invocation *self)
{
    effects_send(self->context, self->name);
    expiry_schedule(self->context, self->name, self->object, self->now_ms);
}
