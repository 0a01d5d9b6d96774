#include "commands/reply.h"

#include "value/lines.h"

static buffer text;

static void send_text(const invocation *self)
{
    server.ReplyWithStringBuffer(self->context, text.size ? text.data : "", text.size);
    text.size = 0;
}

void reply_u64(const invocation *self, uint64_t value)
{
    put_decimal(&text, value);
    send_text(self);
}

void reply_lines(const invocation *self, const hf_line *lines, uint32_t count)
{
    put_lines_text(&text, lines, count);
    send_text(self);
}

void reply_state(const invocation *self, hf_hold_state state)
{
    server.ReplyWithSimpleString(self->context, state == HF_HOLD_SOLD ? "sold" : "held");
}

void reply_ok(const invocation *self)
{
    server.ReplyWithSimpleString(self->context, "OK");
}

void reply_name(const invocation *self, const char *name)
{
    server.ReplyWithCString(self->context, name);
}

void reply_field(const invocation *self, const char *name, uint64_t value)
{
    reply_name(self, name);
    server.ReplyWithLongLong(self->context, (long long)value);
}

void reply_text_field(const invocation *self, const char *name, const char *value)
{
    reply_name(self, name);
    server.ReplyWithCString(self->context, value);
}

static const char *explain(hf_status status)
{
    switch (status) {
    case HF_GONE:
        return "no such hold: it lapsed or was given back";
    case HF_ALREADY_SOLD:
        return "the hold is sold: cancel or exchange it";
    case HF_NOT_SOLD:
        return "the hold is not sold: release or amend it";
    case HF_CHANGED:
        return "the hold is at another revision";
    case HF_KEY_CONFLICT:
        return "this buyer used this key for another request";
    case HF_FULL:
        return "the sale has no room for more lines; that room was sized at creation, from the "
               "seat map's units, MAXHOLDS and MAXLINES";
    case HF_CLOCK_RANGE:
        return "the deadline is beyond the range of the sale's clock";
    default:
        return "the sale refused the call";
    }
}

void refuse(invocation *self, hf_status status, const hf_refusal *why)
{
    static const char *const scopes[] = {
        [HF_SCOPE_SALE] = "sale",
        [HF_SCOPE_AREA] = "area",
        [HF_SCOPE_QUOTA] = "quota",
        [HF_SCOPE_CATEGORY] = "category",
    };
    const bool has_line = why && (status == HF_TAKEN || status == HF_SOLD_OUT ||
                                  status == HF_NO_RUN || status == HF_OVER_LIMIT);
    if (!has_line)
        fail(self, status, "%s", explain(status));
    else if (status == HF_TAKEN)
        fail(self, status, "line %u", why->line);
    else if (why->scope == HF_SCOPE_NONE)
        fail(self, status, "line %u free %u", why->line, why->free);
    else
        fail(self, status, "line %u free %u %s %u", why->line, why->free, scopes[why->scope],
             why->scope_id);
}
