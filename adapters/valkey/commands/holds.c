/* The commands that make, change and end holds. */
#include "commands/commands.h"
#include "commands/options.h"
#include "commands/reply.h"
#include "keyspace/effects.h"
#include "value/lines.h"

typedef hf_status request_call(hf_sale *, const hf_request *, hf_hold *, hf_refusal *);
typedef hf_status change_call(hf_sale *, const hf_change *, hf_hold *, hf_refusal *);
typedef hf_status end_call(hf_sale *, hf_hold_id, uint32_t);

/* With the BUYER option, another buyer's hold gets GONE, just as an unknown id does. So someone who
 * guesses an id learns nothing and changes nothing. */
static bool open_hold(invocation *self, hf_hold_id id, const hold_options *asked)
{
    if (!open_to_write(self))
        return false;
    hf_hold hold;
    if (asked->has_buyer && (hf_sale_inspect(self->object->sale, id, &hold, NULL, 0) != HF_OK ||
                             hold.buyer != asked->buyer))
        refuse(self, HF_GONE, NULL);
    return !self->failed;
}

/* A repeated call is replicated too, although it changes nothing. A client repeats a call, on a new
 * connection, when it does not know whether the first was replicated. WAIT covers only what its own
 * connection wrote, so without this the client's next WAIT would prove nothing. */
static void replicate_hold(const invocation *self, const hf_hold *hold)
{
    effect_hold(self->object, hold);
    commit(self);
}

static void answer(invocation *self, hf_status status, const hf_hold *hold, const hf_refusal *why)
{
    if (status != HF_OK) {
        refuse_lines(self, status, why);
        return;
    }
    replicate_hold(self, hold);
    reply_grant(self, hold);
}

static void request(invocation *self, request_call *take, uint64_t buyer, uint32_t ttl_ms)
{
    const hold_options asked = take_hold_options(self, TAKES_LINES | TAKES_KEY);
    if (!open_to_write(self))
        return;
    const hf_request wanted = {.buyer = buyer,
                               .key = asked.key,
                               .ttl_ms = ttl_ms,
                               .lines = asked.lines,
                               .line_count = asked.line_count,
                               .flags = asked.flags,
                               .granted = hold_lines,
                               .room = HF_SALE_MAX_LINES};
    hf_hold hold;
    hf_refusal why = {0};
    const hf_status status = take(self->object->sale, &wanted, &hold, &why);
    if (status == HF_OK)
        answer(self, status, &hold, NULL);
    else
        refuse_new_hold(self, status, &why);
}

void command_hold(invocation *self)
{
    const uint64_t buyer = take_buyer(self);
    request(self, hf_sale_hold, buyer, take_ttl(self));
}

void command_buy(invocation *self)
{
    request(self, hf_sale_buy, take_buyer(self), 0);
}

static void change(invocation *self, change_call *make, hf_hold_id id, const hold_options *asked)
{
    if (!open_hold(self, id, asked))
        return;
    const hf_change wanted = {.id = id,
                              .revision = asked->revision,
                              .lines = asked->lines,
                              .line_count = asked->line_count,
                              .flags = asked->flags,
                              .granted = hold_lines,
                              .room = HF_SALE_MAX_LINES};
    hf_hold hold;
    hf_refusal why = {0};
    answer(self, make(self->object->sale, &wanted, &hold, &why), &hold, &why);
}

void command_amend(invocation *self)
{
    const hf_hold_id id = take_id(self);
    const hold_options asked = take_hold_options(self, TAKES_LINES | TAKES_GUARDS);
    change(self, hf_sale_amend, id, &asked);
}

void command_exchange(invocation *self)
{
    const hf_hold_id id = take_id(self);
    const hold_options asked = take_hold_options(self, TAKES_LINES | TAKES_GUARDS);
    change(self, hf_sale_exchange, id, &asked);
}

void command_confirm(invocation *self)
{
    const hf_hold_id id = take_id(self);
    const hold_options asked = take_hold_options(self, TAKES_LINES | TAKES_GUARDS);
    if (asked.line_count) {
        change(self, hf_sale_confirm_part, id, &asked);
        return;
    }
    if (!open_hold(self, id, &asked))
        return;
    hf_hold hold, again;
    hf_status status = hf_sale_confirm(self->object->sale, id, asked.revision, &hold);
    if (status == HF_OK)
        status = hf_sale_inspect(self->object->sale, id, &again, hold_lines, HF_SALE_MAX_LINES);
    if (status == HF_INVALID)
        fail(self, status,
             "an empty hold cannot be confirmed, nor can an entry of the waiting list");
    else
        answer(self, status, &hold, NULL);
}

void command_renew(invocation *self)
{
    const hf_hold_id id = take_id(self);
    const uint32_t ttl_ms = take_ttl(self);
    const hold_options asked = take_hold_options(self, TAKES_BUYER);
    if (!open_hold(self, id, &asked))
        return;
    hf_hold hold;
    hf_status status = hf_sale_renew(self->object->sale, id, ttl_ms, NULL);
    if (status == HF_OK)
        status = hf_sale_inspect(self->object->sale, id, &hold, hold_lines, HF_SALE_MAX_LINES);
    if (status != HF_OK) {
        refuse(self, status, NULL);
        return;
    }
    replicate_hold(self, &hold);
    server.ReplyWithLongLong(self->context, hold.ms_left);
}

static void end(invocation *self, end_call *give_back)
{
    const hf_hold_id id = take_id(self);
    const hold_options asked = take_hold_options(self, TAKES_GUARDS);
    if (!open_hold(self, id, &asked))
        return;
    const hf_status status = give_back(self->object->sale, id, asked.revision);
    if (status != HF_OK) {
        refuse(self, status, NULL);
        return;
    }
    effect_end(self->object, id);
    commit(self);
    reply_ok(self);
}

void command_release(invocation *self)
{
    end(self, hf_sale_release);
}

void command_cancel(invocation *self)
{
    end(self, hf_sale_cancel);
}

/* Adds the blocks and limits that consuming these lines has changed. */
static void add_consumed(sale_object *object, const hf_line *lines, uint32_t count)
{
    bool is_drawn_on[HF_SALE_MAX_QUOTAS] = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (lines[i].kind == HF_LINE_SEAT)
            put_varint(effect_add(object, ENTRY_BLOCK), lines[i].id);
        else
            effect_limit(object, HF_SCOPE_AREA, lines[i].id);
        uint32_t quotas[HF_SALE_MAX_QUOTAS], left = 0;
        hf_sale_get_tariff(object->sale, lines[i].tariff, quotas, HF_SALE_MAX_QUOTAS, &left);
        while (left)
            is_drawn_on[quotas[--left]] = true;
    }
    for (uint32_t quota = 0; quota < object->settings.quota_count; quota++)
        if (is_drawn_on[quota])
            effect_limit(object, HF_SCOPE_QUOTA, quota);
    effect_limit(object, HF_SCOPE_SALE, 0);
}

void command_consume(invocation *self)
{
    const hf_hold_id id = take_id(self);
    const hold_options asked = take_hold_options(self, TAKES_GUARDS);
    if (!open_hold(self, id, &asked))
        return;
    hf_hold hold;
    hf_status status =
        hf_sale_inspect(self->object->sale, id, &hold, hold_lines, HF_SALE_MAX_LINES);
    if (status == HF_OK)
        status = hf_sale_consume(self->object->sale, id, asked.revision);
    if (status != HF_OK) {
        refuse(self, status, NULL);
        return;
    }
    effect_end(self->object, id);
    add_consumed(self->object, hold_lines, hold.line_count);
    commit(self);
    reply_ok(self);
}
