/* The commands that make, change and end holds. */
#include "commands/commands.h"
#include "commands/reply.h"
#include "keyspace/effects.h"
#include "keyspace/expiry.h"
#include "value/lines.h"

/* What may follow a command's fixed arguments. */
enum {
    TAKES_LINES = 1,
    TAKES_KEY = 2,
    TAKES_REVISION = 4,
    TAKES_BUYER = 8,
    TAKES_GUARDS = TAKES_REVISION | TAKES_BUYER,
};

typedef struct hold_options {
    uint32_t line_count; /* in asked_lines */
    uint32_t flags;
    uint64_t key;
    uint32_t revision;
    bool has_buyer;
    uint64_t buyer;
} hold_options;

typedef hf_status request_call(hf_sale *, const hf_request *, hf_hold *, hf_refusal *);
typedef hf_status change_call(hf_sale *, const hf_change *, hf_hold *, hf_refusal *);
typedef hf_status end_call(hf_sale *, hf_hold_id, uint32_t);

static hf_line asked_lines[HF_SALE_MAX_LINES];

/* ---- arguments ---- */

static hf_line take_party(invocation *self, hf_line_kind in_area, hf_line_kind in_category)
{
    hf_line line = {.kind = take_keyword(self, "CATEGORY") ? in_category : in_area};
    if (line.kind == HF_LINE_BEST && take_keyword(self, "ANY"))
        line.id = HF_ANY_AREA;
    else
        line.id = (uint32_t)take_number(self, "the area or category", 0, HF_ANY_AREA - 1);
    line.units = (uint32_t)take_number(self, "the count of units", 1, UINT32_MAX);
    return line;
}

static bool take_line(invocation *self, hold_options *out)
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

static uint64_t take_buyer(invocation *self)
{
    return take_number(self, "the buyer", 0, UINT64_MAX);
}

static hold_options take_hold_options(invocation *self, unsigned takes)
{
    hold_options out = {.revision = HF_ANY_REVISION};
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

static uint32_t take_ttl(invocation *self)
{
    return (uint32_t)take_number(self, "ttl_ms", 1, MAX_TTL_MS);
}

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

/* ---- outcomes ---- */

/* A repeated call is replicated too, although it changes nothing. A client repeats a call, on a new
 * connection, when it does not know whether the first was replicated. WAIT covers only what its own
 * connection wrote, so without this the client's next WAIT would prove nothing. */
static void replicate_hold(const invocation *self, const hf_hold *hold)
{
    const stored_hold live = stored_hold_at(hold, hold_lines, self->object->clock_ms);
    put_stored_hold(effect_add(self->object, ENTRY_HOLD), &live);
    effects_send(self->context, self->name);
    sale_object_track_deadline(self->object, hold);
    expiry_schedule(self->context, self->name, self->object, self->now_ms);
}

static void grant(const invocation *self, const hf_hold *hold)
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

static void answer(invocation *self, hf_status status, const hf_hold *hold, const hf_refusal *why)
{
    if (status == HF_OK)
        grant(self, hold);
    else if (status == HF_INVALID)
        fail(self, status,
             "the lines must be 1 to %u seats and pools of this sale, on its tariffs, with no seat "
             "twice and BESIDE or SPLIT only where the sale chooses; KEY and BUYERLIMIT need a "
             "buyer other than 0",
             self->object->settings.max_lines);
    else
        refuse(self, status, why);
}

static bool has_max_holds(hf_sale *sale)
{
    hf_sale_stats stats;
    hf_sale_get_stats(sale, &stats);
    return stats.records_in_use == stats.max_holds;
}

/* ---- commands ---- */

static void request(invocation *self, request_call *take, uint64_t buyer, uint32_t ttl_ms)
{
    const hold_options asked = take_hold_options(self, TAKES_LINES | TAKES_KEY);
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
    const hf_status status = take(self->object->sale, &wanted, &hold, &why);
    if (status == HF_FULL && has_max_holds(self->object->sale))
        fail(self, status, "the sale has MAXHOLDS holds");
    else
        answer(self, status, &hold, &why);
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
                              .lines = asked_lines,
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
        fail(self, status, "an empty hold cannot be confirmed");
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
    put_fixed64(effect_add(self->object, ENTRY_END), id);
    effects_send(self->context, self->name);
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
