/* The commands that make, change and end holds. */
#include "commands.h"
#include "encoding.h"
#include "expiry.h"
#include "reply.h"

/* 24 days: half the range of a hold's ms_left, which must survive a clock that is set back. */
#define MAX_TTL_MS INT32_MAX

/* What may follow a command's fixed arguments. */
enum {
    TAKES_LINES = 1,
    TAKES_KEY = 2,
    TAKES_REVISION = 4,
    TAKES_BUYER = 8,
    TAKES_GUARDS = TAKES_REVISION | TAKES_BUYER,
};

typedef struct order {
    uint32_t line_count; /* in asked_lines */
    uint32_t flags;
    uint64_t key;
    uint32_t revision;
    bool has_buyer;
    uint64_t buyer;
} order;

typedef hf_status request_call(hf_sale *, const hf_request *, hf_hold *, hf_refusal *);
typedef hf_status change_call(hf_sale *, const hf_change *, hf_hold *, hf_refusal *);
typedef hf_status end_call(hf_sale *, hf_hold_id, uint32_t);

static hf_line asked_lines[HF_SALE_MAX_LINES];

/* ---- arguments ---- */

static hf_line take_party(call *self, hf_line_kind in_area, hf_line_kind in_category)
{
    hf_line line = {.kind = take_keyword(self, "CATEGORY") ? in_category : in_area};
    if (line.kind == HF_LINE_BEST && take_keyword(self, "ANY"))
        line.id = HF_ANY_AREA;
    else
        line.id = (uint32_t)take_number(self, "the area or category", 0, HF_ANY_AREA - 1);
    line.units = (uint32_t)take_number(self, "the count of units", 1, UINT32_MAX);
    return line;
}

static bool take_line(call *self, order *out)
{
    hf_line line;
    if (take_keyword(self, "SEAT"))
        line = (hf_line){.kind = HF_LINE_SEAT, .id = take_u32(self, "the seat"), .units = 1};
    else if (take_keyword(self, "POOL"))
        line = take_party(self, HF_LINE_POOL, HF_LINE_POOL_IN_CATEGORY);
    else if (take_keyword(self, "BEST"))
        line = take_party(self, HF_LINE_BEST, HF_LINE_BEST_IN_CATEGORY);
    else
        return false;
    for (;;) {
        if (take_keyword(self, "TARIFF"))
            line.tariff = take_u32(self, "the tariff");
        else if (take_keyword(self, "BESIDE"))
            line.flags |= HF_BESIDE_PREVIOUS;
        else if (take_keyword(self, "SPLIT"))
            line.flags |= HF_MAY_SPLIT;
        else
            break;
    }
    if (out->line_count == HF_SALE_MAX_LINES)
        fail(self, HF_INVALID, "more than %u lines", HF_SALE_MAX_LINES);
    else
        asked_lines[out->line_count++] = line;
    return true;
}

static uint64_t take_buyer(call *self)
{
    return take_number(self, "the buyer", 0, UINT64_MAX);
}

static order take_order(call *self, unsigned takes)
{
    order out = {.revision = HF_ANY_REVISION};
    while (self->left) {
        if ((takes & TAKES_LINES) && take_line(self, &out))
            continue;
        if ((takes & TAKES_LINES) && take_keyword(self, "IGNORELIMIT")) {
            out.flags |= HF_IGNORE_BUYER_LIMIT;
        } else if ((takes & TAKES_KEY) && take_keyword(self, "KEY")) {
            out.key = take_request_key(self);
        } else if ((takes & TAKES_REVISION) && take_keyword(self, "REVISION")) {
            out.revision = (uint32_t)take_number(self, "the revision", 1, HF_ANY_REVISION - 1);
        } else if ((takes & TAKES_BUYER) && take_keyword(self, "BUYER")) {
            out.buyer = take_buyer(self);
            out.has_buyer = true;
        } else {
            break;
        }
    }
    return out;
}

static uint32_t take_ttl(call *self)
{
    return (uint32_t)take_number(self, "ttl_ms", 1, MAX_TTL_MS);
}

/* Another buyer's hold is as good as gone, so that an id alone reveals and changes nothing. */
static bool open_hold(call *self, hf_hold_id id, const order *asked)
{
    if (!open_to_write(self))
        return false;
    hf_hold hold;
    if (asked->has_buyer && (hf_sale_inspect(self->shop->sale, id, &hold, NULL, 0) != HF_OK ||
                             hold.buyer != asked->buyer))
        refuse(self, HF_GONE, NULL);
    return !self->failed;
}

/* ---- outcomes ---- */

/* Also for a repeat: WAIT covers only what its own connection wrote, and a client repeats a call
 * on a new connection just when it cannot know that the first was replicated. */
static void replicate_hold(const call *self, const hf_hold *hold)
{
    const record live = record_at(hold, hold_lines, self->shop->settled_ms);
    put_record(effect_add(self->shop, ENTRY_HOLD), &live);
    effects_send(self->context, self->name);
    shop_note_hold(self->shop, hold);
    expiry_watch(self->context, self->name, self->shop, self->now_ms);
}

static void grant(const call *self, const hf_hold *hold)
{
    replicate_hold(self, hold);
    server.ReplyWithArray(self->context, 6);
    reply_u64(self, hold->id);
    reply_state(self, hold->state);
    server.ReplyWithLongLong(self->context, hold->revision);
    server.ReplyWithLongLong(self->context, hold->ms_left);
    server.ReplyWithLongLong(self->context, hold->repeat);
    reply_lines(self, hold_lines, hold->line_count);
}

static void answer(call *self, hf_status status, const hf_hold *hold, const hf_refusal *why)
{
    if (status == HF_OK)
        grant(self, hold);
    else if (status == HF_INVALID)
        fail(self, status,
             "the lines must be 1 to %u seats and pools of this sale, on its tariffs, with no seat "
             "twice and BESIDE or SPLIT only where the sale chooses; KEY and BUYERLIMIT need a "
             "buyer other than 0",
             self->shop->rules.options.max_lines);
    else
        refuse(self, status, why);
}

/* ---- commands ---- */

static void request(call *self, request_call *take, uint64_t buyer, uint32_t ttl_ms)
{
    const order asked = take_order(self, TAKES_LINES | TAKES_KEY);
    if (!open_to_write(self))
        return;
    const hf_request wanted = {.buyer = buyer,
                               .key = asked.key,
                               .ttl_ms = ttl_ms,
                               .lines = asked_lines,
                               .line_count = asked.line_count,
                               .flags = asked.flags,
                               .granted = hold_lines,
                               .room = HF_SALE_MAX_LINES};
    hf_hold hold;
    hf_refusal why = {0};
    answer(self, take(self->shop->sale, &wanted, &hold, &why), &hold, &why);
}

void command_hold(call *self)
{
    const uint64_t buyer = take_buyer(self);
    request(self, hf_sale_hold, buyer, take_ttl(self));
}

void command_buy(call *self)
{
    request(self, hf_sale_buy, take_buyer(self), 0);
}

static void change(call *self, change_call *make, hf_hold_id id, const order *asked)
{
    if (!open_hold(self, id, asked))
        return;
    const hf_change wanted = {.id = id,
                              .revision = asked->revision,
                              .lines = asked_lines,
                              .line_count = asked->line_count,
                              .flags = asked->flags,
                              .granted = hold_lines,
                              .room = HF_SALE_MAX_LINES};
    hf_hold hold;
    hf_refusal why = {0};
    answer(self, make(self->shop->sale, &wanted, &hold, &why), &hold, &why);
}

void command_amend(call *self)
{
    const hf_hold_id id = take_id(self);
    const order asked = take_order(self, TAKES_LINES | TAKES_GUARDS);
    change(self, hf_sale_amend, id, &asked);
}

void command_exchange(call *self)
{
    const hf_hold_id id = take_id(self);
    const order asked = take_order(self, TAKES_LINES | TAKES_GUARDS);
    change(self, hf_sale_exchange, id, &asked);
}

void command_confirm(call *self)
{
    const hf_hold_id id = take_id(self);
    const order asked = take_order(self, TAKES_LINES | TAKES_GUARDS);
    if (asked.line_count) {
        change(self, hf_sale_confirm_part, id, &asked);
        return;
    }
    if (!open_hold(self, id, &asked))
        return;
    hf_hold hold, again;
    hf_status status = hf_sale_confirm(self->shop->sale, id, asked.revision, &hold);
    if (status == HF_OK)
        status = hf_sale_inspect(self->shop->sale, id, &again, hold_lines, HF_SALE_MAX_LINES);
    if (status == HF_INVALID)
        fail(self, status, "an empty hold cannot be confirmed");
    else
        answer(self, status, &hold, NULL);
}

void command_renew(call *self)
{
    const hf_hold_id id = take_id(self);
    const uint32_t ttl_ms = take_ttl(self);
    const order asked = take_order(self, TAKES_BUYER);
    if (!open_hold(self, id, &asked))
        return;
    hf_hold hold;
    hf_status status = hf_sale_renew(self->shop->sale, id, ttl_ms, NULL);
    if (status == HF_OK)
        status = hf_sale_inspect(self->shop->sale, id, &hold, hold_lines, HF_SALE_MAX_LINES);
    if (status != HF_OK) {
        refuse(self, status, NULL);
        return;
    }
    replicate_hold(self, &hold);
    server.ReplyWithLongLong(self->context, hold.ms_left);
}

static void end(call *self, end_call *give_back)
{
    const hf_hold_id id = take_id(self);
    const order asked = take_order(self, TAKES_GUARDS);
    if (!open_hold(self, id, &asked))
        return;
    const hf_status status = give_back(self->shop->sale, id, asked.revision);
    if (status != HF_OK) {
        refuse(self, status, NULL);
        return;
    }
    put_word(effect_add(self->shop, ENTRY_END), id);
    effects_send(self->context, self->name);
    reply_ok(self);
}

void command_release(call *self)
{
    end(self, hf_sale_release);
}

void command_cancel(call *self)
{
    end(self, hf_sale_cancel);
}
