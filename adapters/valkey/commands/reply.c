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

static void reply_state(const invocation *self, hf_hold_state state)
{
    server.ReplyWithSimpleString(self->context, state == HF_HOLD_SOLD      ? "sold"
                                                : state == HF_HOLD_WAITING ? "waiting"
                                                                           : "held");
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

void reply_grant(const invocation *self, const hf_hold *hold)
{
    server.ReplyWithArray(self->context, 6);
    reply_u64(self, hold->id);
    reply_state(self, hold->state);
    server.ReplyWithLongLong(self->context, hold->revision);
    server.ReplyWithLongLong(self->context, hold->ms_left);
    server.ReplyWithLongLong(self->context, hold->repeat);
    reply_lines(self, hold_lines, hold->line_count);
}

static uint64_t ms_until(uint64_t from_ms, uint64_t to_ms)
{
    return to_ms > from_ms ? to_ms - from_ms : 0;
}

void reply_hold(const invocation *self, const hf_hold *hold)
{
    const stored_hold live = stored_hold_at(hold, hold_lines, self->object->clock_ms);
    server.ReplyWithMap(self->context, 9);
    reply_name(self, "id");
    reply_u64(self, hold->id);
    reply_name(self, "state");
    reply_state(self, hold->state);
    reply_field(self, "revision", hold->revision);
    reply_name(self, "buyer");
    reply_u64(self, hold->buyer);
    reply_name(self, "key");
    reply_u64(self, hold->key);
    reply_field(self, "start_ms", live.start_ms);
    reply_field(self, "deadline_ms", live.deadline_ms);
    reply_field(self, "ms_left", ms_until(self->now_ms, live.deadline_ms));
    reply_name(self, "lines");
    reply_lines(self, hold_lines, hold->line_count);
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
        [HF_SCOPE_SALE] = "sale",       [HF_SCOPE_AREA] = "area",
        [HF_SCOPE_QUOTA] = "quota",     [HF_SCOPE_CATEGORY] = "category",
        [HF_SCOPE_CHANNEL] = "channel",
    };
    const bool has_line =
        why && (status == HF_TAKEN || status == HF_SOLD_OUT || status == HF_NO_RUN ||
                status == HF_RESTRICTED || status == HF_OVER_LIMIT);
    if (!has_line)
        fail(self, status, "%s", explain(status));
    else if (status == HF_TAKEN)
        fail(self, status, "line %u", why->line);
    else if (why->scope == HF_SCOPE_NONE)
        fail(self, status, "line %u free %u", why->line, why->free);
    else if (status == HF_RESTRICTED)
        fail(self, status, "line %u %s %u", why->line, scopes[why->scope], why->scope_id);
    else
        fail(self, status, "line %u free %u %s %u", why->line, why->free, scopes[why->scope],
             why->scope_id);
}

void refuse_lines(invocation *self, hf_status status, const hf_refusal *why)
{
    if (status == HF_INVALID)
        fail(self, status,
             "the lines must be 1 to %u seats and pools of this sale, on its tariffs, with no seat "
             "twice and BESIDE, SPLIT or PACK only where the sale chooses; KEY and BUYERLIMIT need "
             "a "
             "buyer other than 0; an entry of the waiting list cannot be changed",
             self->object->settings.max_lines);
    else
        refuse(self, status, why);
}

bool has_max_holds(const invocation *self)
{
    hf_sale_stats stats;
    hf_sale_get_stats(self->object->sale, &stats);
    return stats.records_in_use == stats.max_holds;
}

void refuse_new_hold(invocation *self, hf_status status, const hf_refusal *why)
{
    if (status == HF_FULL && has_max_holds(self))
        fail(self, status, "the sale has MAXHOLDS holds");
    else
        refuse_lines(self, status, why);
}
