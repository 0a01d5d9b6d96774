#include "arguments.h"

#include "expiry.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void look(call *self)
{
    self->word_size = 0;
    self->word = self->left ? server.StringPtrLen(*self->next, &self->word_size) : "";
}

static void advance(call *self)
{
    self->next++;
    self->left--;
    look(self);
}

call call_begin(vk_context *context, vk_string **argv, int argc)
{
    call self = {.context = context, .name = argv[1], .next = argv + 2, .left = argc - 2};
    look(&self);
    return self;
}

void stop(call *self, const char *error)
{
    server.ReplyWithError(self->context, error);
    self->failed = true;
    self->left = 0;
    look(self);
}

void fail(call *self, hf_status status, const char *format, ...)
{
    if (self->failed)
        return;
    char error[384];
    char *cause = stpcpy(error, hf_status_name(status) + strlen("HF_"));
    *cause++ = ' ';
    va_list values;
    va_start(values, format);
    vsnprintf(cause, sizeof error - (size_t)(cause - error), format, values);
    va_end(values);
    /* The cause may quote a client's text, and an error reply is one line. */
    for (; *cause; cause++)
        if ((unsigned char)*cause < ' ')
            *cause = ' ';
    stop(self, error);
}

bool take_sized_keyword(call *self, const char *keyword, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if ((self->word[i] & ~('a' - 'A')) != keyword[i])
            return false;
    advance(self);
    return true;
}

static bool parse_decimal(const char *text, size_t size, uint64_t *out)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++) {
        const unsigned digit = (unsigned)text[i] - '0';
        if (digit > 9 || __builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, digit, &value))
            return false;
    }
    *out = value;
    return size > 0;
}

uint64_t take_number(call *self, const char *what, uint64_t least, uint64_t most)
{
    uint64_t value;
    if (parse_decimal(self->word, self->word_size, &value) && value >= least && value <= most) {
        advance(self);
        return value;
    }
    if (self->left)
        fail(self, HF_INVALID, "%s must be a number from %" PRIu64 " to %" PRIu64 ", not '%.40s'",
             what, least, most, self->word);
    else
        fail(self, HF_INVALID, "%s is missing", what);
    return 0;
}

uint32_t take_u32(call *self, const char *what)
{
    return (uint32_t)take_number(self, what, 0, UINT32_MAX);
}

hf_hold_id take_id(call *self)
{
    return take_number(self, "the hold's id", 1, INT64_MAX);
}

uint32_t take_limit(call *self)
{
    return take_keyword(self, "NONE") ? HF_NO_LIMIT : take_u32(self, "the limit");
}

const char *take_bytes(call *self, const char *what, size_t *size)
{
    const char *bytes = self->word;
    *size = self->word_size;
    if (self->left)
        advance(self);
    else
        fail(self, HF_INVALID, "%s is missing", what);
    return bytes;
}

const char *take_text(call *self, const char *what)
{
    size_t size;
    const char *text = take_bytes(self, what, &size);
    if (strlen(text) != size)
        fail(self, HF_INVALID, "%s has a zero byte", what);
    return text;
}

uint64_t take_request_key(call *self)
{
    size_t size;
    const char *text = take_bytes(self, "the request's key", &size);
    if (size == 0)
        fail(self, HF_INVALID, "the request's key is empty");
    uint64_t key;
    if (text[0] != '0' && parse_decimal(text, size, &key))
        return key;
    /* FNV-1a. Keys are stored, so this is part of the encoding. To the engine, 0 is no key. */
    key = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < size; i++)
        key = (key ^ (uint8_t)text[i]) * UINT64_C(0x100000001b3);
    return key ? key : 1;
}

hf_scope take_scope(call *self, uint32_t *id)
{
    const hf_scope scope = take_keyword(self, "AREA")       ? HF_SCOPE_AREA
                           : take_keyword(self, "QUOTA")    ? HF_SCOPE_QUOTA
                           : take_keyword(self, "CATEGORY") ? HF_SCOPE_CATEGORY
                                                            : HF_SCOPE_SALE;
    *id = scope == HF_SCOPE_SALE ? 0 : take_u32(self, "the area, quota or category");
    if (scope == HF_SCOPE_SALE)
        (void)take_keyword(self, "SALE");
    return scope;
}

bool take_end(call *self)
{
    if (self->left)
        fail(self, HF_INVALID, "unexpected argument '%.40s'", self->word);
    return !self->failed;
}

static bool find_shop(call *self)
{
    if (!take_end(self))
        return false;
    /* Opened to read even for a write, so that a refusal does not disturb a WATCH. */
    bool exists;
    self->shop = shop_find(self->context, self->name, VK_OPEN_READ, &exists);
    if (!exists)
        fail(self, HF_NOT_FOUND, "there is no sale under this key");
    else if (!self->shop)
        stop(self, WRONG_TYPE);
    self->now_ms = server_now_ms();
    return self->shop != NULL;
}

bool require_primary(call *self)
{
    if (server.GetContextFlags(self->context) & VK_IS_REPLICA)
        stop(self, "READONLY only a primary changes a sale");
    return !self->failed;
}

bool open_to_read(call *self)
{
    if (!find_shop(self))
        return false;
    if (self->now_ms >= self->shop->due_ms && server_may_write(self->context))
        expiry_settle(self->context, self->name, self->shop, self->now_ms);
    return true;
}

bool open_to_write(call *self)
{
    if (!find_shop(self) || !require_primary(self))
        return false;
    expiry_settle(self->context, self->name, self->shop, self->now_ms);
    return true;
}
